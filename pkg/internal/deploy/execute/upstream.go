package execute

import (
	"fmt"
	"time"

	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/report"
)

// upstream is what the releases before some node of the graph have come to.
type upstream struct {
	// reversed is set where dependents go first, and removing where they are uninstalled.
	reversed, removing bool
	// blocker names a release that did not get to where it was wanted.
	blocker string
	// changed is when the last of them was written, or zero.
	changed time.Time
}

func joinUpstream(needs []upstream) (all upstream) {
	for _, need := range needs {
		if all.blocker == "" {
			all.blocker = need.blocker
		}
		if need.changed.After(all.changed) {
			all.changed = need.changed
		}
	}
	return all
}

func (u upstream) after(outcome Outcome) upstream {
	switch status := outcome.After.Status; outcome.Result {
	case report.Succeeded:
		u.changed = time.Now()
	case report.Unchanged:
	case report.Suspended:
		if u.removing && !status.Gone() || !u.removing && status != spec.Deployed {
			u.blocker = fmt.Sprintf("%s, which is suspended and %s", outcome.Step.Name, status)
		}
	default:
		u.blocker = outcome.Step.Name
	}
	return u
}

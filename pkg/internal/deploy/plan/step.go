package plan

import (
	"fmt"
	"slices"

	"github.com/helmright/helmright/pkg/internal/deploy/decide"
	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/source/charts"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/internal/ui/diff"
	"github.com/helmright/helmright/pkg/report"
)

// Step is the plan for one release.
type Step struct {
	Release *spec.Release
	// ID has the context and the namespace filled in. Name is its short form for messages.
	ID   spec.ID
	Name string
	// Mark has no owner unless the run has one.
	Mark helm.Mark
	// Leftover is set for a marked release that the files no longer declare.
	Leftover bool

	Found    helm.Summary
	Decision decide.Decision
	Reason   string
	Chart    *charts.Chart
	Inputs   spec.Inputs
	// Rendered is what will be written. It is nil if nothing will be, or if it cannot be rendered before its turn.
	Rendered *helm.Rendered
	Changes  []diff.Change
	// Drift leads from the live objects to the release as it is stored.
	Drift []diff.Change
	// Defines lists the resources whose CRDs this step writes.
	Defines []kube.Resource
	// Provisional is set if the release uses something that is not in the cluster yet.
	Provisional bool
	Err         error

	cluster Cluster
	notices []string
	// unparsed holds manifests that were not compared object by object, and may have Secrets.
	unparsed []string
}

// Writes reports whether the release is to be changed.
func (s *Step) Writes() bool { return s.Decision.Action != report.None && s.Decision.Action != "" }

// HasHook reports whether the state file runs something for the release at one of the events.
func (s *Step) HasHook(events ...spec.Event) bool {
	return slices.ContainsFunc(s.Release.Hooks, func(hook spec.Hook) bool {
		return slices.ContainsFunc(hook.Events, func(event spec.Event) bool { return slices.Contains(events, event) })
	})
}

// Removes reports whether the run wants the release gone, whether or not it is there.
func (p Policy) Removes(step *Step) bool { return p.Destroy || !step.Release.Installed }

// Tolerates reports whether the run goes on past an error in observing a release. A purge needs no readable record.
func (p Policy) Tolerates(err error) bool { return p.PurgeRecords && helm.Unreadable(err) }

// blank is the step before anything was found out.
func (s *Step) blank() *Step {
	return &Step{Release: s.Release, ID: s.ID, Name: s.Name, Mark: s.Mark, Leftover: s.Leftover, cluster: s.cluster}
}

func (s *Step) noticef(format string, args ...any) {
	s.notices = append(s.notices, fmt.Sprintf(format, args...))
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

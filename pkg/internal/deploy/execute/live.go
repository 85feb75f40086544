package execute

import (
	"context"

	"github.com/helmright/helmright/pkg/internal/deploy/check"
	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/helm/action"
)

// recheckEdits fails the release if somebody has mended something since its plan was saved.
// It comes before the pre hooks, since what those do to the objects is part of the plan.
func (r *releaseRun) recheckEdits(ctx context.Context) (err error) {
	if r.step.Facts.Saved == nil || r.step.Rendered == nil || r.history == nil {
		return nil
	}
	r.step, err = r.run.Planner.RecheckEdits(ctx, r.run.plan, r.step, r.history)
	if err != nil || len(r.step.Facts.Live.Unshown) == 0 {
		return err
	}
	return check.Enforce(r.step.Findings, check.BeforeWrite)
}

func restartsOf(step plan.Step) []action.Restart {
	var restarts []action.Restart
	for _, reader := range step.Facts.Live.StaleReaders {
		if reader.Restart {
			restarts = append(restarts, action.Restart{Workload: reader.Workload, Wait: reader.Wait})
		}
	}
	return restarts
}

package execute

import (
	"context"

	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// awaitUnchanged keeps a release that has `wait` from passing while it serves nobody. It writes nothing, so it holds no Lease.
func (r *releaseRun) awaitUnchanged(ctx context.Context) error {
	step := r.step
	// A saved plan's facts may be days old, and the upgrade of a needed release may have broken this one.
	mayBeBroken := step.Facts.Health != nil && step.Facts.Health.Broken || step.Facts.Saved != nil || !r.changedAt.IsZero()
	stays := r.run.plan.Mode.FollowsFiles() && !step.Decision.Suspended && !r.removes() && r.outcome.After.Status == spec.Deployed
	if !mayBeBroken || !stays || !helm.WaitsForRollout(step.Options) {
		return nil
	}
	r.unlock()
	if err := r.read(r.run.starting); err != nil || r.history.Status != spec.Deployed {
		return err
	}
	writer := r.writer(ctx)
	err := writer.AwaitBroken(r.writing(), r.history)
	r.outcome.Diagnosis = writer.Diagnosis
	return err
}

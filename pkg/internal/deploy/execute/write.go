package execute

import (
	"context"
	"errors"

	"github.com/helmright/helmright/pkg/internal/deploy/check"
	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/helm/action"
	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/helm/render"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube/apply"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/report"
)

var (
	doing = map[report.Action]string{
		report.Install: "installing", report.Upgrade: "upgrading", report.Recover: "recovering", report.Uninstall: "uninstalling",
		report.Rollback: "rolling back", report.Verify: "verifying",
	}
	done = map[report.Action]string{
		report.Install: "installed", report.Upgrade: "upgraded", report.Recover: "recovered", report.Uninstall: "uninstalled",
		report.Rollback: "rolled back", report.Verify: "verified",
	}
)

// write carries the step out. ctx ends at a signal.
func (r *releaseRun) write(ctx context.Context) (err error) {
	defer func() { r.state.ended = err == nil }()
	if r.task != nil {
		return r.task(ctx)
	}
	if err := check.Enforce(r.step.Findings, check.BeforeWrite); err != nil {
		return err
	}
	if err := errors.Join(r.updateNamespace(), r.removeLeftovers()); err != nil {
		return err
	}
	if err := r.openJournals(); err != nil {
		return err
	}
	step, writer := r.step, r.writer(ctx)
	r.warnOfNewOwner()
	r.activity(doing[step.Decision.Action])
	switch {
	case step.Decision.Action == report.Rollback:
		err = writer.Rollback(r.writing(), r.history, step.Target, step.Rendered.Content())
	case step.Verifies():
		err = r.verify(writer)
	case step.Decision.Action != report.Uninstall:
		err = r.deploy(ctx, writer)
	case r.run.plan.PurgeRecords:
		err = writer.Forget(r.writing(), r.history)
	default:
		err = writer.Uninstall(r.writing(), r.history, uninstallPolicy(step))
	}
	r.outcome.After = writer.Records.Latest
	r.outcome.Diagnosis = writer.Diagnosis
	r.outcome.RolledBackTo = writer.RolledBackTo
	if err == nil {
		if r.run.plan.Mode.FollowsFiles() && !r.removes() {
			r.verified = r.history.Newest()
		}
		r.outcome.Result, r.outcome.Reason = report.Succeeded, step.Reason
		r.log.Info(done[step.Decision.Action])
	}
	return err
}

// uninstallPolicy lets data go only where the plan has said so, which that of a prune never does.
func uninstallPolicy(step plan.Step) apply.DeletePolicy {
	return apply.DeletePolicy{Approved: step.DataLoss()}
}

func (r *releaseRun) deploy(ctx context.Context, writer *action.Writer) error {
	writing, wasGone := r.writing(), r.history.Status.Gone()
	err := writer.Deploy(writing, r.history, r.step.Rendered, func() (*render.Rendered, error) {
		return r.run.Planner.RenderAsInstall(ctx, r.step, r.history)
	})
	if err == nil {
		err = writer.Verify(writing, r.history)
	}
	latest := writer.Records.Latest
	r.outcome.undone = wasGone && ctx.Err() != nil && latest.Status.Gone()
	if err != nil && !errors.Is(err, storage.ErrConflict) && latest.Revision == r.step.Found.Revision && writing.Err() == nil {
		// It failed before there was a new revision to carry the labels.
		return errors.Join(err, r.setOwnerLabels(writer))
	}
	return err
}

// writer returns a Writer whose waits end with ctx.
func (r *releaseRun) writer(ctx context.Context) *action.Writer {
	return action.NewWriter(r.client, r.writerConfig(ctx))
}

func (r *releaseRun) writerConfig(ctx context.Context) action.Config {
	config := action.Config{
		ID: r.step.ID, Options: r.step.Options, OwnerLabels: r.step.OwnerLabels, Found: r.history.Summary,
		Environment: r.step.EnvironmentToRecord(),
		Moves:       movesOf(r.step), DataLoss: r.step.DataLoss(), RepairDrift: driftOf(r.step), Recreated: r.step.Recreated(),
		Checks:    r.step.Checks(),
		AddedCRDs: r.step.AddedCRDs(),
		Restarts:  restartsOf(r.step), Purpose: r.step.Purpose(),
		Interrupt: ctx, Log: r.log, Activity: r.activity, Waiting: func() { r.idle() },
	}
	if newest := r.history.Newest(); newest != nil {
		config.Found.Status = newest.Status // it may just have been marked failed
	}
	if r.step.Decision.Action == report.Rollback {
		config.OwnerLabels = r.history.OwnerLabels // the release is still whose it was
	}
	if r.run.Provenance != nil {
		config.Provenance = r.run.Provenance()
	}
	if r.held != nil {
		config.Holder = r.holder.ID
	}
	// A run without --owner keeps the owner labels of a release that it has from the same place.
	if found, own := r.history.OwnerLabels, config.OwnerLabels; own.Owner == "" && found.File == own.File && found.Scope == own.Scope {
		config.OwnerLabels = found
	}
	return config
}

func driftOf(step plan.Step) map[manifest.Key]change.Change {
	drift := map[manifest.Key]change.Change{}
	for _, c := range step.Drift {
		drift[c.Key] = c
	}
	return drift
}

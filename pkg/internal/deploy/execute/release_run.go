package execute

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/helmright/helmright/pkg/internal/deploy/check"
	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/deploy/planner"
	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube/lease"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/internal/tracing"
	"github.com/helmright/helmright/pkg/report"
)

// maxConflicts bounds how often a release is decided again because plain Helm wrote it first.
const maxConflicts = 10

// releaseRun is the work on one release. Only its own goroutine touches it.
type releaseRun struct {
	run    *run
	client *helm.Client
	holder lease.Holder
	log    *slog.Logger
	// warnings has those that went to log.
	warnings *warnings

	// step is the latest plan, and outcome what has come of it so far.
	step    plan.Step
	outcome Outcome
	state   state
	// task, if set, is done under the Lease in place of a planned write.
	task func(ctx context.Context) error

	// history is the latest observation, and unchangedSince when its newest record was first seen so.
	history        *storage.History
	unchangedSince time.Time
	// changedAt is when a hook, or a release that it needs, last changed the cluster.
	changedAt time.Time
	// verified is the revision that has passed all checks in this run but the postsync hooks.
	verified  *storage.Record
	conflicts int
	wait      contention

	// held is nil while the run has no Lease. noLeases is set once it is known that it can have none.
	held     *lease.Held
	noLeases bool
	// idle gives up the release's place among the busy ones.
	idle func()
}

func (r *run) newReleaseRun(step plan.Step) (*releaseRun, error) {
	client, err := r.Clients(step.Declared.Context)
	holder := r.Holder
	// Two contexts may lead to one release, and then the releases of one run must lock each other out too.
	holder.ID = fmt.Sprintf("%s-%d", holder.ID, r.holders.Add(1))
	logged := &warnings{}
	return &releaseRun{
		run: r, client: client, holder: holder, log: logged.logger(r.Log.With("release", step.Name)), warnings: logged,
		step: step, outcome: Outcome{After: step.Found}, idle: func() {},
	}, err
}

func (r *releaseRun) activity(text string) { r.run.Progress.Activity(r.step.Name, text) }

func (r *releaseRun) removes() bool { return r.run.plan.Mode.Removes(r.step) }

// carryOut brings the release to where it is wanted. changedAt is when the cluster last changed under its plan, if it has.
// ctx ends at a signal.
func (r *releaseRun) carryOut(ctx context.Context, changedAt time.Time) Outcome {
	defer r.run.Progress.Done(r.step.Name)
	ctx, span := tracing.Start(ctx, "release", r.step.Name)
	defer func() { span.End(r.outcome.Err) }()
	if !r.step.Decision.Suspended && !r.removes() && !r.step.Outlived() {
		r.changedAt = changedAt
	}
	r.state = state{stale: !r.changedAt.IsZero(), contended: r.step.Decision.Wait > 0}
	if r.state.stale {
		// Discovery overlaps with the Lease and the observation. replan asks again, and gets any error.
		go func() { _, _ = r.client.APIsSince(r.run.starting, changedAt) }()
	}
	began := time.Now()
	for op := next(r.goal(), r.state); op != finish; op = next(r.goal(), r.state) {
		err := r.do(ctx, op)
		if r.conflicts < maxConflicts && errors.Is(err, storage.ErrConflict) {
			r.conflicts++
			r.state.observed = false
		} else if err != nil {
			r.outcome.Err = errors.Join(r.outcome.Err, err)
			r.state.ended = true
		}
	}
	r.idle()
	r.outcome.Step = r.step
	r.outcome.Warnings = r.warnings.list()
	if r.state.preHooksRan {
		r.outcome.Took = time.Since(began)
	}
	return r.concluded()
}

// concluded gives the outcome of a run that has failed its result.
func (r *releaseRun) concluded() Outcome {
	outcome := r.outcome
	switch stopped := context.Cause(r.run.starting); {
	case outcome.Err == nil:
	case errors.Is(outcome.Err, stopped) && !r.state.preHooksRan:
		outcome.Result = report.Cancelled
		outcome.Reason = stopped.Error()
		outcome.Err = nil
	default:
		if r.state.preHooksRan {
			r.log.Info("failed")
		}
		outcome = r.run.failed(outcome, outcome.Err)
	}
	return outcome
}

func (r *releaseRun) goal() goal {
	if r.task != nil {
		return goal{writes: true}
	}
	return goal{
		writes: r.step.HasAction(), needsRecheck: planner.NeedsRecheck(r.step),
		lacksLabels: r.lacksOwnerLabels() || r.lacksProtectData(), hasPreHooks: r.step.HasHook(r.preEvents()...),
		wantsNamespace: r.step.Decision.Action == report.Install && r.step.Options.CreateNamespace,
	}
}

// do carries out one operation, and brings the state up to date.
func (r *releaseRun) do(ctx context.Context, op operation) error {
	switch op {
	case observe:
		return r.observe()
	case awaitOthers:
		return r.awaitOthers()
	case createNamespace:
		r.state.namespaceEnsured = true
		return r.ensureNamespace()
	case lock:
		return r.lock()
	case unlock:
		r.unlock()
		return nil
	case runPostHooks:
		r.state.postHooksRan = true
		return r.runPostHooks(ctx)
	case settle:
		return r.settle(ctx)
	}
	// Hooks and prompts end with the Lease too.
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	writing := r.writing()
	defer context.AfterFunc(writing, func() { stop(context.Cause(writing)) })()
	switch op {
	case replan:
		return r.replan(ctx)
	case recheck:
		r.step, r.state.unreviewed = r.run.Planner.Recheck(ctx, r.run.plan, r.step)
		r.state.rechecked = true
		return nil
	case review:
		return r.review(ctx)
	case runPreHooks:
		if err := r.recheckEdits(ctx); err != nil {
			return err
		}
		return r.runPreHooks(ctx)
	case setOwnerLabels:
		return r.keepWithOwnerLabels(ctx)
	case markFailed:
		r.state.abandoned = false
		return r.writer(ctx).Records.MarkFailed(writing, r.history)
	}
	return r.write(ctx)
}

// settle ends the run of a release that gets no new revision.
func (r *releaseRun) settle(ctx context.Context) error {
	settled := unwritten(r.step, report.Succeeded, "")
	r.outcome.Result, r.outcome.Reason = settled.Result, settled.Reason
	r.state.ended = true
	if err := errors.Join(r.updateNamespace(), r.removeLeftovers()); err != nil {
		return err
	}
	return r.awaitUnchanged(ctx)
}

// replan plans the release again, since the cluster or the release has changed.
func (r *releaseRun) replan(ctx context.Context) error {
	step, changed, err := r.run.Planner.Replan(ctx, r.run.plan, r.step, planner.Observation{
		History: r.history, Since: r.changedAt, HookToCome: !r.state.preHooksRan && r.step.HasHook(spec.PreSync),
	})
	if err := errors.Join(err, check.Enforce(step.Findings, check.InReview)); err != nil {
		return err
	}
	for _, warning := range check.Warnings(step.Findings, check.BeforeRun) {
		r.run.Log.Warn(warning, "release", step.Name)
	}
	r.step = step
	r.state.stale = false
	r.state.unreviewed = changed && step.HasAction()
	r.state.abandoned = r.state.abandoned && !r.removes()
	return nil
}

func (r *releaseRun) review(ctx context.Context) error {
	r.idle()
	r.run.reviewing.Lock()
	defer r.run.reviewing.Unlock()
	r.state.unreviewed = false
	// Nobody is asked about a step that is refused whatever the answer.
	if err := check.Enforce(r.step.Findings, check.BeforeRun); err != nil {
		return err
	}
	return r.run.Review(ctx, r.step)
}

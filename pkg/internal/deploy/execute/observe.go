package execute

import (
	"cmp"
	"context"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/report"
)

// pollInterval is how often a release is looked at while somebody else is at work on it.
const pollInterval = 500 * time.Millisecond

// contention is somebody's work on the release that no Lease tells of.
type contention struct {
	// grace is how much longer a revision in progress is waited for.
	grace time.Duration
	// announced is the version of the record for which that was said.
	announced string
	// pod is a running pod of an earlier hook, which has been waited for since podSince.
	pod      string
	podSince time.Time
}

// observe reads the release, and notes whether its step still holds and whether anybody else is at work on it.
func (r *releaseRun) observe() error {
	ctx := r.run.starting
	if !r.state.locked {
		r.enter()
	} else if r.state.preHooksRan {
		ctx = r.run.writing // it has begun, so --fail-fast lets it finish
	}
	if err := r.read(ctx); err != nil {
		return err
	}
	step, history := r.step, r.history
	suspended := history.Suspension.Holds(time.Now()) && !r.run.plan.IncludeSuspended
	moved := !history.SameRevision(step.Found) || suspended != step.Decision.Suspended ||
		step.Undeclared && history.OwnerLabels != step.Found.OwnerLabels || step.Verifies() && !history.Unverified.Any()
	r.state.stale = r.state.stale || moved && r.task == nil
	r.state.abandoned = history.Status.InProgress() && !r.removes() && r.task == nil
	err := r.findContention(ctx)
	r.state.observed = true
	r.state.contended = r.wait.grace > 0 || r.wait.pod != ""
	return err
}

func (r *releaseRun) read(ctx context.Context) error {
	history, err := r.client.Observe(ctx, r.step.ID)
	if err != nil && !r.run.plan.Tolerates(err) {
		return cmp.Or(context.Cause(ctx), err)
	}
	if r.history == nil || r.history.RecordVersion != history.RecordVersion {
		r.unchangedSince = time.Now()
	}
	r.history, r.outcome.After = history, history.Summary
	return nil
}

func (r *releaseRun) findContention(ctx context.Context) error {
	facts := plan.DecisionFacts(r.history.Summary, time.Now())
	facts.Leased = facts.Leased && !r.noLeases
	facts.UnchangedFor = time.Since(r.unchangedSince)
	facts.Differs = r.step.Writes()
	decision := r.run.plan.Decide(r.step, facts)

	r.wait.grace, r.wait.pod = decision.Wait, ""
	if grace := r.run.plan.PendingGrace; decision.Wait > 0 || decision.Action == report.None || grace != nil && *grace == 0 {
		return nil
	}
	var planned storage.Hooks
	if r.step.Rendered != nil && !r.step.Options.NoHooks {
		planned = r.step.Rendered.Hooks
	}
	pod, err := r.client.RunningPodOfHooks(ctx, r.step.ID.Namespace, r.history, planned)
	if apierrors.IsForbidden(err) {
		r.log.Warn("cannot tell whether an earlier hook is still running: " + err.Error())
	} else if err != nil {
		return cmp.Or(context.Cause(ctx), fmt.Errorf("look for a running hook: %w", err))
	}
	r.wait.pod = pod
	return nil
}

// awaitOthers says what the release is waiting for, and lets a moment pass.
func (r *releaseRun) awaitOthers() error {
	r.idle()
	switch wait, timeout := &r.wait, r.step.Options.Timeout; {
	case wait.grace > 0:
		wait.podSince = time.Time{}
		if wait.announced != r.history.RecordVersion {
			wait.announced = r.history.RecordVersion
			r.activity(fmt.Sprintf("revision %d is %s and its owner may be alive; waiting up to %s (--pending-grace shortens this)",
				r.history.Revision, r.history.Status, wait.grace.Round(time.Second)))
		}
	case wait.podSince.IsZero():
		wait.podSince = time.Now()
		r.activity(fmt.Sprintf("waiting for pod %s of an earlier hook, which is still running (--pending-grace 0s skips this)", wait.pod))
	case time.Since(wait.podSince) > timeout:
		return fmt.Errorf("pod %s of an earlier hook is still running after %s; let it finish, or go on regardless with --pending-grace 0s",
			wait.pod, timeout)
	}
	r.state.observed = false
	select {
	case <-r.run.starting.Done():
		return context.Cause(r.run.starting)
	case <-time.After(pollInterval):
		return nil
	}
}

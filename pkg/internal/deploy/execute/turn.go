package execute

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/lease"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/report"
)

// maxRaces bounds how often a release is decided again because plain Helm wrote it first.
const maxRaces = 10

var (
	doing = map[report.Action]string{
		report.Install: "installing", report.Upgrade: "upgrading", report.Recover: "recovering", report.Uninstall: "uninstalling",
	}
	done = map[report.Action]string{
		report.Install: "installed", report.Upgrade: "upgraded", report.Recover: "recovered", report.Uninstall: "uninstalled",
	}
)

// turn is the work on one release.
type turn struct {
	*Runner
	*Outcome
	holder lease.Holder
	client *helm.Client
	log    *slog.Logger

	// held is nil while the run has no Lease. noLeases is set once it is known that it can have none.
	held     *lease.Held
	noLeases bool
	// idle gives up the release's place among the busy ones.
	idle func()
	// history is the latest observation, and unchangedSince when its newest record was first seen so.
	history        *helm.History
	unchangedSince time.Time
	// begun is set once a hook has run or something may have been written.
	begun bool
}

func (r *Runner) newTurn(outcome *Outcome) (*turn, error) {
	client, err := r.Clients(outcome.Step.Release.Context)
	holder := r.Holder
	// Two contexts may lead to one release, and then one run's turns must lock each other out too.
	holder.ID = fmt.Sprintf("%s-%d", holder.ID, r.turns.Add(1))
	return &turn{Runner: r, Outcome: outcome, holder: holder, client: client, log: r.Log.With("release", outcome.Step.Name), idle: func() {}}, err
}

func (t *turn) activity(text string) { t.Progress.Activity(t.Step.Name, text) }

// run brings the release to where it is wanted. changed is when its needs or hooks last changed the cluster.
func (t *turn) run(ctx context.Context, changed time.Time) (err error) {
	defer t.Progress.Done(t.Step.Name)
	if t.Step.Decision.Suspended || t.Planner.Policy.Removes(t.Step) {
		changed = time.Time{}
	}
	if !t.Step.Writes() && !changed.IsZero() {
		if err := t.reconsider(ctx, changed); err != nil {
			return err
		}
		changed = time.Time{}
	}
	if former := t.After.Mark.Owner; t.lacksMark() && former != "" && former != t.Step.Mark.Owner {
		t.log.Warn(fmt.Sprintf("it passes from owner %s to owner %s", former, t.Step.Mark.Owner))
	}
	if !t.Step.Writes() && !t.lacksMark() {
		t.settle("", "")
		return nil
	}

	began := time.Now()
	for race := 1; race == 1 || errors.Is(err, helm.ErrMoved) && race <= maxRaces; race++ {
		err = t.underLease(func(writing context.Context) error { return t.write(ctx, writing, changed) })
	}
	if !t.begun {
		return err
	}
	if err = t.after(ctx, err); err != nil {
		t.log.Info("failed")
	}
	t.Took = time.Since(began)
	return err
}

func (t *turn) reconsider(ctx context.Context, changed time.Time) error {
	t.enter()
	defer func() { t.idle() }()
	if err := t.observe(ctx); err != nil {
		return err
	}
	return t.replan(ctx, changed)
}

// enter takes a place among the busy releases.
func (t *turn) enter() {
	t.busy <- struct{}{}
	t.idle = sync.OnceFunc(func() { <-t.busy })
}

// replan plans the release again, and has the new plan reviewed if it differs.
func (t *turn) replan(ctx context.Context, changed time.Time) error {
	step, err := t.Planner.Replan(ctx, t.Step, plan.Turn{
		History: t.history, Since: changed, HookToCome: !t.begun && t.Step.HasHook(spec.PreSync),
	})
	if err != nil || step == t.Step {
		return err
	}
	if t.Step = step; !step.Writes() {
		return nil
	}
	t.idle()
	t.reviewing.Lock()
	defer t.reviewing.Unlock()
	return t.Review(ctx, step)
}

// write runs under the Lease. ctx ends at a signal, and writing when the Lease is lost.
func (t *turn) write(ctx, writing context.Context, changed time.Time) error {
	moved := func() bool {
		return !t.history.SameRevision(t.Step.Found) || t.history.Suspension.Holds(time.Now()) ||
			t.Step.Leftover && t.history.Mark != t.Step.Found.Mark
	}
	// Hooks and prompts end with the Lease too.
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer context.AfterFunc(writing, func() { stop(context.Cause(writing)) })()

	if t.Step.Provisional {
		// What it lacked may have come from elsewhere than its needs, such as another run.
		changed = time.Now()
	}
	if !changed.IsZero() || moved() {
		if err := t.replan(ctx, changed); err != nil {
			return err
		}
	}
	if t.Step.Writes() && !t.begun {
		if err := context.Cause(t.starting); err != nil {
			return err
		}
		t.begun = true
		if hooked, err := t.before(ctx); err != nil {
			return err
		} else if hooked {
			return t.lookAgain(ctx, writing)
		}
	}
	return t.carryOut(ctx, writing)
}

// lookAgain looks at the release again, since a hook can change anything and take any time.
func (t *turn) lookAgain(ctx, writing context.Context) error {
	ended := time.Now()
	if err := t.observe(ctx); err != nil {
		return err
	}
	if t.decision().Wait > 0 {
		return helm.ErrMoved
	}
	if err := t.replan(ctx, ended); err != nil {
		return err
	}
	return t.carryOut(ctx, writing)
}

func (t *turn) carryOut(ctx, writing context.Context) error {
	step, writer := t.Step, t.writer(ctx)
	writing = kube.WithLog(writing, t.log)
	if !step.Writes() {
		t.settle("", "")
		return t.mark(writing, writer)
	}
	t.activity(doing[step.Decision.Action])
	var err error
	switch {
	case step.Decision.Action != report.Uninstall:
		err = t.deploy(ctx, writing, writer)
	case t.Planner.Policy.PurgeRecords:
		err = writer.Forget(writing, t.history)
	default:
		err = writer.Uninstall(writing, t.history, step.Leftover)
	}
	t.After, t.Diagnosis = writer.Outcome, writer.Diagnosis
	if err == nil {
		t.Result, t.Reason = report.Succeeded, step.Reason
		t.log.Info(done[step.Decision.Action])
	}
	return err
}

func (t *turn) deploy(ctx, writing context.Context, writer *helm.Writer) error {
	if err := writer.Abandon(writing, t.history); err != nil {
		return err
	}
	wasGone := t.history.Status.Gone()
	err := writer.Deploy(writing, t.history, t.Step.Rendered, func() (*helm.Rendered, error) {
		return t.Planner.RenderAsInstall(ctx, t.Step, t.history)
	})
	t.undone = wasGone && ctx.Err() != nil && writer.Outcome.Status.Gone()
	if err != nil && !errors.Is(err, helm.ErrMoved) && writer.Outcome.Revision == t.Step.Found.Revision && writing.Err() == nil {
		// It failed before there was a new revision to bear the mark.
		return errors.Join(err, t.mark(writing, writer))
	}
	return err
}

func (t *turn) writer(ctx context.Context) *helm.Writer {
	writer := &helm.Writer{
		Client: t.client, ID: t.Step.ID, Options: t.Step.Release.Options, Mark: t.Step.Mark,
		Interrupt: ctx, Log: t.log, Activity: t.activity, Waiting: func() { t.idle() }, Outcome: t.history.Summary,
	}
	if t.held != nil {
		writer.Holder = t.holder.ID
	}
	// A run without --owner keeps the mark of a release that it has from the same place.
	if found := t.history.Mark; writer.Mark.Owner == "" && found.File == writer.Mark.File && found.Scope == writer.Mark.Scope {
		writer.Mark = found
	}
	return writer
}

package deploy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/deploy/rollback"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/once"
	"github.com/helmright/helmright/pkg/internal/phrase"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/report"
)

// RollbackOptions says where the selected releases go back to. By default, that is the last good revision before the present one.
type RollbackOptions struct {
	Options
	// Revision, if not 0, is the target of the one selected release.
	Revision int
	// Before, if set, is the run to undo, or rollback.LastRun. It narrows the selection to the releases that the run wrote.
	Before string
	// All is set if nobody has picked the releases, so that those which are suspended or not installed are passed over.
	All bool
	// Hold suspends the releases before the first write.
	Hold bool
	// Reason is that of the suspension.
	Reason string
	// Unordered is set if the releases have no needs because there is no release file.
	Unordered bool
}

// rollbackRun chooses the targets of one rollback.
type rollbackRun struct {
	*Deployer
	RollbackOptions
	// histories is read once, before planning.
	histories map[spec.ID][]storage.Revision
	// held has the releases that Hold has suspended. It is filled between planning and running.
	held map[spec.ID]bool
	// suspended has the IDs of the releases that were found suspended.
	suspended sync.Map
	// contents holds the objects and hooks of the revisions that were compared.
	contents once.Map[revisionOf, string]
}

// Rollback is Deploy with earlier revisions in place of the charts.
func (d *Deployer) Rollback(ctx context.Context, stages spec.Stages, options RollbackOptions) ([]report.Release, error) {
	located, _, err := d.locate(stages, options.Limits)
	if err != nil || len(located.Steps) == 0 {
		return nil, err
	}
	if options.Revision > 0 && len(located.Steps) > 1 {
		return nil, fmt.Errorf("--to-revision needs exactly one release, and %d are selected (%s); pick one, as with -l name=%s",
			len(located.Steps), namesOf(located.Steps), located.Steps[0].ID.Name)
	}
	r := &rollbackRun{Deployer: d, RollbackOptions: options, held: map[spec.ID]bool{}}
	if r.histories, err = d.Query().Revisions(ctx, located.Steps, 0); err != nil {
		return nil, err
	}
	if r.Before != "" {
		r.Backwards = true
		if stages, err = r.narrow(stages, located); err != nil {
			return nil, err
		}
	}
	r.Settings.Mode = plan.Rollback
	r.Settings.IncludeSuspended = !r.All || r.Hold
	r.RollbackTarget = r.target
	if r.Hold {
		r.BeforeWrite = r.hold
	}
	rows, err := d.Deploy(ctx, stages, r.Options)
	r.advise(rows)
	return rows, err
}

func namesOf(steps []plan.Step) string {
	names := make([]string, len(steps))
	for i, step := range steps {
		names[i] = step.Name
	}
	return phrase.List(names, 5)
}

// narrow finds the run to undo, and selects the releases that it wrote.
func (r *rollbackRun) narrow(whole spec.Stages, located *plan.Plan) (spec.Stages, error) {
	histories := make([]rollback.History, len(located.Steps))
	for i, step := range located.Steps {
		histories[i] = r.histories[step.ID]
	}
	found, err := rollback.FindRun(histories, r.Before)
	if err != nil {
		return nil, err
	}
	r.Before = found.Run
	r.Log.Info(fmt.Sprintf("Going back to before run %s, which %s made at %s.", found.Run, found.User, found.Time.UTC().Format(time.RFC3339)))
	written := map[string]map[spec.ID]storage.Revision{}
	for _, state := range whole.States() {
		written[state.Environment] = map[spec.ID]storage.Revision{}
	}
	for i, step := range located.Steps {
		if first, wrote := histories[i].FirstOf(r.Before); wrote {
			written[step.Environment][step.Declared] = first
		}
	}
	stages := make(spec.Stages, len(whole))
	for i, stage := range whole {
		for _, state := range stage {
			stages[i] = append(stages[i], r.selectWritten(*state, written[state.Environment]))
		}
	}
	return stages, nil
}

// selectWritten keeps the releases for which firsts has the first revision of the run.
func (r *rollbackRun) selectWritten(state spec.State, firsts map[spec.ID]storage.Revision) *spec.State {
	state.Selected = slices.DeleteFunc(slices.Clone(state.Selected), func(release *spec.Release) bool {
		return firsts[release.ID].Number == 0
	})
	if r.Unordered {
		// A release was written after those that it needs, and nothing else tells which those are.
		slices.SortStableFunc(state.Selected, func(a, b *spec.Release) int { return rollback.WriteOrder(firsts[a.ID], firsts[b.ID]) })
		for i, release := range state.Selected[1:] {
			release.Needs = []spec.ID{state.Selected[i].ID}
		}
	}
	return &state
}

// target is the planner's RollbackTarget.
func (r *rollbackRun) target(ctx context.Context, step plan.Step) (rollback.Target, error) {
	now := step.Found
	if now.Suspension.Holds(time.Now()) && !r.held[step.ID] {
		r.suspended.Store(step.ID, true)
		if r.All {
			return rollback.Target{}, nil
		}
	}
	history := r.histories[step.ID]
	if len(history) == 0 || history[0].Number != now.Revision || history[0].Status != now.Status {
		again, err := r.Query().Revisions(ctx, []plan.Step{step}, 0)
		if err != nil {
			return rollback.Target{}, err
		}
		history = again[step.ID]
	}
	target, err := r.choose(ctx, step, history)
	if r.All && errors.Is(err, rollback.ErrNotInstalled) {
		return rollback.Target{Reason: "not installed"}, nil
	}
	return target, err
}

func (r *rollbackRun) choose(ctx context.Context, step plan.Step, history rollback.History) (rollback.Target, error) {
	switch {
	case r.Revision > 0:
		return history.To(r.Revision)
	case r.Before != "":
		return history.Before(r.Before)
	}
	return history.Previous(func(one, other int) (bool, error) { return r.sameContent(ctx, step, one, other) })
}

// hold suspends the releases that go back, and those that are back already.
func (r *rollbackRun) hold(ctx context.Context, planned *plan.Plan) error {
	steps := slices.DeleteFunc(slices.Clone(planned.Steps), func(step plan.Step) bool {
		target, err := r.choose(ctx, step, r.histories[step.ID])
		back := step.Writes() || err == nil && !target.Warning
		// Somebody else's suspension keeps its reason, unless it would run out.
		suspension := step.Found.Suspension
		return !back || suspension.Holds(time.Now()) && (suspension.Until.IsZero() || r.All)
	})
	// The others were confirmed with their rollback.
	if err := r.ask(ctx, slices.DeleteFunc(slices.Clone(steps), plan.Step.Writes), func(plan.Step) string { return "suspend" }); err != nil {
		return err
	}
	runner := r.runner(r.planner(r.Settings, r.Limits), r.Limits)
	reason := cmp.Or(r.Reason, "held by the rollback of run "+runner.Holder.ID)
	wish := spec.Suspension{By: runner.Holder.String(), Since: time.Now().UTC(), Reason: reason}
	var errs []error
	for _, outcome := range runner.Suspend(ctx, planned.With(steps), wish) {
		r.held[outcome.Step.ID] = true
		if outcome.Err != nil {
			errs = append(errs, fmt.Errorf("--hold: %s: %w", outcome.Step.Name, outcome.Err))
		}
	}
	return errors.Join(errs...)
}

// advise says what the next apply will make of the rollback.
func (r *rollbackRun) advise(rows []report.Release) {
	exposed := slices.ContainsFunc(rows, func(row report.Release) bool {
		_, suspended := r.suspended.Load(spec.ID{Context: row.Context, Namespace: row.Namespace, Name: row.Name})
		return row.Action == report.Rollback && (row.Result == report.Succeeded || row.Result == report.Planned) && !suspended
	})
	switch {
	case len(r.held) > 0:
		r.Log.Warn("The releases are suspended: apply skips each until `helmright resume -l name=NAME`.")
		r.Log.Info("`helmright diff --include-suspended` shows what resuming would let through.")
	case exposed && !r.Hold:
		r.Log.Warn("The next apply undoes this rollback. Change the file, or add --hold.")
	}
}

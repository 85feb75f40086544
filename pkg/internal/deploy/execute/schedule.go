package execute

import (
	"context"
	"slices"
	"time"

	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/internal/spec/graph"
	"github.com/helmright/helmright/pkg/report"
)

// schedule gives each step of a plan its start. The goroutine of a step touches only that step's place in the lists.
type schedule struct {
	*run
	// stage holds the indexes of the steps whose turn it is.
	stage    []int
	outcomes []Outcome
	// hookedAt is when each step's preapply hook ended, if it has one.
	hookedAt []time.Time
}

// Run carries the stages out, one after another.
// When ctx ends, it starts nothing new and records the running releases as failed.
func (r *Runner) Run(ctx context.Context, p *plan.Plan) []Outcome {
	started, end := r.start(ctx, p)
	defer end()
	s := schedule{run: started, outcomes: make([]Outcome, len(p.Steps)), hookedAt: make([]time.Time, len(p.Steps))}
	for _, s.stage = range p.Stages {
		s.runStage(ctx)
	}
	s.cleanNamespaces(ctx)
	return s.outcomes
}

// runStage removes releases in reverse order, and then deploys the others, each as soon as the releases that it needs are done.
func (s schedule) runStage(ctx context.Context) {
	if s.plan.Mode.FiresPreApply() && s.plan.Writes() {
		s.preApply(ctx)
	}
	switch {
	case s.plan.Mode == plan.Rollback:
		s.walk(ctx, upstream{reversed: true})
	case s.plan.PruneLast:
		s.removeAndDeploy(ctx)
		s.prune(ctx, s.firstFailure())
	default:
		s.prune(ctx, "")
		s.removeAndDeploy(ctx)
	}
}

func (s schedule) removeAndDeploy(ctx context.Context) {
	s.walk(ctx, upstream{reversed: true, removing: true})
	s.walk(ctx, upstream{})
}

// firstFailure names a declared release that has not got to where it was wanted, or gives "".
func (s schedule) firstFailure() string {
	for _, outcome := range s.outcomes {
		if slices.Contains([]report.Result{report.Failed, report.Blocked, report.Cancelled}, outcome.Result) {
			return outcome.Step.Name
		}
	}
	return ""
}

func (s schedule) preApply(ctx context.Context) {
	for _, i := range s.stage {
		step := s.plan.Steps[i]
		if step.Decision.Suspended || s.starting.Err() != nil {
			continue
		}
		ran, err := s.Hooks.Fire(ctx, step.Declared, s.Planner.Hooks(step), spec.PreApply, nil)
		if err != nil {
			s.outcomes[i] = s.failed(Outcome{Step: step, After: step.Found}, err)
		} else if ran {
			s.hookedAt[i] = time.Now()
		}
	}
}

// prune takes the releases that have left the files one at a time, as nothing says any more which needs which.
func (s schedule) prune(ctx context.Context, failure string) {
	for _, i := range s.stage {
		step := s.plan.Steps[i]
		if step.Undeclared && failure != "" {
			s.outcomes[i] = unwritten(step, report.Blocked, "not pruned, as "+failure+" did not succeed")
		} else if step.Undeclared {
			s.take(ctx, i, upstream{})
		}
	}
}

// walk takes the stage's releases that are removed, or else the others, in the plan's order or its reverse.
func (s schedule) walk(ctx context.Context, direction upstream) {
	takesPart := make(map[int]bool, len(s.stage))
	for _, i := range s.stage {
		takesPart[i] = s.plan.Mode.Removes(s.plan.Steps[i]) == direction.removing
	}
	order := s.plan.Order.Graph()
	if direction.reversed {
		order = order.Reversed()
	}
	graph.Walk(order, s.Concurrency, func(node int, needs []upstream) upstream {
		before := joinUpstream(needs)
		i := s.plan.Order[node].Step
		if !takesPart[i] {
			return before
		}
		before.removing, before.reversed = direction.removing, direction.reversed
		s.take(ctx, i, before)
		return before.after(s.outcomes[i])
	})
}

// take runs one step, unless it has its outcome already or may not start.
func (s schedule) take(ctx context.Context, i int, before upstream) {
	switch step := s.plan.Steps[i]; {
	case s.outcomes[i].Result != "":
	case s.starting.Err() != nil && (before.blocker == "" || ctx.Err() != nil):
		s.outcomes[i] = unwritten(step, report.Cancelled, context.Cause(s.starting).Error())
	case before.blocker != "" && before.reversed:
		s.outcomes[i] = unwritten(step, report.Blocked, "needed by "+before.blocker)
	case before.blocker != "":
		s.outcomes[i] = unwritten(step, report.Blocked, "needs "+before.blocker)
	default:
		release, err := s.newReleaseRun(step)
		if err != nil {
			s.outcomes[i] = s.failed(Outcome{Step: step, After: step.Found}, err)
			return
		}
		s.outcomes[i] = release.carryOut(ctx, slices.MaxFunc([]time.Time{before.changed, s.hookedAt[i]}, time.Time.Compare))
	}
}

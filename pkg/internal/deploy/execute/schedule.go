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
	// steps is the plan's, as they were last looked at. nodes gives each one's place in the plan's order.
	steps []plan.Step
	nodes map[int]int
	// stage holds the indexes of the steps whose turn it is.
	stage []int
	// followsGate is set if the stage before had to pass its gate, as this one or a later one has changes.
	followsGate bool
	outcomes    []Outcome
	// hookedAt is when each step's preapply hook ended, if it has one.
	hookedAt []time.Time
	// unproven gives, by a release's name, the namesake in an earlier stage that holds it back.
	unproven map[string]string
}

// runStage removes releases in reverse order, and then deploys the others, each as soon as the releases that it needs are done.
func (s schedule) runStage(ctx context.Context) {
	if s.plan.Mode.FiresPreApply() {
		s.preApply(ctx)
	}
	switch {
	case s.plan.Mode == plan.Rollback:
		s.walk(ctx, upstream{reversed: true})
	case s.plan.PruneLast:
		s.removeAndDeploy(ctx)
		s.prune(ctx)
	default:
		s.prune(ctx)
		s.removeAndDeploy(ctx)
	}
}

func (s schedule) removeAndDeploy(ctx context.Context) {
	s.walk(ctx, upstream{reversed: true, removing: true})
	s.walk(ctx, upstream{})
}

// anyEnvironment has firstFailure look at the whole stage.
const anyEnvironment = ""

// firstFailure names a release of the stage that has one of the results, the earlier results first, or gives "".
func (s schedule) firstFailure(environment string, results ...report.Result) string {
	for _, result := range results {
		for _, i := range s.stage {
			if s.outcomes[i].Result == result && (environment == anyEnvironment || environment == s.steps[i].Environment) {
				return s.steps[i].Name
			}
		}
	}
	return ""
}

// preApply fires the hooks of the environments that have something to write.
func (s schedule) preApply(ctx context.Context) {
	writes := map[string]bool{}
	for _, i := range s.stage {
		if s.steps[i].Writes() && s.outcomes[i].Result == "" {
			writes[s.steps[i].Environment] = true
		}
	}
	for _, i := range s.stage {
		step := s.steps[i]
		if !writes[step.Environment] || s.outcomes[i].Result != "" || step.Decision.Suspended || s.starting.Err() != nil {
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
func (s schedule) prune(ctx context.Context) {
	failures := map[string]string{}
	undeclared := slices.DeleteFunc(s.stepsOf(s.stage), func(step plan.Step) bool { return !step.Undeclared })
	for _, step := range undeclared {
		if _, known := failures[step.Environment]; !known && (s.plan.PruneLast || s.plan.AllowFailedReleases) {
			failures[step.Environment] = s.firstFailure(step.Environment, report.Failed, report.Blocked, report.Cancelled)
		}
	}
	for _, step := range undeclared {
		if failure := failures[step.Environment]; failure != "" {
			s.outcomes[step.Number] = unwritten(step, report.Blocked, "not pruned, as "+failure+" did not succeed")
		} else {
			s.take(ctx, step.Number, upstream{})
		}
	}
}

// walk takes the stage's releases that are removed, or else the others, in the plan's order or its reverse.
func (s schedule) walk(ctx context.Context, direction upstream) {
	takesPart := make(map[int]bool, len(s.stage))
	var nodes []int
	for _, i := range s.stage {
		takesPart[i] = s.plan.Mode.Removes(s.steps[i]) == direction.removing
		if node, ordered := s.nodes[i]; ordered {
			nodes = append(nodes, node)
		}
	}
	order := s.plan.Order.GraphOf(nodes)
	if direction.reversed {
		order = order.Reversed()
	}
	graph.Walk(order, s.Concurrency, func(node int, needs []upstream) upstream {
		before := joinUpstream(needs)
		i := s.plan.Order[node].Step
		switch takes, inStage := takesPart[i]; {
		case !inStage && i != plan.NoStep && s.followsGate && !direction.reversed:
			// This environment shares the release with an earlier one.
			return before.after(s.outcomes[i])
		case !takes:
			return before
		}
		before.removing, before.reversed = direction.removing, direction.reversed
		// A preapply hook may have changed anything, even if its release is unchanged.
		if s.hookedAt[i].After(before.changed) {
			before.changed = s.hookedAt[i]
		}
		s.take(ctx, i, before)
		return before.after(s.outcomes[i])
	})
}

// take runs one step, unless it has its outcome already or may not start.
func (s schedule) take(ctx context.Context, i int, before upstream) {
	switch step := s.steps[i]; {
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
		s.outcomes[i] = release.carryOut(ctx, before.changed)
	}
}

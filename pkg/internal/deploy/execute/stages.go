package execute

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/helmright/helmright/pkg/internal/deploy/check"
	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/report"
)

// Run carries the stages out, each once the one before it has passed. The error is that of BeforeStage.
// When ctx ends, it starts nothing new and records the running releases as failed.
func (r *Runner) Run(ctx context.Context, p *plan.Plan) ([]Outcome, error) {
	started, end := r.start(ctx, p)
	defer end()
	s := schedule{
		run: started, steps: slices.Clone(p.Steps), nodes: p.Order.Nodes(),
		outcomes: make([]Outcome, len(p.Steps)), hookedAt: make([]time.Time, len(p.Steps)), unproven: map[string]string{},
	}
	begun, err := s.runStages(ctx)
	s.closeJournals()
	s.cleanNamespaces(ctx, begun)
	return s.outcomes, err
}

// runStages returns the steps of the stages that were begun.
func (s schedule) runStages(ctx context.Context) (begun []int, _ error) {
	lastChange := -1
	for n, stage := range s.plan.Stages {
		if slices.ContainsFunc(s.stepsOf(stage), plan.Step.ChangesCluster) {
			lastChange = n
		}
	}
	for n, stage := range s.plan.Stages {
		s.stage = stage
		s.followsGate = 0 < n && n <= lastChange
		if s.followsGate && s.refuseStale(ctx) {
			s.leaveRest(report.Cancelled, "the plan has gone stale")
			break
		}
		s.blockUnproven()
		s.failUnplanned()
		open := slices.DeleteFunc(s.stepsOf(stage), func(step plan.Step) bool { return s.outcomes[step.Number].Result != "" })
		if err := s.BeforeStage(ctx, open); err != nil {
			s.leaveRest(report.Cancelled, err.Error())
			return begun, err
		}
		begun = append(begun, stage...)
		s.runStage(ctx)
		if !s.passes(ctx, n < lastChange) {
			break
		}
	}
	return begun, nil
}

// passes judges the stage that has run. If it has not passed, the later stages get their outcomes.
func (s schedule) passes(ctx context.Context, changesFollow bool) bool {
	failure := func() string { return s.firstFailure(anyEnvironment, report.Failed, report.Cancelled) }
	if changesFollow && s.plan.Mode.FollowsFiles() && failure() == "" {
		s.awaitReadiness(ctx)
	}
	switch stopped := context.Cause(ctx); {
	case stopped != nil:
		s.leaveRest(report.Cancelled, stopped.Error())
	case failure() != "":
		s.leaveRest(report.Blocked, "held back by "+failure())
	default:
		s.noteUnproven()
		return true
	}
	return false
}

func (s schedule) stepsOf(stage []int) []plan.Step {
	steps := make([]plan.Step, len(stage))
	for at, i := range stage {
		steps[at] = s.steps[i]
	}
	return steps
}

// leaveRest gives an outcome to each step that has none.
func (s schedule) leaveRest(result report.Result, reason string) {
	for i, step := range s.steps {
		if s.outcomes[i].Result == "" {
			s.outcomes[i] = unwritten(step, result, reason)
		}
	}
}

// noteUnproven remembers the releases of a stage without failures that have not shown the change to be good.
// Only a suspension can have blocked one there.
func (s schedule) noteUnproven() {
	if !s.plan.Mode.FollowsFiles() {
		return
	}
	for _, i := range s.stage {
		switch outcome := s.outcomes[i]; {
		case s.unproven[outcome.Step.ID.Name] != "":
		case outcome.Result == report.Suspended:
			s.unproven[outcome.Step.ID.Name] = outcome.Step.Name + ", which is suspended"
		case outcome.Result == report.Blocked:
			s.unproven[outcome.Step.ID.Name] = outcome.Step.Name + ", which is blocked"
		}
	}
}

func (s schedule) blockUnproven() {
	for _, i := range s.stage {
		if holder := s.unproven[s.steps[i].ID.Name]; holder != "" {
			s.outcomes[i] = unwritten(s.steps[i], report.Blocked, "held back by "+holder)
		}
	}
}

// failUnplanned gives their outcomes to the releases that a run with AllowFailedReleases goes on without.
func (s schedule) failUnplanned() {
	for _, step := range s.stepsOf(s.stage) {
		if err := refusal(step, check.InReview); err != nil {
			s.outcomes[step.Number] = s.failed(Outcome{Step: step, After: step.Found}, err)
		}
	}
}

// awaitReadiness fails each release of the stage that is not wholly ready at the revision that the run has left it at.
func (s schedule) awaitReadiness(ctx context.Context) {
	var waits sync.WaitGroup
	for _, i := range s.stage {
		outcome := s.outcomes[i]
		if !outcome.Step.Installed || outcome.Result != report.Succeeded && outcome.Result != report.Unchanged {
			continue
		}
		waits.Go(func() {
			defer s.Progress.Done(outcome.Step.Name)
			release, err := s.newReleaseRun(outcome.Step)
			if err == nil {
				outcome, err = release.proveReady(ctx, outcome)
			}
			if err != nil && s.starting.Err() == nil {
				outcome = s.failed(outcome, fmt.Errorf("it holds the next stage back: %w", err))
			}
			s.outcomes[i] = outcome
		})
	}
	waits.Wait()
}

// proveReady looks at the release before and after the wait, since somebody may write it meanwhile.
func (r *releaseRun) proveReady(ctx context.Context, outcome Outcome) (Outcome, error) {
	r.enter()
	defer func() { r.idle() }()
	for _, waited := range []bool{false, true} {
		if err := r.read(r.run.starting); err != nil {
			return outcome, err
		}
		switch now := r.history.Summary; {
		case now.Suspension.Holds(time.Now()):
			outcome.Result = report.Suspended
			outcome.Reason = now.Suspension.String()
			return outcome, nil
		case now.Status != spec.Deployed || now.Revision != outcome.After.Revision:
			return outcome, fmt.Errorf("somebody has changed it from revision %d to revision %d (%s)",
				outcome.After.Revision, now.Revision, now.Status)
		case now.Unverified.Any():
			return outcome, fmt.Errorf("revision %d has not passed its checks (%s)", now.Revision, now.Unverified)
		case waited:
			return outcome, nil
		}
		writer := r.writer(r.run.starting)
		if err := writer.AwaitReady(ctx, r.history); err != nil {
			outcome.Diagnosis = writer.Diagnosis
			return outcome, err
		}
	}
	return outcome, nil
}

// refuseStale looks at the releases of a saved plan again, since the stages before may have taken long.
func (s schedule) refuseStale(ctx context.Context) (refused bool) {
	for _, step := range s.Planner.Refresh(ctx, s.plan, s.stepsOf(s.stage)) {
		s.steps[step.Number] = step
		if err := refusal(step, check.BeforeRun); err != nil {
			s.outcomes[step.Number] = s.failed(Outcome{Step: step, After: step.Found}, err)
			refused = true
		}
	}
	return refused
}

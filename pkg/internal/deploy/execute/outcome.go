package execute

import (
	"time"

	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/report"
)

// Outcome is how a step ended.
type Outcome struct {
	// Step is the one that was carried out, which may be a later plan than the first.
	Step      *plan.Step
	Result    report.Result
	Reason    string
	Err       error
	After     helm.Summary
	Took      time.Duration
	Diagnosis []report.Trouble

	// hooked is when its preapply hook ended, if it has one.
	hooked time.Time
	// undone is set when a signal has had its first install undone.
	undone bool
}

func newOutcomes(p *plan.Plan) ([]*Outcome, map[*spec.Release]*Outcome) {
	outcomes := make([]*Outcome, len(p.Steps))
	byRelease := make(map[*spec.Release]*Outcome, len(p.Steps))
	for i, step := range p.Steps {
		outcomes[i] = &Outcome{Step: step, After: step.Found}
		byRelease[step.Release] = outcomes[i]
	}
	return outcomes, byRelease
}

// settle ends an outcome in which nothing is written.
func (o *Outcome) settle(ifItWouldWrite report.Result, reason string) {
	switch step := o.Step; {
	case step.Err != nil:
		o.Result, o.Err = report.Failed, step.Err
	case step.Decision.Suspended:
		o.Result, o.Reason = report.Suspended, step.Reason
	case !step.Writes():
		o.Result, o.Reason = report.Unchanged, step.Reason
	default:
		o.Result, o.Reason = ifItWouldWrite, reason
	}
}

// Planned gives the outcomes of a plan that is only shown.
func Planned(p *plan.Plan) []*Outcome {
	outcomes, _ := newOutcomes(p)
	for _, outcome := range outcomes {
		outcome.settle(report.Planned, outcome.Step.Reason)
	}
	return outcomes
}

// Abandoned gives the outcomes of a plan that is not carried out.
func Abandoned(p *plan.Plan, reason string) []*Outcome {
	outcomes, _ := newOutcomes(p)
	for _, outcome := range outcomes {
		outcome.settle(report.Cancelled, reason)
	}
	return outcomes
}

// Interrupted gives the outcomes of a plan whose making was cut short, and whose errors mean nothing.
func Interrupted(p *plan.Plan, cause error) []*Outcome {
	outcomes, _ := newOutcomes(p)
	for _, outcome := range outcomes {
		outcome.Result, outcome.Reason = report.Cancelled, cause.Error()
	}
	return outcomes
}

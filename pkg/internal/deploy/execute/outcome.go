package execute

import (
	"cmp"
	"errors"
	"time"

	"github.com/helmright/helmright/pkg/internal/deploy/check"
	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/report"
)

// Outcome is how a step ended.
type Outcome struct {
	// Step is the one that was carried out, which may be a later plan than the first.
	Step      plan.Step
	Result    report.Result
	Reason    string
	Err       error
	After     storage.Summary
	Took      time.Duration
	Diagnosis []report.Trouble
	// Warnings holds those that came up while the release was written.
	Warnings []string
	// RolledBackTo is the revision that was restored after a failure, if one was.
	RolledBackTo int

	// undone is set when a signal has had its first install undone.
	undone bool
}

// unwritten is the outcome of a step for which nothing is written.
func unwritten(step plan.Step, ifItWouldWrite report.Result, reason string) Outcome {
	outcome := Outcome{Step: step, After: step.Found, Reason: step.Reason}
	switch {
	case step.Decision.Suspended:
		outcome.Result = report.Suspended
	case !step.HasAction() && len(step.Leftovers) > 0:
		outcome.Result, outcome.Reason = ifItWouldWrite, cmp.Or(reason, leftoverReason)
	case !step.HasAction() && step.UpdatesNamespace():
		outcome.Result, outcome.Reason = ifItWouldWrite, cmp.Or(reason, namespaceReason)
	case !step.HasAction():
		outcome.Result = report.Unchanged
	default:
		outcome.Result, outcome.Reason = ifItWouldWrite, reason
	}
	return outcome
}

func outcomesOf(p *plan.Plan, of func(plan.Step) Outcome) []Outcome {
	outcomes := make([]Outcome, len(p.Steps))
	for i, step := range p.Steps {
		outcomes[i] = of(step)
	}
	return outcomes
}

// unrun gives the outcomes of a plan that ends at the moment. A step fails if it has an error, or a finding that counts then.
func unrun(p *plan.Plan, at check.Moment, of func(plan.Step) Outcome) []Outcome {
	return outcomesOf(p, func(step plan.Step) Outcome {
		if err := refusal(step, at); err != nil {
			return Outcome{Step: step, After: step.Found, Result: report.Failed, Err: err}
		}
		return of(step)
	})
}

func refusal(step plan.Step, at check.Moment) error {
	if step.Error != "" {
		return errors.New(step.Error)
	}
	return check.Enforce(step.Findings, at)
}

// Planned gives the outcomes of a plan that is only shown.
func Planned(p *plan.Plan, at check.Moment) []Outcome {
	return unrun(p, at, func(step plan.Step) Outcome { return unwritten(step, report.Planned, step.Reason) })
}

// Abandoned gives the outcomes of a plan that is not carried out.
func Abandoned(p *plan.Plan, reason string) []Outcome {
	return unrun(p, check.BeforeRun, func(step plan.Step) Outcome { return unwritten(step, report.Cancelled, reason) })
}

// Interrupted gives the outcomes of a plan whose making was cut short, and whose errors mean nothing.
func Interrupted(p *plan.Plan, cause error) []Outcome {
	return outcomesOf(p, func(step plan.Step) Outcome {
		return Outcome{Step: step, After: step.Found, Result: report.Cancelled, Reason: cause.Error()}
	})
}

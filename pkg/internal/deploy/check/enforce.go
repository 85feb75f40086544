package check

import (
	"errors"
	"slices"

	"github.com/helmright/helmright/pkg/internal/deploy/plan"
)

// Moment is a point of a run at which findings are enforced. Each stops all that the one before it stops.
type Moment int

// The moments.
const (
	// InReview is for a plan that is only shown.
	InReview Moment = iota
	// BeforeRun comes before the first write of a run.
	BeforeRun
	// BeforeWrite comes under the Lease, just before a release is written. Until then a hook may clear the way.
	BeforeWrite
)

// Enforce is the one place where a plan is refused. It returns an error for the findings that count at the moment.
func Enforce(findings []plan.Finding, at Moment) error {
	var errs []error
	for _, finding := range findings {
		if stops(finding.Level, at) {
			errs = append(errs, errors.New(finding.String()))
		}
	}
	return errors.Join(errs...)
}

func stops(level plan.Level, at Moment) bool {
	switch level {
	case plan.Invalid:
		return true
	case plan.FailRelease:
		return at >= BeforeWrite
	case plan.Warn, plan.Consequence:
		return false
	}
	return at >= BeforeRun
}

// Stops reports whether a plan goes no further at the moment, because of a finding or an error.
// AllowFailedReleases excuses the steps that could not be planned, and lifts no other refusal.
func Stops(p *plan.Plan, at Moment) bool {
	refused := func(step plan.Step) bool {
		if step.Error != "" || Enforce(step.Findings, InReview) != nil {
			return !p.AllowFailedReleases
		}
		return Enforce(step.Findings, at) != nil
	}
	return Enforce(p.Findings, at) != nil || slices.ContainsFunc(p.Steps, refused)
}

// Warnings words the findings that do not count at the moment.
func Warnings(findings []plan.Finding, at Moment) []string {
	var warnings []string
	for _, finding := range findings {
		switch {
		case stops(finding.Level, at), finding.Level == plan.Consequence:
		case finding.Level == plan.Warn:
			warnings = append(warnings, finding.String())
		case finding.Level == plan.FailRelease:
			warnings = append(warnings, wouldFail+finding.String())
		default:
			warnings = append(warnings, "as things are, apply would stop: "+finding.String())
		}
	}
	return warnings
}

const wouldFail = "as things are, apply would fail: "

package check

import (
	"fmt"
	"slices"

	"github.com/helmright/helmright/pkg/internal/deploy/objects"
	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/report"
)

var sparedObject = Rule{"spared-object", plan.Warn, func(_ *plan.Plan, step plan.Step) []plan.Finding {
	return fromProblems(step.Facts.Spared, "")
}}

// blockedRename keeps a release from being uninstalled if one that takes its objects is sure to fail.
var blockedRename = Rule{"blocked-rename", plan.FailRelease, func(p *plan.Plan, step plan.Step) []plan.Finding {
	if step.Decision.Action != report.Uninstall || len(step.Departures) == 0 {
		return nil
	}
	var findings []plan.Finding
	for _, taker := range p.Steps {
		takes := func(departure change.Change) bool { return objects.IsRelease(departure.Taker, taker.ID) }
		if taker.Cluster != step.Cluster || !slices.ContainsFunc(step.Departures, takes) {
			continue
		}
		for _, obstacle := range sureFailures(withNeeds(p, taker), step) {
			obstacle.Message = fmt.Sprintf("it is not uninstalled, as release %s, which takes its objects, would fail: %s",
				taker.Name, obstacle.Message)
			findings = append(findings, obstacle)
		}
	}
	return findings
}}

// withNeeds returns a step and all those whose failure would block it.
func withNeeds(p *plan.Plan, step plan.Step) []plan.Step {
	node, ordered := p.Order.Nodes()[step.Number]
	if !ordered {
		return []plan.Step{step}
	}
	var steps []plan.Step
	for _, need := range p.Order.GraphOf([]int{node}).Order() {
		if number := p.Order[need].Step; number != plan.NoStep {
			steps = append(steps, p.Steps[number])
		}
	}
	return steps
}

// sureFailures finds what is in the way of the steps, unless a hook may clear it. blockedMove names the giver's own objects.
func sureFailures(steps []plan.Step, giver plan.Step) []plan.Finding {
	var findings []plan.Finding
	for _, step := range steps {
		if step.HasHook(spec.PreApply, spec.PreSync) {
			return nil
		}
		findings = append(findings, obstructed(step, change.ForeignObject, change.UnownedObject, change.ContestedObject)...)
		findings = append(findings, blockedArrivals(step, func(c change.Change) bool { return !objects.IsRelease(c.Givers[0], giver.ID) })...)
	}
	return findings
}

// overtaken is found only when a release is planned again, and so fails that release alone. Nobody is asked about it.
var overtaken = Rule{"overtaken", plan.StopRun, func(_ *plan.Plan, step plan.Step) []plan.Finding {
	var findings []plan.Finding
	for _, key := range step.Facts.UnplannedLoss {
		findings = append(findings, plan.Finding{
			Object:  key,
			Message: fmt.Sprintf("another run has written the release since this one was planned, and now it would destroy data in %s", key),
			Hint:    "check that the files are up to date, and run again",
		})
	}
	return findings
}}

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
		// A hook may clear the way.
		if taker.Cluster != step.Cluster || !slices.ContainsFunc(step.Departures, takes) || taker.HasHook(spec.PreApply, spec.PreSync) {
			continue
		}
		for _, obstacle := range obstructed(taker, change.ForeignObject, change.UnownedObject, change.ContestedObject) {
			obstacle.Message = fmt.Sprintf("it is not uninstalled, as release %s, which takes its objects, would fail: %s",
				taker.Name, obstacle.Message)
			findings = append(findings, obstacle)
		}
	}
	return findings
}}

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

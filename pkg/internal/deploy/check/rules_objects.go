package check

import (
	"fmt"
	"slices"

	"github.com/helmright/helmright/pkg/internal/deploy/objects"
	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/helm/change"
)

var keptObject = Rule{"kept-object", plan.Warn, func(p *plan.Plan, step plan.Step) []plan.Finding {
	var findings []plan.Finding
	keep := func(c change.Change, why string) {
		message := fmt.Sprintf("%s leaves the release and stays in the cluster, as %s", c.Key, why)
		findings = append(findings, plan.Finding{Object: c.Key, Message: message})
	}
	for _, c := range step.Kept {
		switch {
		case step.MayLoseData():
			keep(c, "release "+step.Facts.Unrendered+" cannot be rendered yet and may want it")
		case p.Reviewed: // the write says so too
			keep(c, "it may hold data")
		}
	}
	for _, c := range step.Changes {
		if c.After == nil && c.Before.Kept() {
			keep(c, "its resource policy asks")
		}
	}
	return findings
}}

// obstructed returns a finding for each change of the step that has an obstacle of one of the kinds.
func obstructed(step plan.Step, kinds ...change.ObstacleKind) []plan.Finding {
	var findings []plan.Finding
	for _, c := range step.Changes {
		if _, obstacle := change.Classify(c, step.Options); slices.ContainsFunc(kinds, obstacle.Is) {
			findings = append(findings, plan.Finding{Object: c.Key, Message: obstacle.Message, Hint: obstacle.Hint})
		}
	}
	return findings
}

var contestedObject = Rule{"contested-object", plan.FailRelease, func(_ *plan.Plan, step plan.Step) []plan.Finding {
	return obstructed(step, change.ContestedObject)
}}

var foreignObject = Rule{"foreign-object", plan.FailRelease, func(_ *plan.Plan, step plan.Step) []plan.Finding {
	return obstructed(step, change.ForeignObject, change.UnownedObject)
}}

// immutableField only warns, since one of the chart's own hooks may delete the object first. The server has the last word.
var immutableField = Rule{"immutable-field", plan.Warn, func(_ *plan.Plan, step plan.Step) []plan.Finding {
	findings := obstructed(step, change.ImmutableField, change.ImmutableData)
	for i := range findings {
		findings[i].Message = wouldFail + findings[i].Message
	}
	return findings
}}

// blockedMove fails both releases, so that none gives up a protected object which its taker cannot write.
var blockedMove = Rule{"blocked-move", plan.FailRelease, func(p *plan.Plan, step plan.Step) []plan.Finding {
	findings := blockedArrivals(step, func(change.Change) bool { return true })
	if len(step.Departures) == 0 {
		return findings
	}
	gives := func(arrival change.Change) bool {
		departs := func(departure change.Change) bool { return departure.Key == arrival.Key }
		return objects.IsRelease(arrival.Givers[0], step.ID) && slices.ContainsFunc(step.Departures, departs)
	}
	for _, taker := range p.Steps {
		if taker.Cluster == step.Cluster {
			findings = append(findings, blockedArrivals(taker, gives)...)
		}
	}
	return findings
}}

// blockedArrivals finds the objects that come from another release and cannot be written, among those that count.
func blockedArrivals(taker plan.Step, counts func(change.Change) bool) []plan.Finding {
	var findings []plan.Finding
	for _, c := range taker.Changes {
		if !c.Arrives() || objects.IsRelease(c.Givers[0], taker.ID) {
			continue
		}
		if _, obstacle := change.Classify(c, taker.Options); !obstacle.Is(change.ImmutableData) || !counts(c) {
			continue
		}
		findings = append(findings, plan.Finding{
			Object: c.Key,
			Message: fmt.Sprintf("%s cannot move from release %s to release %s/%s: %s, and the object may hold data",
				c.Key, c.Givers[0], taker.ID.Namespace, taker.ID.Name, c.Facts.Immutable),
			Hint: "undo that change, or move the data yourself",
		})
	}
	return findings
}

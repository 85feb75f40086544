package planner

import (
	"fmt"
	"slices"
	"strings"

	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/phrase"
	"github.com/helmright/helmright/pkg/report"
)

// effectPhrases begin the sentence that names the worst effect.
var effectPhrases = map[report.Effects]string{
	report.DestroysData: "destroys data in", report.Foreign: "does not own", report.Immutable: "cannot change",
	report.Replaces: "replaces", report.Adopts: "adopts", report.Moves: "takes over", report.Restarts: "restarts",
}

// reasonOf is the report's WHY: the worst effect, the cause of the action, and the counts.
func reasonOf(step plan.Step) string {
	changes := step.Describe(step.Changes)
	reasons := slices.DeleteFunc([]string{step.Cause, counts(step, changes)}, func(text string) bool { return text == "" })
	if len(step.Drift) > 0 {
		reasons = append(reasons, phrase.Count(len(step.Drift), "object")+" drifted")
	}
	if step.Provisional() {
		reasons = append(reasons, "not yet validated")
	}
	reason := strings.Join(reasons, ", ")
	if worst := worstEffect(changes); worst != "" {
		return strings.TrimSuffix(worst+"; "+reason, "; ")
	}
	return reason
}

func worstEffect(changes []report.Change) string {
	var all report.Effects
	for _, c := range changes {
		all |= c.Effects
	}
	opening := effectPhrases[all.Worst()]
	if opening == "" {
		return ""
	}
	var names []string
	for _, c := range changes {
		if c.Effects.Has(all.Worst()) {
			names = append(names, c.Kind+" "+c.Name)
		}
	}
	return opening + " " + phrase.List(names, 1)
}

// counts says how many objects an install, upgrade or rollback adds, changes and removes.
func counts(step plan.Step, changes []report.Change) string {
	if action := step.Decision.Action; action == report.Recover || action == report.Uninstall {
		return ""
	}
	numbers := map[report.ChangeType]int{}
	for _, c := range changes {
		numbers[c.Change]++
	}
	var parts []string
	for _, kind := range []struct {
		change report.ChangeType
		verb   string
	}{{report.Add, "added"}, {report.Modify, "changed"}, {report.Remove, "removed"}} {
		if n := numbers[kind.change]; n > 0 && len(parts) == 0 {
			parts = append(parts, phrase.Count(n, "object")+" "+kind.verb)
		} else if n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, kind.verb))
		}
	}
	switch {
	case len(step.Departures) == 0 || len(parts) > 0:
		return strings.Join(parts, ", ")
	case len(step.Facts.Spared) > 0:
		return phrase.Count(len(step.Departures), "object") + " left in the cluster"
	}
	return phrase.Count(len(step.Departures), "object") + " handed over"
}

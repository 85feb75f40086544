package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/helmright/helmright/pkg/internal/ui/diff"
	"github.com/helmright/helmright/pkg/report"
)

// effectPhrases begin the sentence that names the worst effect.
var effectPhrases = map[report.Effects]string{
	report.DestroysData: "destroys data in", report.Foreign: "does not own", report.Immutable: "cannot change",
	report.Replaces: "replaces", report.Adopts: "adopts", report.Moves: "takes over", report.Restarts: "restarts",
}

// reason is the report's WHY: the worst effect, the cause of the action, and the counts.
func (s Step) reason() string {
	reasons := slices.DeleteFunc([]string{s.cause, s.counts()}, func(text string) bool { return text == "" })
	if len(s.Drift) > 0 {
		reasons = append(reasons, count(len(s.Drift), "object")+" drifted")
	}
	if s.Provisional {
		reasons = append(reasons, "not yet validated")
	}
	reason := strings.Join(reasons, ", ")
	if worst := s.worstEffect(); worst != "" {
		return strings.TrimSuffix(worst+"; "+reason, "; ")
	}
	return reason
}

func (s Step) worstEffect() string {
	var all report.Effects
	for _, c := range s.Changes {
		all |= c.Effects
	}
	phrase := effectPhrases[all.Worst()]
	if phrase == "" {
		return ""
	}
	worst := slices.DeleteFunc(slices.Clone(s.Changes), func(c diff.Change) bool { return !c.Effects.Has(all.Worst()) })
	if phrase += " " + worst[0].Kind + " " + worst[0].Name; len(worst) > 1 {
		phrase += fmt.Sprintf(" and %d more", len(worst)-1)
	}
	return phrase
}

// counts says how many objects an install, upgrade or rollback adds, changes and removes.
func (s Step) counts() string {
	if action := s.Decision.Action; action == report.Recover || action == report.Uninstall {
		return ""
	}
	numbers := map[report.ChangeType]int{}
	for _, c := range s.Changes {
		numbers[c.Change.Change]++
	}
	var parts []string
	for _, kind := range []struct {
		change report.ChangeType
		verb   string
	}{{report.Add, "added"}, {report.Modify, "changed"}, {report.Remove, "removed"}} {
		if n := numbers[kind.change]; n > 0 && len(parts) == 0 {
			parts = append(parts, count(n, "object")+" "+kind.verb)
		} else if n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, kind.verb))
		}
	}
	if len(s.Moves.Out) > 0 && len(parts) == 0 {
		return count(len(s.Moves.Out), "object") + " handed over"
	}
	return strings.Join(parts, ", ")
}

package wait

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// holdup is a target that is not ready, and the verdict on it.
type holdup struct {
	Target
	verdict
}

func (h holdup) String() string {
	if h.cause.class == unknown || strings.Contains(h.reason, h.cause.String()) {
		return h.Target.String() + " " + h.reason
	}
	// A pod's own verdict ends with the one word that its cause begins with.
	return fmt.Sprintf("%s %s (%s)", h.Target, strings.TrimSuffix(h.reason, " ("+h.cause.reason+")"), h.cause)
}

// holdupsOf lists each target that is pending or has failed once: those that failed first, and then by how likely their cause is the root.
func holdupsOf(goals []Goal, verdicts []verdict) []holdup {
	var holdups []holdup
	for i, v := range verdicts {
		if v.state == pending || v.state == failed {
			holdups = append(holdups, holdup{goals[i].Target, v})
		}
	}
	slices.SortStableFunc(holdups, func(a, b holdup) int {
		return cmp.Or(cmp.Compare(b.state, a.state), cmp.Compare(b.cause.class, a.cause.class))
	})
	seen := map[Target]bool{}
	return slices.DeleteFunc(holdups, func(h holdup) bool {
		again := seen[h.Target]
		seen[h.Target] = true
		return again
	})
}

// grouped puts the holdups that have the same kind of cause together, and keeps their order otherwise.
func grouped(holdups []holdup) [][]holdup {
	var groups [][]holdup
	for _, h := range holdups {
		at := slices.IndexFunc(groups, func(group []holdup) bool {
			first := group[0]
			return first.label() == h.label() || h.cause.class > warned && first.cause.class == h.cause.class
		})
		if at < 0 {
			at, groups = len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], h)
	}
	return groups
}

// label is what a group of holdups has in common.
func (h holdup) label() string {
	if h.cause.class == unknown {
		return h.reason
	}
	return h.cause.reason
}

// describeAll names every one of the holdups, grouped by cause.
func describeAll(holdups []holdup) string {
	var parts []string
	for _, group := range grouped(holdups) {
		parts = append(parts, fmt.Sprintf("%s (%s)", strings.Join(namesOf(group), ", "), group[0].label()))
	}
	return strings.Join(parts, "; ")
}

func namesOf(holdups []holdup) []string {
	names := make([]string, len(holdups))
	for i, h := range holdups {
		names[i] = h.Target.String()
	}
	return names
}

func andOthers(others []holdup) string {
	if len(others) == 0 {
		return ""
	}
	return " (also waiting for " + shortList(namesOf(others), 2) + ")"
}

func shortList(items []string, named int) string {
	if len(items) > named {
		items = append(items[:named:named], fmt.Sprintf("%d more", len(items)-named))
	}
	return strings.Join(items, ", ")
}

func withoutEmpty(texts []string) []string {
	return slices.DeleteFunc(texts, func(text string) bool { return text == "" })
}

// Error is a wait that did not end well. Its text is one line: the root cause, what ended the wait, all else that is not ready, and advice.
type Error struct {
	// Err is the context's cause if the wait was cut short, the server's error if it refused, and nil if an object failed.
	Err error
	// holdups is never empty.
	holdups []holdup
}

func (e *Error) Error() string {
	root := e.holdups[0]
	parts := []string{explained(root.String(), root.limit)}
	if e.Err != nil {
		parts[0] += ": " + e.Err.Error()
	}
	if len(e.holdups) > 1 {
		parts = append(parts, "also waiting for "+describeAll(e.holdups[1:]))
	}
	for _, h := range e.holdups {
		if h.advice != "" && h.Target != root.Target {
			h.advice = h.Target.String() + ": " + h.advice
		}
		parts = append(parts, h.advice)
	}
	return strings.Join(withoutEmpty(parts), "; ")
}

func (e *Error) Unwrap() error { return e.Err }

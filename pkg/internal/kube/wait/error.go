package wait

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/helmright/helmright/pkg/internal/phrase"
)

// unreadyTarget is a target that is not ready, and the verdict on it.
type unreadyTarget struct {
	Target
	verdict
}

func (h unreadyTarget) String() string {
	if h.cause.class == unknown || strings.Contains(h.reason, h.cause.String()) {
		return h.Target.String() + " " + h.reason
	}
	// A pod's verdict ends with the cause's reason, which would be printed twice.
	return fmt.Sprintf("%s %s (%s)", h.Target, strings.TrimSuffix(h.reason, " ("+h.cause.reason+")"), h.cause)
}

// unreadyTargets lists each target that is pending or has failed once:
// those that failed first, and then by how likely their cause is the root.
func unreadyTargets(goals []Goal, verdicts []verdict) []unreadyTarget {
	var unready []unreadyTarget
	for i, v := range verdicts {
		if v.state == pending && !v.tolerated || v.state == failed {
			unready = append(unready, unreadyTarget{goals[i].Target, v})
		}
	}
	slices.SortStableFunc(unready, func(a, b unreadyTarget) int {
		return cmp.Or(cmp.Compare(b.state, a.state), cmp.Compare(b.cause.class, a.cause.class))
	})
	seen := map[Target]bool{}
	return slices.DeleteFunc(unready, func(h unreadyTarget) bool {
		again := seen[h.Target]
		seen[h.Target] = true
		return again
	})
}

// grouped puts the targets that have the same kind of cause together, and keeps their order otherwise.
func grouped(unready []unreadyTarget) [][]unreadyTarget {
	var groups [][]unreadyTarget
	for _, h := range unready {
		at := slices.IndexFunc(groups, func(group []unreadyTarget) bool {
			first := group[0]
			return first.label() == h.label() || h.cause.class > warned && first.cause.class == h.cause.class
		})
		if at < 0 {
			at = len(groups)
			groups = append(groups, nil)
		}
		groups[at] = append(groups[at], h)
	}
	return groups
}

// label is what a group of targets has in common.
func (h unreadyTarget) label() string {
	if h.cause.class == unknown {
		return h.reason
	}
	return h.cause.reason
}

// describeAll names every one of the targets, grouped by cause.
func describeAll(unready []unreadyTarget) string {
	var parts []string
	for _, group := range grouped(unready) {
		parts = append(parts, fmt.Sprintf("%s (%s)", strings.Join(namesOf(group), ", "), group[0].label()))
	}
	return strings.Join(parts, "; ")
}

func namesOf(unready []unreadyTarget) []string {
	names := make([]string, len(unready))
	for i, h := range unready {
		names[i] = h.Target.String()
	}
	return names
}

func andOthers(others []unreadyTarget) string {
	if len(others) == 0 {
		return ""
	}
	return " (also waiting for " + phrase.List(namesOf(others), 2) + ")"
}

func withoutEmpty(texts []string) []string {
	return slices.DeleteFunc(texts, func(text string) bool { return text == "" })
}

// Error is a wait that did not end well. Its text is one line: the root cause, what ended the wait, all else that is not ready, and advice.
type Error struct {
	// Err is the context's cause if the wait was cut short, the server's error if it refused, and nil if an object failed.
	Err error
	// unready is never empty.
	unready []unreadyTarget
}

func (e *Error) Error() string {
	root := e.unready[0]
	parts := []string{joinReasons(root.String(), root.limit)}
	if e.Err != nil {
		parts[0] += ": " + e.Err.Error()
	}
	if len(e.unready) > 1 {
		parts = append(parts, "also waiting for "+describeAll(e.unready[1:]))
	}
	for _, h := range e.unready {
		if h.advice != "" && h.Target != root.Target {
			h.advice = h.Target.String() + ": " + h.advice
		}
		parts = append(parts, h.advice)
	}
	return strings.Join(withoutEmpty(parts), "; ")
}

func (e *Error) Unwrap() error { return e.Err }

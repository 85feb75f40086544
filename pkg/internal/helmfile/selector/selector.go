// Package selector picks releases by their labels, and reads the names in `needs`.
// It does no I/O.
package selector

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/helmright/helmright/pkg/internal/spec"
)

// Selector matches labels that meet every term of any one of its groups. An empty one matches all.
type Selector [][]Term

// Term is key=value, or with Not key!=value.
type Term struct {
	Key, Value string
	Not        bool
}

func (t Term) String() string {
	if t.Not {
		return t.Key + "!=" + t.Value
	}
	return t.Key + "=" + t.Value
}

var termSyntax = regexp.MustCompile(`^([\w./+-]+)(!?=)([\w./+-]+)$`)

// Parse reads one group from each string. Commas separate the terms of a group.
func Parse(groups []string) (Selector, error) {
	selector := make(Selector, len(groups))
	for i, group := range groups {
		for text := range strings.SplitSeq(group, ",") {
			match := termSyntax.FindStringSubmatch(text)
			if match == nil {
				return nil, fmt.Errorf("the selector %q is not key=value or key!=value; use letters, digits and . _ - / +, without spaces", text)
			}
			selector[i] = append(selector[i], Term{Key: match[1], Value: match[3], Not: match[2] == "!="})
		}
	}
	return selector, nil
}

// Matches tells whether labels are selected. A label that is absent differs from every value.
func (s Selector) Matches(labels map[string]string) bool {
	return len(s) == 0 || slices.ContainsFunc(s, func(group []Term) bool {
		return !slices.ContainsFunc(group, func(term Term) bool { return (labels[term.Key] == term.Value) == term.Not })
	})
}

// Unmatched gives the groups that match none of the releases, as they were written.
func (s Selector) Unmatched(releases []*spec.Release) (groups []string) {
	for _, group := range s {
		if slices.ContainsFunc(releases, func(release *spec.Release) bool { return Selector{group}.Matches(release.Labels) }) {
			continue
		}
		terms := make([]string, len(group))
		for i, term := range group {
			terms[i] = term.String()
		}
		groups = append(groups, strings.Join(terms, ","))
	}
	return groups
}

// Doubts describes what looks misspelt: a group that matches none of the releases and,
// if the selected ones are to be removed, a != that spares none.
func (s Selector) Doubts(releases []*spec.Release, removes bool) []string {
	var doubts []string
	for _, group := range s.Unmatched(releases) {
		doubts = append(doubts, fmt.Sprintf("the selector %s matches no release", group))
	}
	for _, term := range slices.Concat(s...) {
		spares := func(release *spec.Release) bool { return release.Labels[term.Key] == term.Value }
		if removes && term.Not && !slices.ContainsFunc(releases, spares) {
			doubts = append(doubts, fmt.Sprintf("the selector %s excludes no release", term))
		}
	}
	return doubts
}

// Uses tells whether any term is about the label.
func (s Selector) Uses(label string) bool {
	return slices.ContainsFunc(slices.Concat(s...), func(term Term) bool { return term.Key == label })
}

// Excludes tells whether s and other plainly have no release in common,
// because each group of one wants a label to have another value than each group of the other does.
func (s Selector) Excludes(other Selector) bool {
	for _, ours := range s {
		for _, theirs := range other {
			if !contradict(ours, theirs) {
				return false
			}
		}
	}
	return len(s) > 0 && len(other) > 0
}

func contradict(ours, theirs []Term) bool {
	return slices.ContainsFunc(ours, func(a Term) bool {
		return slices.ContainsFunc(theirs, func(b Term) bool {
			return !a.Not && !b.Not && a.Key == b.Key && a.Value != b.Value
		})
	})
}

// Need reads [context/][namespace/]name from the right, so that a context may hold slashes.
// What is left out is taken from the release that has the need.
func Need(text string, from spec.ID) spec.ID {
	segments := strings.Split(text, "/")
	last := len(segments) - 1
	from.Name = segments[last]
	if last >= 1 {
		from.Namespace = segments[last-1]
	}
	if last >= 2 {
		from.Context = strings.Join(segments[:last-1], "/")
	}
	return from
}

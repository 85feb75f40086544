package drift

import (
	"fmt"
	"slices"
)

// list compares a list of objects item by item, in any order, and lets others add to it.
// A list of scalars, such as a container's arguments, is one value.
func (w walker) list(at place, wanted, live []any) (any, bool) {
	if len(wanted) == 0 {
		return wanted, false
	}
	if _, ofObjects := wanted[0].(map[string]any); !ofObjects && !at.shape.merged {
		return w.sequence(at, wanted, live)
	}
	m := matcher{walker: w, at: at, wanted: wanted, live: live, key: mergeKey(at.shape, wanted)}
	result := make([]any, 0, len(wanted))
	drifted := false
	for _, item := range m.match() {
		if item.value != nil {
			result = append(result, item.value)
		}
		drifted = drifted || item.drifted
	}
	return result, drifted
}

func (w walker) sequence(at place, wanted, live []any) (any, bool) {
	if len(wanted) != len(live) {
		if live == nil {
			return w.drifted(wanted, nil), true
		}
		return w.drifted(wanted, live), true
	}
	result := make([]any, len(wanted))
	drifted := false
	for i, item := range wanted {
		var differs bool
		result[i], differs = w.value(at.item(i, item), item, live[i])
		drifted = drifted || differs
	}
	return result, drifted
}

// mergeKey returns the field that tells the items apart, or "".
func mergeKey(list shape, items []any) string {
	if list.mergeKey != "" {
		return list.mergeKey
	}
	if slices.ContainsFunc(items, func(item any) bool { return fieldOf(item, "name") == nil }) {
		return ""
	}
	return "name"
}

func fieldOf(item any, key string) any {
	entries, _ := item.(map[string]any)
	return entries[key]
}

// matcher pairs the wanted items of a list with the live ones.
type matcher struct {
	walker
	at           place
	wanted, live []any
	key          string

	outcomes []*outcome
	taken    []bool
	// compared keeps nested lists from being compared again at each level.
	compared map[[2]int]outcome
}

type outcome struct {
	value   any
	drifted bool
}

// match pairs the most certain matches first. A key need not be unique: one port may serve both TCP and UDP.
func (m *matcher) match() []*outcome {
	m.outcomes = make([]*outcome, len(m.wanted))
	m.taken = make([]bool, len(m.live))
	m.compared = map[[2]int]outcome{}
	byKey := map[string][]int{}
	for j, item := range m.live {
		byKey[m.keyOf(item)] = append(byKey[m.keyOf(item)], j)
	}
	sameKey := func(i int) []int { return byKey[m.keyOf(m.wanted[i])] }
	samePlace := func(i int) []int {
		if i < len(m.live) && m.keyOf(m.wanted[i]) == m.keyOf(m.live[i]) {
			return []int{i}
		}
		return nil
	}
	// With no item added or removed, one whose key was edited is still in its place.
	edited := func(i int) []int {
		if len(m.live) == len(m.wanted) {
			return []int{i}
		}
		return nil
	}
	m.pair(samePlace, false)
	m.pair(sameKey, false)
	m.pair(samePlace, true)
	m.pair(sameKey, true)
	m.pair(edited, true)
	for i, item := range m.wanted {
		if m.outcomes[i] == nil {
			m.outcomes[i] = m.missing(i, item)
		}
	}
	return m.outcomes
}

func (m *matcher) keyOf(item any) string {
	if m.key == "" {
		return ""
	}
	return fmt.Sprint(fieldOf(item, m.key))
}

// pair gives each wanted item that has none yet the first of its candidates that is free.
func (m *matcher) pair(candidates func(i int) []int, mayDrift bool) {
	for i := range m.wanted {
		if m.outcomes[i] != nil {
			continue
		}
		for _, j := range candidates(i) {
			if m.taken[j] {
				continue
			}
			if got := m.compare(i, j); mayDrift || !got.drifted {
				m.outcomes[i] = &got
				m.taken[j] = true
				break
			}
		}
	}
}

func (m *matcher) compare(i, j int) outcome {
	got, known := m.compared[[2]int{i, j}]
	if !known {
		got.value, got.drifted = m.value(m.at.item(i, m.wanted[i]), m.wanted[i], m.live[j])
		if i == j {
			m.compared[[2]int{i, j}] = got
		}
	}
	return got
}

// missing is the outcome for an item that is not live. A repair brings it back whole, ignored fields included.
func (m *matcher) missing(i int, item any) *outcome {
	if at := m.at.item(i, item); at.isIgnored() || item == nil {
		value, _ := m.value(at, item, nil)
		return &outcome{value: value}
	}
	return &outcome{value: m.drifted(item, nil), drifted: true}
}

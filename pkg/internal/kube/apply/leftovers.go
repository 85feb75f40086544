package apply

import (
	"slices"

	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/managed"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
)

// withoutLeftovers returns the live object without what only failed revisions have put there.
// From that, a recovery is an ordinary upgrade from the good revision.
func (m Merge) withoutLeftovers(root layout) map[string]any {
	if len(m.Tried) == 0 {
		return m.Live
	}
	at := leftovers{layout: root, others: managed.Others(m.Live, kube.FieldManager), known: []any{m.Good, m.Wanted}}
	for _, tried := range m.Tried {
		at.tried = append(at.tried, tried)
	}
	return at.mapping(m.Live)
}

// leftovers is one place in a live object.
type leftovers struct {
	layout layout
	others managed.Place
	// tried holds the values that failed revisions have here, and known those of the good and the wanted one.
	tried, known []any
	// inAddition is set within a value that a failed revision added. The server's defaults in it go too.
	inAddition bool
}

// clean returns what stays of a live value.
func (at leftovers) clean(live any) (rest any, stays bool) {
	if len(at.tried) == 0 {
		return live, !at.inAddition || at.others.Held
	}
	// Removing a field that the server refused or never saw would remove the server's own value, which may be immutable.
	added := len(at.known) == 0 && slices.ContainsFunc(at.tried, func(tried any) bool { return wasWritten(tried, live) })
	at.inAddition = at.inAddition || added
	switch live := live.(type) {
	case map[string]any:
		fields := at.mapping(live)
		return fields, !at.inAddition || len(fields) > 0
	case []any:
		if at.layout.merged {
			items := at.list(live)
			return items, len(items) > 0 || len(live) == 0
		}
	}
	return live, !added && (!at.inAddition || at.others.Held)
}

func (at leftovers) mapping(live map[string]any) map[string]any {
	kept := make(map[string]any, len(live))
	for name, value := range live {
		field := func(parent any) any { return asMap(parent)[name] }
		inner := leftovers{
			layout: at.layout.field(name, value), others: at.others.Field(name),
			tried: pick(at.tried, field), known: pick(at.known, field), inAddition: at.inAddition,
		}
		if rest, stays := inner.clean(value); stays {
			kept[name] = rest
		}
	}
	return kept
}

func (at leftovers) list(live []any) []any {
	index := func(list any) any { return at.layout.index(list) }
	tried, known := pick(at.tried, index), pick(at.known, index)
	kept := []any{}
	for i, identity := range at.layout.identities(live) {
		item := func(index any) any { return asMap(index)[identity] }
		inner := leftovers{layout: at.layout.item(), others: at.others.Item(live[i]), tried: pick(tried, item), known: pick(known, item)}
		switch {
		case len(inner.tried) == 0:
			kept = append(kept, live[i])
		case len(inner.known) > 0:
			rest, _ := inner.clean(live[i])
			kept = append(kept, rest)
		// An item goes whole, unless it is somebody else's and merely has the same key.
		case inner.others.Held && !slices.ContainsFunc(inner.tried, func(tried any) bool { return contains(live[i], tried) }):
			kept = append(kept, live[i])
		}
	}
	return kept
}

// pick gives a part of each value that has it.
func pick(values []any, part func(any) any) []any {
	var parts []any
	for _, value := range values {
		if found := part(value); found != nil {
			parts = append(parts, found)
		}
	}
	return parts
}

// wasWritten reports whether any of what a revision tried to write is in the live value.
func wasWritten(tried, live any) bool {
	switch tried := tried.(type) {
	case map[string]any:
		for name, value := range tried {
			if wasWritten(value, asMap(live)[name]) {
				return true
			}
		}
		return len(tried) == 0 && asMap(live) != nil && len(asMap(live)) == 0
	case []any:
		items, isList := live.([]any)
		return isList && len(tried)+len(items) == 0 || slices.ContainsFunc(tried, func(item any) bool {
			return slices.ContainsFunc(items, func(liveItem any) bool { return wasWritten(item, liveItem) })
		})
	}
	return tried != nil && live != nil && manifest.SameScalar(tried, live)
}

// contains reports whether each field that a revision tried to write is in the live value.
func contains(live, tried any) bool {
	for name, value := range asMap(tried) {
		if value != nil && !wasWritten(value, asMap(live)[name]) {
			return false
		}
	}
	return true
}

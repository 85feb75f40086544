// Package unused finds the values of a release that its chart cannot read, by reading the templates without running them.
// Wherever it cannot follow a template, it counts the values as read, because a false alarm costs more than a miss.
// It touches no file and no cluster.
package unused

import (
	"maps"
	"slices"
	"strings"

	"github.com/helmright/helmright/pkg/internal/source/charts"
)

// Path holds the keys that lead to a value.
type Path []string

// String is dotted. A dot within a key follows a backslash, as in --set.
func (p Path) String() string {
	keys := make([]string, len(p))
	for i, key := range p {
		keys[i] = strings.ReplaceAll(key, ".", `\.`)
	}
	return strings.Join(keys, ".")
}

// IsIn reports whether the values have the path's last key, even if it is null.
func (p Path) IsIn(values map[string]any) (found bool) {
	for _, key := range p {
		if _, found = values[key]; !found {
			return false
		}
		values, _ = values[key].(map[string]any)
	}
	return found
}

func (p Path) with(key string) Path { return append(slices.Clip(p), key) }

// Find lists the values that no branch of any template reads. Of a map that is not read at all, it lists only the map.
// What otherTemplates mention as .Values counts as read too.
func Find(source *charts.Chart, values map[string]any, otherTemplates ...string) ([]Path, error) {
	parsed, err := source.Parsed()
	if err != nil {
		return nil, err
	}
	read, err := readsOf(parsed, values)
	if err != nil {
		return nil, err
	}
	for _, text := range otherTemplates {
		read.markMentioned(text)
	}
	return read.unread(nil, values), nil
}

// place is a node in the tree of the paths that templates access. It is created by the first access.
type place struct {
	fields map[string]*place
	// whole is set if all below it may be read.
	whole bool
	// isContext marks the dot that a chart's templates start with.
	isContext bool
}

func (p *place) field(name string) *place {
	if p.fields[name] == nil {
		if p.fields == nil {
			p.fields = map[string]*place{}
		}
		p.fields[name] = &place{}
	}
	return p.fields[name]
}

func (p *place) at(path []string) *place {
	for _, key := range path {
		p = p.field(key)
	}
	return p
}

// markAllRead notes that anything in the place may be read.
func (p *place) markAllRead() {
	p.whole = true
	if p.isContext {
		p.field("Values").whole = true
	}
}

func (p *place) unread(prefix Path, values map[string]any) []Path {
	if p.whole {
		return nil
	}
	var paths []Path
	for _, key := range slices.Sorted(maps.Keys(values)) {
		reached := p.fields[key]
		table, isTable := values[key].(map[string]any)
		switch {
		case values[key] == nil || isTable && len(table) == 0: // it sets nothing
		case reached == nil:
			paths = append(paths, prefix.with(key))
		case len(reached.fields) > 0: // otherwise the map is only tested, and any key makes it true
			paths = append(paths, reached.unread(prefix.with(key), table)...)
		}
	}
	return paths
}

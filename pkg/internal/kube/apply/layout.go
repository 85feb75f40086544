package apply

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/strategicpatch"
)

// layout is what a built-in kind's Go type says about merging one of its values. The zero layout says nothing,
// so that mappings are merged by key and lists are replaced whole.
type layout struct {
	// types describes a mapping, or the items of a list.
	types strategicpatch.LookupPatchMeta
	// merged is set for a list that several writers share. key tells its items apart, unless they are scalars.
	merged bool
	key    string
}

func (l layout) field(name string, value any) layout {
	if l.types == nil {
		return layout{}
	}
	lookUp := l.types.LookupPatchMetadataForStruct
	switch value.(type) {
	case []any:
		lookUp = l.types.LookupPatchMetadataForSlice
	case map[string]any:
	default:
		return layout{}
	}
	types, strategy, err := lookUp(name)
	if err != nil {
		return layout{}
	}
	return layout{types, slices.Contains(strategy.GetPatchStrategies(), "merge"), strategy.GetPatchMergeKey()}
}

func (l layout) item() layout { return layout{types: l.types} }

// identities gives each item of a merged list a text that no other item has. The key alone
// does not: a port may be there for two protocols, and a variable may be set twice.
func (l layout) identities(items []any) []string {
	identities := make([]string, len(items))
	seen := map[string]int{}
	for i, item := range items {
		identity := fmt.Sprint(item)
		if fields := asMap(item); l.key != "" {
			identity = fmt.Sprint(fields[l.key])
			if protocol, _ := fields["protocol"].(string); protocol != "" && protocol != "TCP" {
				identity += "/" + protocol
			}
		}
		seen[identity]++
		identities[i] = fmt.Sprint(identity, "#", seen[identity])
	}
	return identities
}

// index gives the items of a merged list by their identities.
func (l layout) index(list any) map[string]any {
	items, _ := list.([]any)
	index := make(map[string]any, len(items))
	for i, identity := range l.identities(items) {
		index[identity] = items[i]
	}
	return index
}

// eachKeyedList visits the lists in a value whose items have a key.
func (l layout) eachKeyedList(value any, visit func(list layout, items []any)) {
	switch value := value.(type) {
	case map[string]any:
		for name, field := range value {
			l.field(name, field).eachKeyedList(field, visit)
		}
	case []any:
		if l.merged && l.key != "" {
			visit(l, value)
			for _, item := range value {
				l.item().eachKeyedList(item, visit)
			}
		}
	}
}

// repeatsAKey reports whether a strategic patch would take two items of a list for one.
func (l layout) repeatsAKey(body map[string]any) (repeats bool) {
	l.eachKeyedList(body, func(list layout, items []any) {
		keys := map[string]bool{}
		for _, item := range items {
			keys[fmt.Sprint(asMap(item)[list.key])] = true
		}
		repeats = repeats || len(keys) < len(items)
	})
	return repeats
}

// makeKeysUnique puts each item's identity in the place of its key, and notes in keys what that was.
func (l layout) makeKeysUnique(body, keys map[string]any) {
	l.eachKeyedList(body, func(list layout, items []any) {
		for i, identity := range list.identities(items) {
			if fields := asMap(items[i]); fields[list.key] != nil {
				identity = list.key + "=" + identity
				keys[identity], fields[list.key] = fields[list.key], identity
			}
		}
	})
}

// restoreKeys undoes makeKeysUnique.
func (l layout) restoreKeys(body, keys map[string]any) {
	l.eachKeyedList(body, func(list layout, items []any) {
		for _, item := range items {
			if identity, ok := asMap(item)[list.key].(string); ok {
				asMap(item)[list.key] = keys[identity]
			}
		}
	})
}

// within returns the parts of a value that live has too. A strategic patch that removes something
// from a list item which is not live would add that item, instructions and all.
func (l layout) within(value, live any) any {
	switch value := value.(type) {
	case map[string]any:
		kept := map[string]any{}
		for name, field := range value {
			if liveField, found := asMap(live)[name]; found {
				kept[name] = l.field(name, field).within(field, liveField)
			}
		}
		return kept
	case []any:
		if !l.merged {
			return value
		}
		kept, liveItems := []any{}, l.index(live)
		for i, identity := range l.identities(value) {
			if liveItem, found := liveItems[identity]; found {
				kept = append(kept, l.item().within(value[i], liveItem))
			}
		}
		return kept
	}
	return value
}

func asMap(value any) map[string]any {
	fields, _ := value.(map[string]any)
	return fields
}

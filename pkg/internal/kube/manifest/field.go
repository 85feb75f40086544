package manifest

import (
	"slices"
	"strings"
)

// Sets reports whether the object has content at a path as the API server words it, such as spec.ports[0].name.
// An index stands for any item, since a merge may order a list differently.
func (o Object) Sets(path string) bool { return sets(o.Body, path) }

func sets(value any, path string) bool {
	if path == "" {
		return !IsBlank(value)
	}
	switch value := value.(type) {
	case []any:
		_, rest, indexed := strings.Cut(path, "]")
		return indexed && path[0] == '[' && slices.ContainsFunc(value, func(item any) bool { return sets(item, rest) })
	case map[string]any:
		// A key may hold dots, so the path cannot be split at them.
		for key, inner := range value {
			rest, matches := strings.CutPrefix(strings.TrimPrefix(path, "."), key)
			if matches && (rest == "" || rest[0] == '.' || rest[0] == '[') && sets(inner, rest) {
				return true
			}
		}
	}
	return false
}

// IsBlank reports whether a decoded value holds nothing: it is null, an empty text or list, or a mapping of such values.
func IsBlank(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		for _, inner := range value {
			if !IsBlank(inner) {
				return false
			}
		}
		return true
	case []any:
		return len(value) == 0
	}
	return value == nil || value == ""
}

package values

import (
	"maps"
	"slices"
)

// Rule is a way to lay one table over another. Under all of them maps merge key by key.
type Rule int

const (
	// Replace holds between the files of one list: arrays replace, and null overwrites.
	Replace Rule = iota
	// Sparse holds between layers: null does not overwrite, and an array with a null in it merges by index.
	Sparse
	// ByIndex holds for --state-values-set: as Sparse, but every array merges by index.
	ByIndex
)

// Merge returns upper laid over lower. It changes neither, and the result shares parts with both.
func (r Rule) Merge(lower, upper map[string]any) map[string]any {
	result := make(map[string]any, len(lower)+len(upper))
	maps.Copy(result, lower)
	for key, value := range upper {
		result[key] = r.mergeValue(result[key], value)
	}
	return result
}

func (r Rule) mergeValue(lower, upper any) any {
	switch top := upper.(type) {
	case nil:
		if r != Replace {
			return lower
		}
	case map[string]any:
		if bottom, ok := lower.(map[string]any); ok {
			return r.Merge(bottom, top)
		}
	case []any:
		if bottom, ok := lower.([]any); ok && (r == ByIndex || r == Sparse && slices.Contains(top, nil)) {
			list := make([]any, max(len(bottom), len(top)))
			copy(list, bottom)
			for i, item := range top {
				list[i] = r.mergeValue(list[i], item)
			}
			return list
		}
	}
	return upper
}

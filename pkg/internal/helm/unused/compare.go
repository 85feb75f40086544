package unused

import "slices"

// ReadsAnyOf reports whether a chart reads anything at or below a path of the values. unread is what Find gave for that chart.
func ReadsAnyOf(values map[string]any, path Path, unread []Path) bool {
	if slices.ContainsFunc(unread, func(prefix Path) bool { return slices.Equal(prefix, path[:min(len(prefix), len(path))]) }) {
		return false
	}
	var value any = values
	for _, key := range path {
		table, _ := value.(map[string]any)
		value = table[key]
	}
	table, isTable := value.(map[string]any)
	if !isTable {
		return value != nil
	}
	for key := range table {
		if ReadsAnyOf(values, path.with(key), unread) {
			return true
		}
	}
	return false
}

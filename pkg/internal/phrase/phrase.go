// Package phrase words lists and counts the same way in every message.
package phrase

import (
	"fmt"
	"strings"
)

// List joins names with commas. If there are more than shown, it counts the rest: "a, b and 3 more".
// shown must be at least 1.
func List(names []string, shown int) string {
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}

// Count gives "1 file" or "2 files". The noun must form its plural with an s.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

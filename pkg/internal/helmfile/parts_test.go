package helmfile

import (
	"slices"
	"strings"
	"testing"

	"github.com/helmright/helmright/pkg/internal/helmfile/textfile"
)

// FuzzSplitParts holds the splitter to losing no line, cutting only at "---", and knowing each part's place.
func FuzzSplitParts(f *testing.F) {
	for _, seed := range []string{"", "---", "a\n---\nb", "---\n---\n\n---\na\n", "a\n--- # b\n ---\n----\n", "a: |\n  ---\n---"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, body string) {
		lines := slices.Collect(strings.Lines(body))
		covered := make([]bool, len(lines))
		for _, part := range splitParts(&textfile.Text{Body: body}) {
			for i, line := range slices.Collect(strings.Lines(part.Body)) {
				if at := part.Offset + i; lines[at] != line || covered[at] || strings.TrimSuffix(line, "\n") == "---" {
					t.Fatalf("line %d of a part at %d is %q", i, part.Offset, line)
				}
				covered[part.Offset+i] = true
			}
			if got := strings.Count(onlyKeys(part, "bases", "environments", "values").Body, "\n"); got < strings.Count(part.Body, "\n") {
				t.Fatalf("valuesOnly moved the lines of %q", part.Body)
			}
		}
		for i, line := range lines {
			if !covered[i] && strings.TrimSpace(line) != "" && strings.TrimSuffix(line, "\n") != "---" {
				t.Fatalf("line %d, %q, is in no part", i, line)
			}
		}
	})
}

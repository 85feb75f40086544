package values

import (
	"testing"

	"github.com/helmright/helmright/pkg/internal/helmfile/textfile"
)

func FuzzParseStateSet(f *testing.F) {
	for _, seed := range []string{"a.b=1,c=true", `a\.b[2][0]=x`, `a="1,2",b=`, "a[99999999999]=1", "=,"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, argument string) {
		table, err := ParseStateSet(argument, true)
		if err != nil {
			return
		}
		MapLeaves(table, func(leaf any) any {
			if _, isText := leaf.(string); !isText && leaf != nil {
				t.Errorf("%q sets %#v, which is no text", argument, leaf)
			}
			return nil
		})
	})
}

// Whatever is read as values can be written again.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{"a: &x {b: 1}\nc: {<<: *x}", "a: 1\n---\na: [yes]", "a: &x [*x]", "? [a]\n: b", "a: !!int x"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, body string) {
		documents, err := Parse(&textfile.Text{Name: "f", Body: body})
		if err != nil || len(documents) == 0 {
			return
		}
		_, _ = MergeDocuments(documents)
		if table, err := documents[0].Table(LastDuplicateWins); err == nil {
			if _, err := Marshal(table); err != nil {
				t.Errorf("%q: %v", body, err)
			}
		}
	})
}

package patch

import "testing"

func TestItemsOfAListMayShareAnAnchor(t *testing.T) {
	const list = `apiVersion: v1
kind: List
items:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: first}, data: &shared {a: b}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: second}, data: *shared}
`
	joined, err := JoinForPostRenderer([]File{{Name: "list.yaml", Text: list}})
	if err != nil {
		t.Fatal(err)
	}
	// A post-renderer may also print such a List itself.
	for _, printed := range []string{joined, list} {
		files, err := SplitPostRendered(printed)
		if err != nil {
			t.Fatal(err)
		}
		count := 0
		for _, text := range files {
			documents, err := parseDocuments(text)
			if err != nil {
				t.Fatalf("%v in:\n%s", err, text)
			}
			for _, document := range documents {
				wantObject(t, document.Field("data").Value.MustString(), "a: b")
				count++
			}
		}
		if count != 2 {
			t.Errorf("%d objects come of:\n%s", count, printed)
		}
	}
}

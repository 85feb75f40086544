package diff

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestCompare(t *testing.T) {
	job := func(event string) string { return "{kind: Job, metadata: {name: j}, event: " + event + "}\n---\n" }
	for _, c := range []struct{ name, before, after, want string }{
		{"layout", "# Source: a\n{kind: A, x: 1.0, z: 'b'}", "# Source: b\nz: b\nx: 1\nkind: A", ""},
		{"type of a value", "{kind: A, x: 1}", "{kind: A, x: '1'}", "change A"},
		{"new version of the API", "{apiVersion: g/v1, kind: A}", "{apiVersion: g/v2, kind: A}", "change A"},
		{"other group", "{apiVersion: g/v1, kind: A}", "{apiVersion: h/v1, kind: A}", "remove A, add A"},
		{"namesakes reordered", job("a") + job("b"), job("b") + job("a"), ""},
		{"second namesake changed", job("a") + job("b"), job("a") + job("c"), "change Job"},
		{"first namesake removed", job("a") + job("b"), job("b"), "remove Job"},
		{"twin added", job("a"), job("a") + job("a"), "add Job"},
	} {
		var got []string
		for _, change := range Compare(parse(c.before), parse(c.after)) {
			got = append(got, fmt.Sprint(change.Change.Change, " ", change.Kind))
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s: got %v, want %q", c.name, got, c.want)
		}
	}
}

func TestPaths(t *testing.T) {
	got := Paths(
		parse("{kind: A, notes: {a.test/sum: x}, spec: {gone: null, same: 1, items: [{v: 1}, {v: 2}], grown: [1]}}")[0],
		parse("{kind: A, notes: {a.test/sum: z}, spec: {new: 1, same: 1, items: [{v: 1}, {v: 3}], grown: [1, 2]}}")[0])
	if want := []string{`notes["a.test/sum"]`, "spec.gone", "spec.grown", "spec.items[1].v", "spec.new"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

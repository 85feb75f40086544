package values

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"github.com/helmright/helmright/pkg/internal/helmfile/textfile"
	"github.com/helmright/helmright/pkg/internal/spec"
)

func layerOf(t *testing.T, name, body string) Layer {
	t.Helper()
	documents, err := Parse(&textfile.Text{Name: name, Body: body})
	if err != nil {
		t.Fatal(err)
	}
	table, err := documents[0].Table(RefuseDuplicates)
	if err != nil {
		t.Fatal(err)
	}
	return Layer{Table: table, Node: documents[0]}
}

func TestTableReadsAsYAMLv3Does(t *testing.T) {
	for _, body := range []string{
		"{a: yes, b: 0755, c: 1.10, d: 2020-01-02, e: ~, f: '1', g: !!str 1, h: 1_000, i: 0x1f, j: !!binary aGk=, k: [], l: {}}",
		"{x: &x {a: 1, b: {c: 1}}, y: &y {a: 2, d: 2}, first: {<<: [*x, *y]}, own: {b: {e: 1}, <<: *x}, alias: *y}",
	} {
		var want map[string]any
		if err := yaml.Unmarshal([]byte(body), &want); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, layerOf(t, "f", body).Table); diff != "" {
			t.Error(diff)
		}
	}
}

func TestSyntaxErrorsNameTheCause(t *testing.T) {
	for body, want := range map[string][2]string{
		"a: 1\nb:\n  c:\u00a01\n  d: 2": {"f:3:", "no-break space"},
		"a:\n\tb: 1":                    {"f:2:", "not tabs"},
		"```yaml\na: 1\n```":            {"f:1:", "\n    ```yaml"},
		"a: caf\xe9\nb: 1":              {"f:", "save the file as UTF-8"},
	} {
		if _, err := Parse(&textfile.Text{Name: "f", Body: body}); err == nil || !strings.HasPrefix(err.Error(), want[0]) ||
			!strings.Contains(err.Error(), want[1]) {
			t.Errorf("%q: got %v", body, err)
		}
	}
}

func randomTable(random *rand.Rand, depth int) map[string]any {
	table := map[string]any{}
	for range random.IntN(4) {
		choices := []any{nil, random.IntN(3), "text", []any{random.IntN(3), nil}[:random.IntN(3)]}
		if depth > 0 {
			choices = append(choices, randomTable(random, depth-1), randomTable(random, depth-1))
		}
		table[string(rune('a'+random.IntN(3)))] = choices[random.IntN(len(choices))]
	}
	return table
}

func TestMergeChangesNeitherSideAndSettles(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		lower, upper := randomTable(random, 3), randomTable(random, 3)
		before := []map[string]any{Clone(lower), Clone(upper)}
		for _, rule := range []Rule{Replace, Sparse, ByIndex} {
			merged := rule.Merge(lower, upper)
			if !cmp.Equal(before, []map[string]any{lower, upper}) || !cmp.Equal(merged, rule.Merge(merged, upper)) {
				t.Fatalf("rule %d: %v under %v", rule, before[0], before[1])
			}
		}
	}
}

func TestExplainAgreesWithMerge(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 500 {
		stack := Stack{Layers: []Layer{{Table: randomTable(random, 2)}, {Table: randomTable(random, 2)}, {Table: randomTable(random, 2)}}}
		merged, _ := stack.Merge()
		origins, err := stack.Explain()
		if err != nil {
			t.Fatal(err)
		}
		for _, origin := range origins {
			var value any = merged
			for _, key := range SplitPath(origin.Path) {
				table, _ := value.(map[string]any)
				value = table[key]
			}
			if !cmp.Equal(value, origin.Settings[0].Value) {
				t.Fatalf("%s is %v, not %v, in %v", origin.Path, value, origin.Settings[0].Value, stack.Layers)
			}
		}
	}
}

func TestExplainNamesLinesAndSecrets(t *testing.T) {
	secret := layerOf(t, "secret", "db:\n  pin: 1\nlist: [a, b]")
	secret.Secret = true
	origins, err := Stack{
		Layers: []Layer{layerOf(t, "plain", "a.b: ref+x\ndb:\n  host: h\n  pin: 0"), secret},
		Sets:   []Set{{Kind: SetTyped, Argument: "list[1]=c", Source: spec.Position{File: "--set"}}},
	}.Explain()
	want := `[{a\.b [{ref+x plain:1 true}]} {db.host [{h plain:3 false}]} ` +
		`{db.pin [{1 secret:2 true} {0 plain:4 false}]} {list [{[a c] --set true} {[a b] secret:3 true}]}]`
	if got := fmt.Sprint(origins); got != want || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestParseStateSet(t *testing.T) {
	got, err := ParseStateSet(`a.b\.c=007,l[1].x=-3,u=a=b,e=,q="x,y"`, false)
	want := map[string]any{"a": map[string]any{"b.c": "007"}, "l": []any{nil, map[string]any{"x": -3}}, "u": "a=b", "e": "", "q": `"x,y"`}
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Error(diff, err)
	}
	for _, bad := range []string{"a", "a=1,hunter2", "=1", "a[99999999]=1"} {
		if _, err := ParseStateSet(bad, false); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", bad, err)
		}
	}
}

package manifest_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/helmright/helmright/pkg/internal/kube/manifest"
)

const (
	one = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: one}\n"
	two = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: two, namespace: web}\n"
)

var streams = map[string]struct{ stream, want string }{
	"nothing":                {"", ""},
	"empty documents":        {"---\n# only a comment\n---\n\n---\nnull\n---\n{}\n---\n" + one + "---", "ConfigMap one"},
	"separator with comment": {one + "--- # next\n" + two, "ConfigMap one, Deployment web/two"},
	"separator with spaces":  {one + "---  \n" + two, "ConfigMap one, Deployment web/two"},
	"CRLF and a mark":        {"\ufeff" + strings.ReplaceAll("---\n"+one+"---\n"+two, "\n", "\r\n"), "ConfigMap one, Deployment web/two"},
	"separator in a text":    {one + "data:\n  a: |\n    ---\n    b\n", "ConfigMap one"},
	"duplicates":             {one + "---\n" + one, "ConfigMap one, ConfigMap one"},
	"JSON stream":            {`{"kind":"A","metadata":{"name":"a\/b"}} {"kind":"B","metadata":{"name":"b"}}`, "A a/b, B b"},
	"flow YAML":              {"{kind: A, metadata: {name: a}}\n---\n" + one, "A a, ConfigMap one"},
	"nested lists": {
		"kind: List\nitems: [{kind: List, items: [{kind: A, metadata: {name: a}}]}, {kind: B, metadata: {name: b}}]", "A a, B b",
	},
	"typed list":             {"apiVersion: v1\nkind: SecretList\nitems: [{metadata: {name: a}}]", "Secret a"},
	"list without items":     {"kind: List\nitems:\n", ""},
	"kind that ends in List": {"kind: AllowList\nmetadata: {name: a}\nspec: {}", "AllowList a"},
	"annotation is a map":    {"kind: A\nmetadata: {name: 7, annotations: {a: {b: c}}}", "A 7"},
}

func TestParseFindsEveryObject(t *testing.T) {
	for name, c := range streams {
		objects, err := manifest.Parse(c.stream)
		var keys []string
		for _, object := range objects {
			keys = append(keys, object.Key().String())
		}
		if got := strings.Join(keys, ", "); got != c.want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.want)
		}
	}
}

func TestParseKeepsSourceTextAndNumbers(t *testing.T) {
	text := "# Source: app/templates/a.yaml\n" + two + "spec: {big: 9007199254740993, half: 0.5, day: 2020-01-02}\n"
	got, err := manifest.Parse("---\n" + text)
	want := []manifest.Object{{
		APIVersion: "apps/v1", Kind: "Deployment", Namespace: "web", Name: "two", Source: "app/templates/a.yaml", Text: text,
		Body: map[string]any{
			"apiVersion": "apps/v1", "kind": "Deployment", "metadata": map[string]any{"name": "two", "namespace": "web"},
			"spec": map[string]any{"big": int64(9007199254740993), "half": 0.5, "day": "2020-01-02"},
		},
	}}
	if d := cmp.Diff(want, got); d != "" || err != nil {
		t.Error(err, d)
	}
}

func TestParseTakesADocumentOfAnySize(t *testing.T) {
	objects, err := manifest.Parse(one + "data: {a: " + strings.Repeat("x", 11<<20) + "}\n---\n" + two)
	if len(objects) != 2 || err != nil {
		t.Errorf("got %d objects, %v", len(objects), err)
	}
}

var malformed = []string{
	"a: *hunter2", "a: !!int hunter2", "a: {{hunter2}}", "a: 'hunter2", "a: b: hunter2", "hunter2", "[hunter2]",
	"a: b\n\thunter2: c", "kind: List\nitems: [hunter2]", "? [hunter2]\n: b", "a: [.nan, hunter2]", "a: b\n--- hunter2",
}

func TestErrorsSayWhereButNotWhat(t *testing.T) {
	for _, text := range malformed {
		_, err := manifest.Parse(one + "---\n# Source: app/templates/secret.yaml\n" + text)
		if err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: %v", text, err)
		} else if !strings.Contains(err.Error(), "app/templates/secret.yaml") && !strings.Contains(err.Error(), "line 7") {
			t.Errorf("%q: no place in %v", text, err)
		}
	}
}

func TestProtected(t *testing.T) {
	for text, want := range map[string]bool{
		"{apiVersion: v1, kind: PersistentVolumeClaim}":                          true,
		"{apiVersion: v1, kind: PersistentVolume}":                               true,
		"{apiVersion: v1, kind: Namespace}":                                      true,
		"{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition}":  true,
		"{kind: A, metadata: {annotations: {helm.sh/resource-policy: ' Keep'}}}": true,
		"{apiVersion: example.test/v1, kind: Namespace}":                         false,
		one: false,
	} {
		objects, err := manifest.Parse(text)
		if err != nil || objects[0].Protected() != want {
			t.Errorf("%s: want %v (error %v)", text, want, err)
		}
	}
}

// FuzzParse checks that the text of each object parses to that object again.
func FuzzParse(f *testing.F) {
	for _, c := range streams {
		f.Add(c.stream)
	}
	for _, text := range malformed {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, stream string) {
		objects, err := manifest.Parse(stream)
		if err != nil {
			return
		}
		for _, object := range objects {
			again, err := manifest.Parse(object.Text)
			if err != nil || len(again) != 1 || again[0].Key() != object.Key() {
				t.Errorf("%q gives %v, %v; want %v", object.Text, again, err, object.Key())
			}
		}
	})
}

package patch

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/helmright/helmright/pkg/internal/spec"
)

func wantObject(t *testing.T, got, want string) {
	t.Helper()
	var objects [2]any
	for i, text := range []string{want, got} {
		if err := yaml.Unmarshal([]byte(text), &objects[i]); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(objects[0], objects[1]); diff != "" {
		t.Errorf("want %s:\n%s", want, diff)
	}
}

func TestAliasesAreCopies(t *testing.T) {
	const head = "apiVersion: v1\nkind: Thing\n"
	for _, c := range []struct{ written, want string }{
		{"metadata: {name: a, labels: &l {a: b}, annotations: *l}", "metadata: {name: a, namespace: f, labels: {a: b}, annotations: {a: b}}"},
		{"metadata: {name: a, annotations: &l {a: b}, labels: *l}", "metadata: {name: a, namespace: f, labels: {a: b}, annotations: {a: b}}"},
		{
			"metadata: {name: a, annotations: &l {a: b}, labels: {<<: *l, c: d}}",
			"metadata: {name: a, namespace: f, labels: {a: b, c: d}, annotations: {a: b}}",
		},
		{"metadata: &m {name: a}\nspec: *m", "metadata: {name: a, namespace: f}\nspec: {name: a}"},
		{"spec: &m {name: a}\nmetadata: *m", "metadata: {name: a, namespace: f}\nspec: {name: a}"},
		{
			"spec: &m {namespace: own, annotations: {a: b}}\nmetadata: {<<: *m, name: a}",
			"spec: {namespace: own, annotations: {a: b}}\nmetadata: {name: a, namespace: own, annotations: {a: b}}",
		},
		{"metadata: {<<: {namespace: own, annotations: {a: b}}, name: a}", "metadata: {name: a, namespace: own, annotations: {a: b}}"},
		{
			"x: &x {annotations: {a: b}}\nz: &z {<<: *x, name: b}\nmetadata: {<<: *z, name: a}\n",
			"x: {annotations: {a: b}}\nz: {name: b, annotations: {a: b}}\nmetadata: {name: a, namespace: f, annotations: {a: b}}",
		},
	} {
		got, err := Apply([]File{{"thing.yaml", head + c.written}, {"config.yaml", config}}, spec.Patches{
			ForceNamespace: "f", JSON: documents("target: {kind: ConfigMap}\npatch: [{op: add, path: /data/a, value: b}]"),
		})
		if err != nil || got[0].Name != "thing.yaml" {
			t.Fatalf("%s gives %v, %v", c.written, got, err)
		}
		wantObject(t, got[0].Text, head+c.want)
	}
}

func TestEndlessAliasesAreRefused(t *testing.T) {
	var doubling strings.Builder
	doubling.WriteString("k0: &a0 x\n")
	for i := range 60 {
		fmt.Fprintf(&doubling, "k%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for _, text := range []string{"a: &a [*a]", doubling.String()} {
		if _, err := DefaultNamespace(text, "f"); err == nil || !strings.Contains(err.Error(), "more than 100000") {
			t.Errorf("got %v, want a refusal", err)
		}
	}
}

func TestDefaultNamespaceFillsOnlyAMissingKey(t *testing.T) {
	for written, want := range map[string]string{
		"metadata: {}":                   "metadata: {namespace: f}",
		"metadata: {namespace: own}":     "metadata: {namespace: own}",
		"metadata: {namespace: ''}":      "metadata: {namespace: ''}",
		"metadata: {namespace: null}":    "metadata: {namespace: null}",
		"metadata:":                      "metadata:",
		"replicas: 1":                    "replicas: 1",
		"items: [{metadata: {name: a}}]": "items: [{metadata: {name: a}}]",
	} {
		got, err := DefaultNamespace(written, "f")
		if err != nil {
			t.Fatal(err)
		}
		wantObject(t, got, want)
	}
	if _, err := DefaultNamespace("metadata: [a]", "f"); err == nil {
		t.Error("a list is taken for metadata")
	}
}

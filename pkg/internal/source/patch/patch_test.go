package patch

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/helmright/helmright/pkg/internal/dev/testrepo"
	"github.com/helmright/helmright/pkg/internal/spec"
)

const (
	config     = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: web\ndata:\n  mode: chart\n"
	deployment = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\n  namespace: own\nspec:\n  template:\n    spec:\n" +
		"      containers:\n      - image: app\n        name: main\n"
)

func documents(texts ...string) []spec.Document {
	var all []spec.Document
	for i, text := range texts {
		all = append(all, spec.Document{Source: spec.Position{File: "helmfile.yaml", Line: i + 1}, YAML: text})
	}
	return all
}

func TestStepsRunInHelmfilesOrder(t *testing.T) {
	got, err := Apply([]File{{"config.yaml", config}, {"deployment.yaml", deployment}}, spec.Patches{
		ForceNamespace: "2024",
		Dir:            testrepo.Files{"ops.json": `[{"op": "add", "path": "/data/file", "value": "on"}]`}.Write(t, t.TempDir()),
		JSON: documents(
			"target: {kind: ConfigMap}\n"+
				"patch: [{op: replace, path: /data/mode, value: json}, {op: add, path: /metadata/annotations, value: {a: b}}]",
			"target: {kind: ConfigMap, namespace: '2024'}\npath: ops.json",
		),
		StrategicMerge: documents("# two in one\r\n---\r\n{apiVersion: v1, kind: ConfigMap, metadata: {name: web, " +
			"namespace: '2024'}, data: {mode: merge}}\r\n---\r\n" +
			"{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: own}, " +
			"spec: {template: {spec: {containers: [{name: main, tty: true}]}}}}\r\n---\r\n"),
		Transformers: documents("{apiVersion: builtin, kind: PrefixTransformer, metadata: {name: p}, prefix: my-, " +
			"fieldSpecs: [{kind: ConfigMap, path: metadata/name}]}"),
	})
	if err != nil {
		t.Fatal(err)
	}
	want := []File{
		{
			"config.yaml",
			"apiVersion: v1\ndata:\n  file: \"on\"\n  mode: merge\nkind: ConfigMap\nmetadata:\n  annotations:\n    a: b\n" +
				"  name: my-web\n  namespace: \"2024\"\n",
		},
		{"deployment.yaml", deployment + "        tty: true\n"},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestBadPatchIsNamedWithoutItsContent(t *testing.T) {
	good := "{apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {a: b}}"
	for want, p := range map[string]spec.Patches{
		"helmfile.yaml:2: strategicMergePatches: no resource matches": {
			StrategicMerge: documents(good, "{apiVersion: v1, kind: Secret, metadata: {name: web}, stringData: {a: hush}}"),
		},
		"helmfile.yaml:2: strategicMergePatches: it needs":      {StrategicMerge: documents(good, "{stringData: {a: hush}}")},
		"helmfile.yaml:1: strategicMergePatches: line 1":        {StrategicMerge: documents("[hush]")},
		"helmfile.yaml:1: jsonPatches: an entry needs a target": {JSON: documents("patch: [{op: add, path: /a, value: hush}]")},
		"helmfile.yaml:1: jsonPatches: add operation does not apply": {
			JSON: documents("target: {kind: ConfigMap}\npatch: [{op: add, path: /a/b/c, value: hush}]"),
		},
		"helmfile.yaml:1: transformers:": {
			Transformers: documents("{apiVersion: builtin, kind: Unheard, metadata: {name: u}}"),
		},
	} {
		_, err := Apply([]File{{"config.yaml", config}}, p)
		if err == nil || !strings.HasPrefix(err.Error(), want) || strings.Contains(err.Error(), "hush") {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestOverlay(t *testing.T) {
	dir := testrepo.Files{
		"deployment.yaml":        deployment,
		"app/kustomization.yaml": "resources: [../deployment.yaml]\nconfigMapGenerator: [{name: g, literals: [a=b]}]\n",
	}.Write(t, t.TempDir())
	text, err := Overlay{
		Namespace: "ns", NamePrefix: "p-", NameSuffix: "-s", Images: []types.Image{{Name: "app", NewTag: "2"}},
	}.Build(filepath.Join(dir, "app"))
	for _, want := range []string{"name: p-web-s\n  namespace: ns", "name: p-g-s-4h2mbtbbt6\n", "image: app:2"} {
		if !strings.Contains(text, want) {
			t.Errorf("want %q in %s (%v)", want, text, err)
		}
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 2 {
		t.Errorf("the folder has changed: %v", entries)
	}
	if _, err := Kustomize(dir); err == nil {
		t.Error("a folder without a kustomization builds")
	}
}

func TestProgram(t *testing.T) {
	if _, err := os.Stat("/bin/sh"); err != nil {
		t.Skip("the post-renderers are shell scripts")
	}
	p := Program{Dir: testrepo.Files{"run.sh": "#!/bin/sh\neval \"$1\"\n", "more.yaml": "b\n"}.Write(t, t.TempDir())}
	if err := os.Chmod(filepath.Join(p.Dir, "run.sh"), 0o700); err != nil {
		t.Fatal(err)
	}
	for script, want := range map[string]string{
		"cat - more.yaml":         "a\nb\n",
		"echo broken >&2; exit 3": "exit status 3\nbroken",
	} {
		p.Command = []string{"./run.sh", script}
		got, err := p.Run(t.Context(), "a\n")
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s gives %q, want %q", script, got, want)
		}
	}
}

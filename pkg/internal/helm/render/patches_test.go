package render

import (
	"strings"
	"testing"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/release"

	"github.com/helmright/helmright/pkg/internal/spec"
)

func TestPatchesReachManifestHooksAndCRDs(t *testing.T) {
	crd := &chart.File{
		Name: "crds/w.yaml",
		Data: []byte("apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: ws.example.test}\n"),
	}
	object := func(kind, name, annotations string) string {
		return "apiVersion: v1\nkind: " + kind + "\nmetadata: {name: " + name + ", annotations: {" + annotations + "}}"
	}
	c := &chart.Chart{Metadata: &chart.Metadata{Name: "app"}, Files: []*chart.File{crd}}
	files := map[string]string{
		"app/templates/a.yaml":     object("ConfigMap", "stays", "") + "\n---\n" + object("Pod", "becomes-hook", "a: b"),
		"app/templates/empty.yaml": "# nothing\n",
		"app/templates/hook.yaml":  object("Secret", "hook", "helm.sh/hook: pre-install"),
	}
	request := Request{Inputs: spec.Inputs{Patches: spec.Patches{
		StrategicMerge: []spec.Document{{YAML: object("Pod", "becomes-hook", "helm.sh/hook: post-upgrade")}},
		JSON:           []spec.Document{{YAML: "target: {name: .*}\npatch: [{op: add, path: /metadata/labels, value: {team: web}}]"}},
	}}}
	rel, err := request.finish(t.Context(), helm3{}, executed{job: job{chart: c}, files: files})
	if err != nil {
		t.Fatal(err)
	}
	want := "---\n# Source: app/templates/a.yaml\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  labels:\n    team: web\n  name: stays\n"
	if rel.Manifest != want {
		t.Errorf("manifest:\n%s", rel.Manifest)
	}
	if len(rel.Hooks) != 2 || rel.Hooks[1].Events[0] != release.HookPostUpgrade || !strings.Contains(rel.Hooks[0].Manifest, "team: web") {
		t.Errorf("hooks: %+v", rel.Hooks)
	}
	if patched := rel.Chart.CRDObjects()[0].File; !strings.Contains(string(patched.Data), "team: web") ||
		strings.Contains(string(crd.Data), "team") {
		t.Errorf("the release's CRD is not patched, or the shared one is:\n%s", patched.Data)
	}
}

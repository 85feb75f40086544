package action

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
)

func definitionOf(kind string) kube.Object {
	return kube.Object{Object: manifest.FromBody(map[string]any{
		"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
		"spec": map[string]any{
			"group": "example.com", "names": map[string]any{"kind": kind, "plural": strings.ToLower(kind) + "s"},
			"versions": []any{map[string]any{"name": "v1", "served": true}},
		},
	})}
}

func TestCRDsOfUsedKindsAreWrittenFirstWithinTheirRun(t *testing.T) {
	namespace := kube.Object{Object: manifest.FromBody(map[string]any{"apiVersion": "v1", "kind": "Namespace"})}
	objects := []kube.Object{definitionOf("Probe"), definitionOf("Rule"), definitionOf("Agent"), namespace, definitionOf("Monitor")}
	for kinds, want := range map[string][][]int{
		"":                 {{0, 1, 2}, {3}, {4}},
		"Rule":             {{1}, {0, 2}, {3}, {4}},
		"Agent Monitor":    {{2}, {0, 1}, {3}, {4}},
		"Probe Rule Agent": {{0, 1, 2}, {3}, {4}},
	} {
		used := map[schema.GroupKind]bool{}
		for kind := range strings.FieldsSeq(kinds) {
			used[schema.GroupKind{Group: "example.com", Kind: kind}] = true
		}
		if diff := cmp.Diff(want, crdWriteOrder(objects, used)); diff != "" {
			t.Errorf("with %q used (-want +got):\n%s", kinds, diff)
		}
	}
}

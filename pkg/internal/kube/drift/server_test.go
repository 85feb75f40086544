package drift_test

import (
	"os"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/restmapper"

	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
	"github.com/helmright/helmright/pkg/internal/kube/drift"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/ui/diff"
)

func TestMain(m *testing.M) { os.Exit(testcluster.Main(m)) }

// edits are made by hand after the creation, and are drift in exactly one field.
var edits = map[string]struct{ patch, path string }{
	"ConfigMap": {`[{"op":"remove","path":"/data/empty"}]`, "data.empty"},
	"Secret":    {`[{"op":"replace","path":"/data/text","value":"eA=="}]`, "stringData.text"},
	"Service":   {`[{"op":"replace","path":"/spec/ports/1/targetPort","value":54}]`, "spec.ports[1].targetPort"},
	"Deployment": {
		`[{"op":"remove","path":"/spec/template/spec/containers/0/securityContext/privileged"}]`,
		"spec.template.spec.containers[0].securityContext.privileged",
	},
	"StatefulSet": {`[{"op":"replace","path":"/spec/replicas","value":2}]`, "spec.replicas"},
	"Role":        {`[{"op":"add","path":"/rules/0/verbs/-","value":"delete"}]`, "rules[0].verbs"},
	"Gadget":      {`[{"op":"remove","path":"/spec/size"}]`, "spec.size"},
}

func TestOnARealServerOnlyEditsAreDrift(t *testing.T) {
	cluster := testcluster.Get(t)
	for _, wanted := range must(manifest.Parse(string(must(os.ReadFile("testdata/kinds.yaml"))))) {
		client := clientFor(t, cluster, wanted)
		live, err := client.Create(t.Context(), &unstructured.Unstructured{Object: wanted.Body}, metav1.CreateOptions{FieldManager: "helm"})
		if err != nil {
			t.Fatalf("%s: %v", wanted.Key(), err)
		}
		expectDrift(t, wanted, live)
		edit, edited := edits[wanted.Kind]
		if !edited || wanted.Name != "edited" {
			// Without its history, the object is judged as one that was upgraded since.
			live.SetManagedFields(nil)
			if wanted.Name != "pruned" {
				expectDrift(t, wanted, live)
			}
			continue
		}
		live = must(client.Patch(t.Context(), wanted.Name, types.JSONPatchType, []byte(edit.patch), metav1.PatchOptions{}))
		expectDrift(t, wanted, live, edit.path)
	}
}

func expectDrift(t *testing.T, wanted manifest.Object, live *unstructured.Unstructured, paths ...string) {
	t.Helper()
	seen, drifted := drift.Compare(wanted, live.Object, nil)
	if got := diff.Paths(wanted, seen); !slices.Equal(got, paths) || drifted != (len(paths) > 0) {
		t.Errorf("%s has drifted in %q, want %q", wanted.Key(), got, paths)
	}
}

func clientFor(t *testing.T, cluster *testcluster.Cluster, object manifest.Object) dynamic.ResourceInterface {
	t.Helper()
	kind := schema.FromAPIVersionAndKind(object.APIVersion, object.Kind)
	var mapping *meta.RESTMapping
	testcluster.Eventually(t, "the kind "+object.Kind, func() bool {
		mapper := restmapper.NewDeferredDiscoveryRESTMapper(memory.NewMemCacheClient(cluster.Client.Discovery()))
		mapping, _ = mapper.RESTMapping(kind.GroupKind(), kind.Version)
		return mapping != nil
	})
	if mapping.Scope.Name() == meta.RESTScopeNameRoot {
		return cluster.Dynamic.Resource(mapping.Resource)
	}
	return cluster.Dynamic.Resource(mapping.Resource).Namespace("default")
}

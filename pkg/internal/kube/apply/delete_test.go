package apply

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic/fake"
	metadatafake "k8s.io/client-go/metadata/fake"

	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
)

func TestZeroDeletePolicyProtects(t *testing.T) {
	const statefulSet = `{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: a},
  spec: {persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}}}`
	for document, protected := range map[string]bool{
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}":                                            false,
		"{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a}}":                                true,
		"{apiVersion: v1, kind: Namespace, metadata: {name: a}}":                                            true,
		"{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: a}}":        true,
		"{apiVersion: v1, kind: Secret, metadata: {name: a, annotations: {helm.sh/resource-policy: keep}}}": true,
		statefulSet: true,
	} {
		parsed, err := manifest.Parse("---\n" + document)
		if err != nil {
			t.Fatal(err)
		}
		object := kube.Object{Object: parsed[0], Resource: kube.Resource{GroupVersionResource: schema.GroupVersionResource{Resource: "things"}}}
		for _, policy := range []DeletePolicy{{}, {AllowDataLoss: true}} {
			server := fake.NewSimpleDynamicClient(runtime.NewScheme())
			metadata := metadatafake.NewSimpleMetadataClient(metadatafake.NewTestScheme())
			client := &Client{Cluster: &kube.Cluster{Dynamic: server, Metadata: metadata}, Log: slog.New(slog.DiscardHandler)}
			deleted, err := client.Delete(t.Context(), object, &unstructured.Unstructured{Object: object.Body}, policy)
			if want := policy.AllowDataLoss || !protected; err != nil || deleted != want || (len(server.Actions()) > 0) != want {
				t.Errorf("%s under %+v: deleted %t with %d requests: %v", object.Kind, policy, deleted, len(server.Actions()), err)
			}
		}
	}
}

// client-go's Delete takes three arguments, and Client.Delete four.
func TestOnlyOneFunctionDeletesObjects(t *testing.T) {
	// The others delete helmright's own bookkeeping.
	allowed := []string{
		"kube/apply/delete.go", "kube/lease/held.go", "kube/suspension/suspension.go", "kube/journal/journal.go",
		"helm/storage/backend_objects.go",
	}
	err := filepath.WalkDir("../..", func(path string, _ fs.DirEntry, err error) error {
		name := strings.TrimPrefix(filepath.ToSlash(path), "../../")
		isProduct := strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") && !strings.HasPrefix(name, "dev/")
		if err != nil || !isProduct || slices.Contains(allowed, name) {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			if call, ok := node.(*ast.CallExpr); ok && len(call.Args) == 3 {
				if method, ok := call.Fun.(*ast.SelectorExpr); ok && strings.HasPrefix(method.Sel.Name, "Delete") && !isSlices(method.X) {
					t.Errorf("%s sends a DELETE of its own; call Client.Delete, which protects data", name)
				}
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func isSlices(receiver ast.Expr) bool {
	name, ok := receiver.(*ast.Ident)
	return ok && name.Name == "slices"
}

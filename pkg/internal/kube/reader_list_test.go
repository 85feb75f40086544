package kube_test

import (
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
)

func TestMain(m *testing.M) { os.Exit(testcluster.Main(m)) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestListedObjectsEqualThoseThatAreReadSingly(t *testing.T) {
	server := testcluster.Get(t)
	namespace := server.Namespace(t)
	var singleReads atomic.Int32
	kubeconfig := server.Proxy(t, func(response http.ResponseWriter, r *http.Request, next http.Handler) {
		if strings.Contains(r.URL.Path, "-item-") {
			singleReads.Add(1)
		}
		next.ServeHTTP(response, r)
	})
	cluster := must(kube.NewPool(kubeconfig, "test", slog.New(slog.DiscardHandler)).Get(""))
	if err := cluster.EnsureNamespace(t.Context(), namespace, nil); err != nil {
		t.Fatal(err)
	}
	var stream strings.Builder
	for i := range 10 {
		for _, kind := range []string{
			"apiVersion: v1, kind: ConfigMap, data: {a: b}",
			"apiVersion: coordination.k8s.io/v1, kind: Lease, spec: {leaseTransitions: 3}",
			"apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole",
		} {
			fmt.Fprintf(&stream, "---\n{%s, metadata: {name: %s-item-%d, labels: {of: %[2]s}}}\n", kind, namespace, i)
		}
	}
	reader := cluster.Reader(func([]manifest.Object) {})
	objects := must(reader.Parser(must(cluster.APIs(t.Context())), namespace).Wanted(stream.String()))
	// The first object is left missing.
	for _, object := range objects[1:] {
		must(cluster.ClientFor(object).Create(t.Context(), &unstructured.Unstructured{Object: object.Body}, metav1.CreateOptions{}))
	}
	listed := must(reader.GetLabelled(t.Context(), objects, "of="+namespace))
	if singleReads.Load() != 1 {
		t.Errorf("%d objects were read singly; want only the missing one", singleReads.Load())
	}
	if difference := cmp.Diff(must(reader.GetAll(t.Context(), objects)), listed); difference != "" {
		t.Errorf("(-single +listed):\n%s", difference)
	}
}

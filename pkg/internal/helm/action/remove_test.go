package action

import (
	"context"
	"log/slog"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/apply"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// fakeObjects is a cluster in which every object exists, and belongs to the release that owners names for it.
type fakeObjects struct {
	Objects
	owners  map[string]string
	mu      sync.Mutex
	deleted []string
}

func (f *fakeObjects) GetLabelled(_ context.Context, objects []kube.Object, _ string) (live []*unstructured.Unstructured, _ error) {
	for _, object := range objects {
		live = append(live, helm.OwnedBy(spec.ID{Name: f.owners[object.Name]}, object))
	}
	return live, nil
}

func (f *fakeObjects) Delete(_ context.Context, object kube.Object, _ *unstructured.Unstructured, _ apply.DeletePolicy) (bool, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.deleted = append(f.deleted, object.Name)
	return true, nil
}

func TestRemovalLeavesWhatIsKeptOrAnothers(t *testing.T) {
	parsed, err := manifest.Parse(`
---
{kind: ConfigMap, metadata: {name: ours}}
---
{kind: ConfigMap, metadata: {name: taken}}
---
{kind: ConfigMap, metadata: {name: unowned}}
---
{kind: ConfigMap, metadata: {name: kept, annotations: {helm.sh/resource-policy: keep}}}`)
	if err != nil {
		t.Fatal(err)
	}
	var objects []kube.Object
	for _, object := range parsed {
		objects = append(objects, kube.Object{Object: object})
	}
	cluster := &fakeObjects{owners: map[string]string{"ours": "web", "taken": "other", "kept": "web"}}
	writer := &Writer{Config: Config{ID: spec.ID{Name: "web"}, Log: slog.New(slog.DiscardHandler)}, Objects: cluster}
	if _, err := writer.removeAll(t.Context(), objects, removal{policy: apply.DeletePolicy{AllowDataLoss: true}}); err != nil {
		t.Fatal(err)
	}
	if difference := cmp.Diff([]string{"ours"}, cluster.deleted); difference != "" {
		t.Error(difference)
	}
}

package planner

import (
	"context"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmright/helmright/pkg/internal/helm/render"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/journal"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// Each fake embeds its interface as nil, so that a call which a test does not expect fails it.

// fakeRecords has no release.
type fakeRecords struct{ Records }

func (fakeRecords) Survey(context.Context, spec.ID, []string) (*storage.History, error) {
	return &storage.History{Summary: storage.Summary{Status: spec.Absent}}, nil
}

func (f fakeRecords) Observe(ctx context.Context, id spec.ID) (*storage.History, error) {
	return f.Survey(ctx, id, nil)
}

func (fakeRecords) OpenMoves(context.Context, string) (map[string]journal.Move, error) {
	return nil, nil
}

func (fakeRecords) Keep(*storage.History) {}

func (fakeRecords) CheckRecord(storage.Content, spec.Options) error { return nil }

func (fakeRecords) LearnStoredSecrets(*storage.History, map[string]any) {}

// fakeObjects holds live objects by their names.
type fakeObjects struct {
	Objects
	live map[string]*unstructured.Unstructured
}

func (f fakeObjects) Get(_ context.Context, object kube.Object) (*unstructured.Unstructured, error) {
	return f.live[object.Name], nil
}

func (fakeObjects) ReadNamespaces(_ context.Context, names []string) []kube.Reading {
	return make([]kube.Reading, len(names))
}

// fakeRenderer serves ConfigMaps, and renders a release as the text of its value "manifest".
type fakeRenderer struct{ Renderer }

func (fakeRenderer) APIsSince(context.Context, time.Time) (*kube.APIs, error) {
	configMaps := kube.Resource{
		GroupVersionResource: schema.GroupVersionResource{Version: "v1", Resource: "configmaps"}, Kind: "ConfigMap", Namespaced: true,
	}
	return (&kube.APIs{}).With([]kube.Resource{configMaps}), nil
}

func (fakeRenderer) Render(_ context.Context, _ *kube.APIs, request render.Request) (*render.Rendered, error) {
	text, _ := request.Inputs.Values["manifest"].(string)
	return &render.Rendered{Install: request.Install, Revision: request.Revision, Manifest: text}, nil
}

func (fakeRenderer) Parser(apis *kube.APIs, namespace string) kube.Parser {
	return (&kube.Cluster{}).Reader(func([]manifest.Object) {}).Parser(apis, namespace)
}

// fakeCluster is one context. All of them share an address.
type fakeCluster struct {
	*Cluster
	live       map[string]*unstructured.Unstructured
	identified atomic.Int32
}

func newFakeCluster(name, uid string) *fakeCluster {
	fake := &fakeCluster{live: map[string]*unstructured.Unstructured{}}
	local := spec.ClusterIdentity{Server: "https://gateway.example.test", User: name}
	fake.Cluster = &Cluster{
		Context: name, Namespace: "default", Local: local,
		Identify: func(context.Context) (spec.ClusterIdentity, error) {
			fake.identified.Add(1)
			return spec.ClusterIdentity{UID: uid, Server: local.Server, User: local.User}, nil
		},
		Records: fakeRecords{}, Objects: fakeObjects{live: fake.live}, Renderer: fakeRenderer{},
	}
	return fake
}

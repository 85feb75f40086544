// Package helm is one cluster as Helm sees it: its release records, the objects that belong to releases, and renders against it.
// It only reads. Below it, storage keeps the records, render makes the manifests, and action writes releases.
package helm

import (
	"context"
	"log/slog"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/helm/render"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/gate"
	"github.com/helmright/helmright/pkg/internal/once"
	"github.com/helmright/helmright/pkg/internal/redact"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// Client reads and renders the releases of one cluster.
type Client struct {
	*storage.Store
	kube.Reader
	Cluster *kube.Cluster

	masker       *redact.Masker
	gate         *gate.Gate
	autoscalers  once.Map[string, []spec.DriftRule]
	managedNames once.Map[Collection, namesByNamespace]
	// namespaceCount is the cluster's, under the only key.
	namespaceCount once.Map[struct{}, int]
}

// NewClient keeps records where HELM_DRIVER says, and tells masker of each Secret that it meets.
func NewClient(cluster *kube.Cluster, masker *redact.Masker, log *slog.Logger) (*Client, error) {
	records, err := storage.NewStore(cluster, masker)
	if err != nil {
		return nil, err
	}
	return &Client{Store: records, Reader: cluster.Reader(masker.AddObjects), Cluster: cluster,
		masker: masker, gate: &gate.Gate{Cluster: cluster, Log: log}}, nil
}

// Resolve fills in the context and namespace that an ID leaves to the kubeconfig.
func (c *Client) Resolve(id spec.ID) spec.ID {
	id.Context = c.Cluster.Context
	if id.Namespace == "" {
		id.Namespace = c.Cluster.Namespace
	}
	return id
}

// APIsSince returns what the cluster served at some moment after since.
func (c *Client) APIsSince(ctx context.Context, since time.Time) (*kube.APIs, error) {
	return c.Cluster.APIsSince(ctx, since)
}

// Render renders a chart with the given APIs as its capabilities, and with `lookup` seeing the cluster.
func (c *Client) Render(ctx context.Context, apis *kube.APIs, request render.Request) (*render.Rendered, error) {
	request.Cluster = &render.Cluster{Connection: c.Cluster, Objects: c.Reader, APIs: apis}
	rendered, err := render.Render(ctx, request)
	if err == nil {
		c.NoteSecretOwner(request.ID.Name, rendered.Content())
	}
	return rendered, err
}

// LearnSecrets has the Secrets of a manifest masked.
func (c *Client) LearnSecrets(stream string) { c.MaskSecretsIn(stream) }

// Get returns nil for an object that does not exist.
func (c *Client) Get(ctx context.Context, object kube.Object) (*unstructured.Unstructured, error) {
	return c.Reader.Get(ctx, object)
}

// Record reads one revision of a release.
func (c *Client) Record(ctx context.Context, id storage.RecordID) (*storage.Record, error) {
	return c.Store.Get(ctx, id)
}

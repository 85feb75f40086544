package planner

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/helm/render"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/gate"
	"github.com/helmright/helmright/pkg/internal/kube/journal"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/kube/wait"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// Cluster is all that planning may do through one context of the kubeconfig.
type Cluster struct {
	// Context is the kubeconfig's name for it, and Namespace is where a release goes that names none.
	Context, Namespace string
	// Local is its identity as far as the kubeconfig tells. Identify asks the cluster, and returns Local with an error.
	Local    spec.ClusterIdentity
	Identify func(ctx context.Context) (spec.ClusterIdentity, error)

	Records  Records
	Objects  Objects
	Renderer Renderer
}

// Records reads releases as Helm has stored them.
type Records interface {
	Survey(ctx context.Context, id spec.ID, wanted []string) (*storage.History, error)
	Observe(ctx context.Context, id spec.ID) (*storage.History, error)
	Keep(history *storage.History)
	OpenMoves(ctx context.Context, namespace string) (map[string]journal.Move, error)
	Owned(ctx context.Context, namespace, owner string) ([]spec.ID, error)
	Record(ctx context.Context, id storage.RecordID) (*storage.Record, error)
	CheckRecord(content storage.Content, options spec.Options) error
	LearnStoredSecrets(history *storage.History, present map[string]any)
	LearnRollbackSecrets(ctx context.Context, history *storage.History, target storage.RecordID) error
}

// Objects reads live objects, and asks what a write to one would do.
type Objects interface {
	Get(ctx context.Context, object kube.Object) (*unstructured.Unstructured, error)
	GetAll(ctx context.Context, objects []kube.Object) ([]*unstructured.Unstructured, error)
	GetLabelled(ctx context.Context, objects []kube.Object, selector string) ([]*unstructured.Unstructured, error)
	ReadEach(ctx context.Context, objects []kube.Object, selector string) []kube.Reading
	ReadNamespaces(ctx context.Context, names []string) []kube.Reading
	ScaleTargets(ctx context.Context, namespace string, before, after []kube.Object) ([]helm.ScaleTarget, error)
	ClaimsLeft(ctx context.Context, set manifest.Object, successor *manifest.Object) ([]string, error)
	LearnCredentials(release string, edited manifest.Object)
	MaskPair(release string, before, after map[string]any) (maskedBefore, maskedAfter map[string]any)
	CompareCRDs(ctx context.Context, objects []kube.Object) (kube.CRDComparison, error)
	LiveDigest(ctx context.Context, objects []kube.Object) string
	DriftRules(ctx context.Context, options spec.Options, objects []kube.Object) ([]spec.DriftRule, error)
	Loss(ctx context.Context, deletion gate.Deletion) (change.Loss, error)
	TryInPlace(ctx context.Context, update helm.Update, serverSide bool, assumed change.Immutable) change.Immutable
	Contents(ctx context.Context, object kube.Object) *change.Collateral
	ErasedFields(ctx context.Context, release spec.ID, crd kube.Object) *change.Collateral
	NeededSecrets(ctx context.Context, removal gate.Removal) map[manifest.Key]string
	ManagedNames(ctx context.Context, in helm.Collection, namespaces int) (map[string]bool, error)
	Waiter() wait.Waiter
}

// Renderer renders charts and parses manifests with the APIs that the cluster serves.
type Renderer interface {
	APIsSince(ctx context.Context, since time.Time) (*kube.APIs, error)
	Render(ctx context.Context, apis *kube.APIs, request render.Request) (*render.Rendered, error)
	Parser(apis *kube.APIs, namespace string) kube.Parser
	LearnSecrets(stream string)
}

// ClusterOf lets the planner read through a client.
func ClusterOf(client *helm.Client) *Cluster {
	return &Cluster{
		Context: client.Cluster.Context, Namespace: client.Cluster.Namespace,
		Local: client.Cluster.LocalIdentity(), Identify: client.Cluster.Identity,
		Records: client, Objects: client, Renderer: client,
	}
}

// resolve fills in the context and the namespace that an ID leaves to the kubeconfig.
func (c *Cluster) resolve(id spec.ID) spec.ID {
	id.Context = c.Context
	if id.Namespace == "" {
		id.Namespace = c.Namespace
	}
	return id
}

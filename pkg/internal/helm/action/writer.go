// Package action puts the writes of an install, upgrade, rollback or uninstall in Helm's order.
// It writes records through storage, and objects through the Objects interface.
//
// Helm's own actions will not do: they cannot be cancelled, write records without preconditions and merge against one revision.
package action

import (
	"context"
	"log/slog"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/apply"
	"github.com/helmright/helmright/pkg/internal/kube/gate"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/once"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/report"
)

// Objects is how an action reaches the objects of a release. apply.Client implements it.
type Objects interface {
	Get(ctx context.Context, object kube.Object) (*unstructured.Unstructured, error)
	GetAll(ctx context.Context, objects []kube.Object) ([]*unstructured.Unstructured, error)
	GetLabelled(ctx context.Context, objects []kube.Object, selector string) ([]*unstructured.Unstructured, error)
	Create(ctx context.Context, object kube.Object, body *unstructured.Unstructured) (*unstructured.Unstructured, error)
	CheckCreate(ctx context.Context, object kube.Object, merge apply.Merge) error
	Update(ctx context.Context, object kube.Object, merge apply.Merge) error
	Delete(ctx context.Context, object kube.Object, live *unstructured.Unstructured, policy apply.DeletePolicy) (deleted bool, err error)
	Loss(ctx context.Context, object kube.Object, live *unstructured.Unstructured) change.Loss
	Created(live *unstructured.Unstructured) bool
}

// Config says which release a Writer writes, and for whom.
type Config struct {
	ID      spec.ID
	Options spec.Options
	// Holder is the run's ID if it holds the release's Lease.
	Holder string
	// OwnerLabels go on each new revision, if they name an owner.
	OwnerLabels storage.OwnerLabels
	Provenance  spec.Provenance
	Environment string
	// Checks go on each new revision of an install or upgrade, as outstanding.
	Checks spec.Checks
	// Found is the release's state before the first write.
	Found storage.Summary
	Moves Moves
	// DataLoss names the protected objects that the plan has said will go, or will be scaled down.
	// A plain upgrade or uninstall deletes these, and no action deletes any other.
	DataLoss map[manifest.Key]bool
	// RepairDrift holds the drift that the plan has shown. What others have changed in the chart's fields
	// is overwritten there, also in a custom resource and against another field manager.
	RepairDrift map[manifest.Key]change.Change
	// Recreated names the objects that the plan has shown as replaced, or as the cause of a reinstall.
	Recreated map[manifest.Key]bool
	// AddedCRDs names the objects of crds/ that the plan has found missing. An upgrade creates them even without upgradeCRDs.
	AddedCRDs map[manifest.Key]bool
	// Restarts get a rolling restart once the objects are written.
	Restarts []Restart
	// Purpose says why the revision is written, unless it is a plain install or upgrade.
	Purpose string
	// DryRun has the server check each write and store nothing.
	DryRun bool
	// Interrupt ends waits, and keeps further objects from being written.
	Interrupt context.Context
	Log       *slog.Logger
	// Activity is told what the release is doing.
	Activity func(text string)
	// Waiting is called before each wait on the cluster.
	Waiting func()
}

// Writer makes the writes of one run to one release. When one of its methods has returned, nothing of it is still running.
//
// The context that they take should outlast a signal, so that no write's outcome is left unknown.
type Writer struct {
	Config
	Cluster *kube.Cluster
	Records *storage.Writer
	Objects Objects
	// Diagnosis gathers what the cluster said about the objects that failed.
	Diagnosis []report.Trouble
	// RolledBackTo is the revision that was restored after a failure, if one was.
	RolledBackTo int

	client *helm.Client
	// annotator names the new owner on an object that moves. It patches client-side, however the release is applied.
	annotator *apply.Client
	gate      *gate.Gate
	// hasRestarted is set once the restarts have begun.
	hasRestarted bool
	// unchecked lists what a preflight could not check.
	unchecked []string
	crds      crdProgress
	// undoing is set in a rollback and after a failure, when an object that is still moving goes back to its giver.
	undoing bool
	givers  once.Map[spec.ID, giverState]
}

// NewWriter returns a Writer for one release of the client's cluster.
func NewWriter(client *helm.Client, config Config) *Writer {
	deletions := &gate.Gate{Cluster: client.Cluster, Log: config.Log}
	objects := &apply.Client{Reader: client.Reader, Cluster: client.Cluster, Log: config.Log, DryRun: config.DryRun, Gate: deletions}
	return &Writer{
		Config: config, Cluster: client.Cluster, client: client,
		Objects: objects, annotator: objects, gate: deletions,
		Records: &storage.Writer{
			Store: client.Store, ID: config.ID, Options: config.Options, Holder: config.Holder, Checks: config.Checks,
			OwnerLabels: config.OwnerLabels, Log: config.Log, DryRun: config.DryRun, Latest: config.Found, Provenance: config.Provenance,
			Environment: config.Environment,
		},
	}
}

func (w *Writer) parser(apis *kube.APIs) kube.Parser { return w.client.Parser(apis, w.ID.Namespace) }

func (w *Writer) isOwnNamespace(object kube.Object) bool {
	return change.IsNamespaceOf(w.ID, object.Key())
}

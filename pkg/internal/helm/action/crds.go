package action

import (
	"context"
	"errors"
	"reflect"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmright/helmright/pkg/internal/helm/render"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/apply"
)

// schemaLag is how long an API server may take to notice that a CRD has changed.
const schemaLag = 2 * time.Second

// crdProgress is what a Writer has left to do about the CRDs that it met.
type crdProgress struct {
	// dying are those of crds/ that were being deleted. They are made again after the release's other objects.
	dying []kube.Object
	// settled is, for each kind whose schema was changed, when every API server can be taken to have the new one.
	settled map[schema.GroupKind]time.Time
}

// writeCRDs creates what is missing from crds/ and, with upgradeCRDs, updates the rest.
// A patched chart's templated CRDs are always updated. It never deletes.
func (w *Writer) writeCRDs(ctx context.Context, objects []kube.Object) error {
	differing, err := w.client.CompareCRDs(ctx, objects)
	if err != nil {
		return err
	}
	var changes []kube.CRDChange
	var written, crds []kube.Object
	w.crds.dying = nil
	for _, change := range differing {
		switch {
		case w.isDying(change.Live):
			w.crds.dying = append(w.crds.dying, change.Object)
		case change.Before == nil || w.Options.UpgradeCRDs || render.IsTemplatedCRD(change.Source):
			changes, written = append(changes, change), append(written, change.Object)
		}
	}
	for _, run := range kube.RunsOfKinds(written) {
		errs := make([]error, len(run))
		kube.Parallel(len(run), func(n int) { errs[n] = w.writeCRD(ctx, changes[run[n]]) })
		if err := errors.Join(errs...); err != nil {
			return err
		}
	}
	for _, change := range changes {
		if change.IsCRD() {
			w.noteSchemaChange(change.Object, change.Live)
			crds = append(crds, change.Object)
		}
	}
	return w.awaitCRDs(ctx, crds)
}

func (w *Writer) writeCRD(ctx context.Context, change kube.CRDChange) error {
	if change.Before != nil {
		return w.Objects.Update(ctx, change.Object, apply.Merge{Good: change.Before.Body, Wanted: change.After.Body, Live: change.Live.Object})
	}
	// Another release may bring the same CRD at the same time.
	if _, err := w.Objects.Create(ctx, change.Object, apply.Body(change.Object)); !apierrors.IsAlreadyExists(err) {
		return err
	}
	return nil
}

// remakeDyingCRDs finishes what writeCRDs had to put off.
func (w *Writer) remakeDyingCRDs(ctx context.Context) error {
	for len(w.crds.dying) > 0 {
		dying := w.crds.dying
		if err := w.outwait(ctx, dying...); err != nil {
			return err
		}
		if err := w.writeCRDs(ctx, dying); err != nil {
			return err
		}
	}
	return nil
}

// noteSchemaChange is told of a CRD that has been written, and of what it was before, if anything.
func (w *Writer) noteSchemaChange(crd kube.Object, before *unstructured.Unstructured) {
	versions := func(body map[string]any) any {
		list, _, _ := unstructured.NestedFieldNoCopy(body, "spec", "versions")
		return list
	}
	if w.DryRun || before == nil || w.Objects.Created(before) || reflect.DeepEqual(versions(before.Object), versions(crd.Body)) {
		return
	}
	if w.crds.settled == nil {
		w.crds.settled = map[schema.GroupKind]time.Time{}
	}
	for _, resource := range kube.ResourcesDefinedBy([]kube.Object{crd}) {
		w.crds.settled[resource.GroupVersionKind().GroupKind()] = time.Now().Add(schemaLag)
	}
}

// awaitSchema keeps an object from being written under the schema that its CRD had a moment ago.
func (w *Writer) awaitSchema(ctx context.Context, object kube.Object) {
	apply.AwaitSchema(ctx, w.Cluster, object, w.crds.settled[object.GroupVersionKind().GroupKind()])
}

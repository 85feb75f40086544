package action

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/helm/render"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/apply"
)

// schemaLag is how long an API server may take to notice that a CRD has changed.
const schemaLag = 2 * time.Second

// crdProgress is what a Writer has left to do about the CRDs that it met.
type crdProgress struct {
	// terminating are those of crds/ that were being deleted. They are made again after the release's other objects.
	terminating []kube.Object
	// action is the one for which crds/ is written.
	action change.Action
	// used holds the kinds of the release's own objects.
	used map[schema.GroupKind]bool
	// schemaDeadlines says, for each kind whose schema was changed, by when every API server should have the new one.
	schemaDeadlines map[schema.GroupKind]time.Time
}

// crdsToWrite gives the objects of crds/ that deploying the render touches.
func (w *Writer) crdsToWrite(ctx context.Context, rendered *render.Rendered) ([]kube.Object, error) {
	if len(w.AddedCRDs) == 0 || w.Options.WritesCRDs(rendered.Install) {
		return w.resolve(ctx, rendered.CRDsToWrite(w.Options))
	}
	objects, err := w.resolve(ctx, rendered.CRDs)
	return slices.DeleteFunc(objects, func(object kube.Object) bool {
		return !w.AddedCRDs[object.Key()] && !render.IsTemplatedCRD(object.Source)
	}), err
}

// writeCRDs creates what is missing from crds/ and, with upgradeCRDs, updates the rest.
// A patched chart's templated CRDs are always updated. It never deletes.
func (w *Writer) writeCRDs(ctx context.Context, objects []kube.Object) error {
	comparison, err := w.client.CompareCRDs(ctx, objects)
	if err != nil {
		return err
	}
	var changes []kube.CRDChange
	var written, crds []kube.Object
	w.crds.terminating = nil
	for _, crd := range comparison.Differing {
		if w.isTerminating(crd.Live) {
			w.crds.terminating = append(w.crds.terminating, crd.Object)
		} else if w.classifyCRD(crd) != change.Keep {
			changes = append(changes, crd)
			written = append(written, crd.Object)
		}
	}
	for _, run := range crdWriteOrder(written, w.crds.used) {
		errs := make([]error, len(run))
		kube.Parallel(len(run), func(n int) { errs[n] = w.writeCRD(ctx, changes[run[n]]) })
		if err := errors.Join(errs...); err != nil {
			return err
		}
	}
	for _, crd := range changes {
		if crd.IsCRD() {
			w.noteSchemaChange(crd.Object, crd.Live)
			crds = append(crds, crd.Object)
		}
	}
	return w.awaitCRDs(ctx, crds)
}

// crdWriteOrder is kube.RunsOfKinds, with the CRDs of the used kinds ahead of the others in their run.
// An API server establishes CRDs one at a time, and delays a create by two seconds if its CRD has only just been established.
func crdWriteOrder(objects []kube.Object, used map[schema.GroupKind]bool) (runs [][]int) {
	isUsed := func(resource kube.Resource) bool { return used[resource.GroupVersionKind().GroupKind()] }
	for _, run := range kube.RunsOfKinds(objects) {
		var first, rest []int
		for _, i := range run {
			if slices.ContainsFunc(kube.ResourcesDefinedBy(objects[i:i+1]), isUsed) {
				first = append(first, i)
			} else {
				rest = append(rest, i)
			}
		}
		runs = append(runs, first, rest)
	}
	return slices.DeleteFunc(runs, func(run []int) bool { return len(run) == 0 })
}

func (w *Writer) classifyCRD(crd kube.CRDChange) change.Op {
	// The plan has already warned of a difference that stays.
	op, _ := change.Classify(change.Change{
		Key: crd.Key(), Origin: change.CRDs, Before: crd.Before, After: &crd.After,
		Release: w.ID, Action: w.crds.action, Templated: render.IsTemplatedCRD(crd.Source),
	}, w.Options)
	return op
}

func (w *Writer) writeCRD(ctx context.Context, crd kube.CRDChange) error {
	if crd.Before != nil {
		if w.keepsCRD(ctx, crd.Object, crd.Live) {
			return nil
		}
		return w.Objects.Update(ctx, crd.Object, apply.Merge{Good: crd.Before.Body, Wanted: crd.After.Body, Live: crd.Live.Object})
	}
	// Another release may bring the same CRD at the same time.
	if _, err := w.Objects.Create(ctx, crd.Object, apply.Body(crd.Object)); !apierrors.IsAlreadyExists(err) {
		return err
	}
	return nil
}

// recreateTerminatingCRDs waits for the objects of crds/ that were being deleted, and creates them again.
func (w *Writer) recreateTerminatingCRDs(ctx context.Context) error {
	for len(w.crds.terminating) > 0 {
		terminating := w.crds.terminating
		if err := w.awaitTermination(ctx, terminating...); err != nil {
			return err
		}
		if err := w.writeCRDs(ctx, terminating); err != nil {
			return err
		}
	}
	return nil
}

// noteSchemaChange sets the schema deadlines for a CRD that has just been written. before is nil if it was created.
func (w *Writer) noteSchemaChange(crd kube.Object, before *unstructured.Unstructured) {
	versions := func(body map[string]any) any {
		list, _, _ := unstructured.NestedFieldNoCopy(body, "spec", "versions")
		return list
	}
	if w.DryRun || before == nil || w.Objects.Created(before) || reflect.DeepEqual(versions(before.Object), versions(crd.Body)) {
		return
	}
	if w.crds.schemaDeadlines == nil {
		w.crds.schemaDeadlines = map[schema.GroupKind]time.Time{}
	}
	for _, resource := range kube.ResourcesDefinedBy([]kube.Object{crd}) {
		w.crds.schemaDeadlines[resource.GroupVersionKind().GroupKind()] = time.Now().Add(schemaLag)
	}
}

// awaitSchema keeps an object from being written under the schema that its CRD had a moment ago.
func (w *Writer) awaitSchema(ctx context.Context, object kube.Object) {
	apply.AwaitSchema(ctx, w.Cluster, object, w.crds.schemaDeadlines[object.GroupVersionKind().GroupKind()])
}

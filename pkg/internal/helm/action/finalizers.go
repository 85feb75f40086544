package action

import (
	"context"
	"fmt"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/kube"
)

// removeOperatorLast is like removeAll, but lets finalizers run. It deletes the custom resources first, and then the CRDs
// that have other instances with finalizers. The rest may include their operator, so it goes only when those are gone.
func (w *Writer) removeOperatorLast(ctx context.Context, objects []kube.Object, how removal) (removed []kube.Object, err error) {
	objects = w.withoutNeededSecrets(ctx, objects, how)
	var finalized sync.Map // of manifest.Key
	noting := how
	noting.skip = func(object kube.Object, live *unstructured.Unstructured) bool {
		finalized.Store(object.Key(), object.IsCRD() || len(live.GetFinalizers()) > 0)
		return how.skips(object, live)
	}
	remove := func(objects []kube.Object) error {
		gone, err := w.removeAll(ctx, objects, noting)
		removed = append(removed, gone...)
		if err != nil {
			return err
		}
		err = w.awaitGone(ctx, w.Options.DeleteTimeout, slices.DeleteFunc(gone, func(object kube.Object) bool {
			waits, _ := finalized.Load(object.Key())
			return waits != true
		})...)
		if err != nil && w.interrupted() == nil {
			return fmt.Errorf("%w; the release's other objects stay until its finalizers have run: "+
				"see to the controller that handles them, or remove them by hand", err)
		}
		return err
	}
	custom, rest := partition(objects, func(i int) bool { return objects[i].IsCustom() })
	if err := remove(custom); err != nil {
		return removed, err
	}
	hasFinalizers := make([]bool, len(rest))
	kube.Parallel(len(rest), func(i int) { hasFinalizers[i] = w.hasFinalizedInstances(ctx, rest[i]) })
	crds, rest := partition(rest, func(i int) bool { return hasFinalizers[i] })
	if err := remove(crds); err != nil {
		return removed, err
	}
	gone, err := w.removeAll(ctx, rest, how)
	return append(removed, gone...), err
}

// hasFinalizedInstances reports whether the object is a CRD, and is seen to have a custom resource with finalizers.
// For a user who may not list them, it goes in Helm's order.
func (w *Writer) hasFinalizedInstances(ctx context.Context, object kube.Object) bool {
	resources := kube.ResourcesDefinedBy([]kube.Object{object})
	if len(resources) == 0 {
		return false
	}
	list, err := w.Cluster.Metadata.Resource(resources[0].GroupVersionResource).List(ctx, metav1.ListOptions{})
	return err == nil && slices.ContainsFunc(list.Items, func(item metav1.PartialObjectMetadata) bool { return len(item.Finalizers) > 0 })
}

func partition(objects []kube.Object, picks func(i int) bool) (picked, rest []kube.Object) {
	for i, object := range objects {
		if picks(i) {
			picked = append(picked, object)
		} else {
			rest = append(rest, object)
		}
	}
	return picked, rest
}

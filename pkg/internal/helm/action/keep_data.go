package action

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/gate"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
)

// keepsCRD reports whether a live CRD has to stay as it is, because others' custom resources would lose a field
// and the plan has not said so. It warns if it has to.
func (w *Writer) keepsCRD(ctx context.Context, object kube.Object, live *unstructured.Unstructured) bool {
	if !object.IsCRD() || w.Options.AllowDataLoss || w.DataLoss[object.Key()] {
		return false
	}
	lost := w.gate.ErasedFields(ctx, w.ID, live.Object, object.Body)
	if lost.Possible() {
		w.Log.Warn(lost.KeptCRD(object.Key()))
	}
	return lost.Possible()
}

// withoutNeededSecrets takes out of the objects to remove the Secrets that data which stays may need, and warns of each.
func (w *Writer) withoutNeededSecrets(ctx context.Context, objects []kube.Object, how removal) []kube.Object {
	if w.Options.AllowDataLoss {
		return objects
	}
	destroys := func(key manifest.Key) bool {
		if how.policy.AllowsLoss(key) {
			return true
		}
		object := objects[slices.IndexFunc(objects, func(object kube.Object) bool { return object.Key() == key })]
		live, _ := w.Objects.Get(ctx, object) // what cannot be read is not deleted
		return live != nil && w.Objects.Created(live) && !object.Kept()
	}
	needed := w.gate.NeededSecrets(ctx, gate.Removal{Objects: kube.Manifests(objects), Destroys: destroys})
	return slices.DeleteFunc(slices.Clone(objects), func(object kube.Object) bool {
		warning, stays := needed[object.Key()]
		if _, moves := w.Moves.Out[object.Key()]; !stays || moves {
			return false
		}
		w.Log.Warn(warning)
		return true
	})
}

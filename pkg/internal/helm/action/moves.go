package action

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// Moves says which objects pass to or from a release in this run.
type Moves struct {
	In map[manifest.Key]Arrival
	// Out holds the release in whose manifest each object will be, or the zero ID if it becomes a hook or joins a crds/ folder.
	Out map[manifest.Key]spec.ID
}

// Arrival is an object that a release takes from another, or from its own hooks, manifest or crds/.
type Arrival struct {
	// From lists the releases that give it up.
	From []spec.ID
	// Before is the object as it was written there.
	Before manifest.Object
}

// Takes reports whether the object comes to the release from another place of the run.
func (m Moves) Takes(key manifest.Key) bool {
	_, takes := m.In[key]
	return takes
}

// mayAdopt fails for a live object that is new to the release and is not the release's to take.
func (w *Writer) mayAdopt(object kube.Object, live *unstructured.Unstructured) error {
	if arrival, moves := w.Moves.In[object.Key()]; moves && helm.MayTakeFrom(live, arrival.From...) {
		return nil
	}
	return helm.MayAdopt(w.ID, w.Options, object, live)
}

// handOver names the taker on an object before the giver's record forgets it. So a run that is
// killed, or whose taker fails, leaves the next run an object that is the taker's already.
func (w *Writer) handOver(ctx context.Context, object kube.Object, live *unstructured.Unstructured, taker spec.ID) error {
	if taker.Name == "" || !helm.BelongsTo(w.ID, live) {
		return nil
	}
	return w.annotator.SetAnnotations(ctx, object, live, helm.OwnerAnnotations(taker))
}

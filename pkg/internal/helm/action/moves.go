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
	// Out holds the release in whose manifest each object will be, or the zero ID if it becomes a hook or joins a chart's crds/.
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

// handOver writes the taker's name on an object before the object leaves the giver's record.
// If the run is killed or the taker fails, the next run then finds that the object already belongs to the taker.
func (w *Writer) handOver(ctx context.Context, object kube.Object, live *unstructured.Unstructured, taker spec.ID) error {
	if taker.Name == "" || !helm.BelongsTo(w.ID, live) {
		return nil
	}
	return w.annotator.SetAnnotations(ctx, object, live, helm.OwnerAnnotations(taker))
}

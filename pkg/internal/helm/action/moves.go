package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/apply"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// Moves says which objects pass to or from a release in this run.
type Moves struct {
	In map[manifest.Key]Arrival
	// Out holds the release in whose manifest each object will be, or the zero ID if it will be in none.
	Out map[manifest.Key]spec.ID
	// Offered names the objects that leave the release and stay in the cluster, for whichever release wants them next.
	Offered map[manifest.Key]bool
	// Back holds the giver of each object that the release drops before its move has ended.
	Back map[manifest.Key]spec.ID
}

// Arrival is an object that a release takes from another, or from its own hooks, manifest or crds/.
type Arrival struct {
	// From lists the releases that give it up.
	From []spec.ID
	// Before is the object as it was written there. It has no body if only the live object tells of the move.
	Before manifest.Object
}

// Takes reports whether the object comes to the release from another place of the run.
func (m Moves) Takes(key manifest.Key) bool {
	_, takes := m.In[key]
	return takes
}

func (w *Writer) isSelf(release spec.ID) bool {
	return release.Namespace == w.ID.Namespace && release.Name == w.ID.Name
}

// handOver writes the taker's name and the note of the move on an object, before the object leaves the giver's record.
func (w *Writer) handOver(ctx context.Context, object kube.Object, live *unstructured.Unstructured, giver, taker spec.ID) error {
	err := w.annotator.SetAnnotations(ctx, object, live, func(live *unstructured.Unstructured) map[string]string {
		if !helm.BelongsTo(w.ID, live) {
			return nil // its taker has been quicker
		}
		annotations := helm.OwnerAnnotations(taker)
		annotations[change.MovingAnnotation] = noteOf(live, giver, taker)
		return annotations
	})
	if err != nil {
		return fmt.Errorf("note that it is moving: %w", err)
	}
	return nil
}

// noteOf goes on naming the first giver of an object that changes hands again, since an undo gives it back to that one.
func noteOf(live *unstructured.Unstructured, giver, taker spec.ID) string {
	if first := movingFrom(live); first.Name != "" && change.MovingNote(first) != change.MovingNote(taker) {
		return change.MovingNote(first)
	}
	return change.MovingNote(giver)
}

// movingFrom names the release that a live object is moving from, if it exists and is moving.
func movingFrom(live *unstructured.Unstructured) spec.ID {
	if live == nil {
		return spec.ID{}
	}
	return change.MovingFrom(live.GetAnnotations())
}

// noteArrivals finds the wanted objects that come from other releases, by the plan or by their notes.
// Each is written with the note, so that one which is replaced on its way still has it.
func (c *convergence) noteArrivals() {
	for i, object := range c.wanted {
		givers := c.changeTo(object).WithLive(c.live[i]).Givers
		at := slices.IndexFunc(givers, func(giver spec.ID) bool { return !c.isSelf(giver) })
		if at < 0 {
			continue
		}
		c.Moves.In[object.Key()] = Arrival{From: givers, Before: c.Moves.In[object.Key()].Before}
		note := map[string]any{change.MovingAnnotation: noteOf(c.live[i], givers[at], c.ID)}
		c.wanted[i].Body = apply.BodyWith(object, nil, note).Object
	}
}

func isNoted(object kube.Object) bool { return object.Annotation(change.MovingAnnotation) != "" }

// removeNotes ends the moves of the wanted objects.
func (c *convergence) removeNotes(ctx context.Context) error {
	errs := make([]error, len(c.wanted))
	kube.Parallel(len(c.wanted), func(i int) {
		if isNoted(c.wanted[i]) || movingFrom(c.live[i]).Name != "" {
			errs[i] = c.annotator.RemoveAnnotation(ctx, c.wanted[i], change.MovingAnnotation)
		}
	})
	if err := errors.Join(errs...); err != nil {
		return fmt.Errorf("take the note of a move off: %w", err)
	}
	return nil
}

// letGo passes on an object that is not to be deleted because it is on its way somewhere. It reports whether this is one.
func (w *Writer) letGo(ctx context.Context, object kube.Object, live *unstructured.Unstructured) (bool, error) {
	key := object.Key()
	if taker := w.Moves.Out[key]; taker.Name != "" {
		return true, w.handOver(ctx, object, live, w.ID, taker)
	}
	giver := w.Moves.Back[key]
	if w.undoing {
		giver = cmp.Or(giver, movingFrom(live))
	}
	switch {
	case giver.Name != "" && !w.isSelf(giver) && helm.BelongsTo(w.ID, live):
		return true, w.giveBack(ctx, object, live, giver)
	case w.Moves.Offered[key]:
		return true, w.handOver(ctx, object, live, w.ID, w.ID)
	}
	return false, nil
}

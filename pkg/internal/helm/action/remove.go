package action

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/apply"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
)

// removeAll deletes those of the objects that are still the release's, that nothing protects and that the run
// does not want elsewhere. Neighbours of one kind go side by side.
func (w *Writer) removeAll(ctx context.Context, p past, objects []kube.Object, policy apply.DeletePolicy,
	skip func(kube.Object, *unstructured.Unstructured) bool,
) (removed []kube.Object, err error) {
	found, err := w.Objects.GetLabelled(ctx, objects, helm.ManagedByHelm)
	if err != nil {
		return nil, err
	}
	deleted, errs := make([]bool, len(objects)), make([]error, len(objects))
	for _, kind := range kube.RunsOfKinds(objects) {
		kube.Parallel(len(kind), func(n int) {
			i := kind[n]
			if object, live := objects[i], found[i]; live != nil && (w.Moves.Out[object.Key()].Name != "" || !skip(object, live)) {
				deleted[i], errs[i] = w.remove(ctx, p, object, live, policy)
			}
		})
	}
	for i, object := range objects {
		if deleted[i] {
			removed = append(removed, object)
		}
	}
	return removed, errors.Join(errs...)
}

func (w *Writer) remove(ctx context.Context, p past, object kube.Object, live *unstructured.Unstructured, policy apply.DeletePolicy) (deleted bool, err error) {
	taker, leaves := w.Moves.Out[object.Key()]
	// Helm before 3.2 left no annotations, so an object of a good revision need only not be another's.
	_, wasGood := p.good[object.Key()]
	switch unowned := helm.OwnerOf(live.GetAnnotations()).Name == ""; {
	case leaves:
		return false, w.handOver(ctx, object, live, taker)
	case w.Moves.Takes(object.Key()):
		// An undo leaves it for the next try: it was there before the run, and the file still wants it.
	case !helm.BelongsTo(w.ID, live) && (!wasGood || !unowned):
		w.Log.Warn(fmt.Sprintf("left %s alone: it does not belong to this release", object.Key()))
	case apply.Kept(object, live):
		w.Log.Warn(fmt.Sprintf("kept %s, as its resource policy asks", object.Key()))
	default:
		return w.Objects.Delete(ctx, object, live, policy)
	}
	return false, nil
}

func skipNone(kube.Object, *unstructured.Unstructured) bool { return false }

// prune deletes the objects of the past that are no longer wanted.
func (c *convergence) prune(ctx context.Context) error {
	wanted := map[manifest.Key]bool{}
	// One object can be served under two API groups.
	stays := map[types.UID]bool{}
	for i, object := range c.wanted {
		wanted[object.Key()] = true
		if c.live[i] != nil {
			stays[c.live[i].GetUID()] = true
		}
	}
	unwanted := slices.DeleteFunc(slices.Clone(c.past.all), func(object kube.Object) bool { return wanted[object.Key()] })
	_, err := c.removeOperatorLast(ctx, c.past, unwanted, c.deletion, func(object kube.Object, live *unstructured.Unstructured) bool {
		if c.isOwnNamespace(object) {
			c.Log.Warn(fmt.Sprintf("kept %s, which has left the chart but holds the release itself", object.Key()))
			return true
		}
		return stays[live.GetUID()]
	})
	return err
}

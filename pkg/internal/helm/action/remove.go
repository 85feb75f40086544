package action

import (
	"context"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/apply"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
)

// removal says how a set of objects is removed.
type removal struct {
	// action is Uninstall if the whole release goes, and otherwise Upgrade.
	action change.Action
	stored storedObjects
	policy apply.DeletePolicy
	// skip, if set, picks objects to pass over. One that moves to another release is handed over all the same.
	skip func(kube.Object, *unstructured.Unstructured) bool
}

func (r removal) skips(object kube.Object, live *unstructured.Unstructured) bool {
	return r.skip != nil && r.skip(object, live)
}

// removeAll deletes those of the objects that are still the release's, that nothing protects and that the run
// does not want elsewhere. Consecutive objects of one kind are deleted in parallel.
func (w *Writer) removeAll(ctx context.Context, objects []kube.Object, how removal) (removed []kube.Object, err error) {
	found, err := w.Objects.GetLabelled(ctx, objects, helm.ManagedByHelm)
	if err != nil {
		return nil, err
	}
	deleted, errs := make([]bool, len(objects)), make([]error, len(objects))
	for _, kind := range kube.RunsOfKinds(objects) {
		kube.Parallel(len(kind), func(n int) {
			i := kind[n]
			if object, live := objects[i], found[i]; live != nil && (w.Moves.Out[object.Key()].Name != "" || !how.skips(object, live)) {
				deleted[i], errs[i] = w.remove(ctx, object, live, how)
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

func (w *Writer) remove(ctx context.Context, object kube.Object, live *unstructured.Unstructured, how removal) (deleted bool, err error) {
	if moves, err := w.letGo(ctx, object, live); moves {
		return false, err
	}
	key := object.Key()
	_, leaves := w.Moves.Out[key]
	_, recorded := how.stored.good[key]
	unwanted := change.Change{
		Key: key, Origin: change.Chart, Before: &object.Object, Release: w.ID, Action: how.action, Recorded: recorded,
		MayLoseData: how.policy.AllowsLoss(key), Givers: w.Moves.In[key].From, Leaves: leaves,
	}
	switch op, obstacle := change.Classify(unwanted.WithLive(live), w.Options); {
	case op == change.Delete, obstacle.Is(change.LossUnknown):
		// Delete finds out the loss, and keeps the object if there is one.
		deleted, err = w.Objects.Delete(ctx, object, live, how.policy)
		if w.undoing && !deleted && err == nil {
			// The files may still want it, and not in this release.
			err = w.handOver(ctx, object, live, w.ID, w.ID)
		}
		return deleted, err
	case obstacle != nil:
		w.Log.Warn(obstacle.String())
	}
	return false, nil
}

// prune deletes the objects of the stored revisions that are no longer wanted.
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
	unwanted := slices.DeleteFunc(slices.Clone(c.stored.all), func(object kube.Object) bool { return wanted[object.Key()] })
	_, err := c.removeOperatorLast(ctx, unwanted, removal{
		action: change.Upgrade, stored: c.stored, policy: c.deletion,
		skip: func(_ kube.Object, live *unstructured.Unstructured) bool { return stays[live.GetUID()] },
	})
	return err
}

// RemoveLeftover deletes an object that an unfinished move has left in no release, unless it has changed hands since it was seen.
func (w *Writer) RemoveLeftover(ctx context.Context, seen manifest.Object) error {
	apis, err := w.Cluster.APIs(ctx)
	if err != nil {
		return err
	}
	object := kube.Object{Object: seen}
	if object.Resource, _, err = apis.ResourceInAnyVersion(object.GroupVersionKind()); err != nil {
		return err
	}
	live, err := w.Objects.Get(ctx, object)
	if err != nil || live == nil {
		return err
	}
	for _, name := range change.OwnershipAnnotations {
		if live.GetAnnotations()[name] != seen.Annotation(name) {
			return nil
		}
	}
	_, err = w.Objects.Delete(ctx, object, live, apply.DeletePolicy{})
	return err
}

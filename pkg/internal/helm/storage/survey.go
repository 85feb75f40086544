package storage

import (
	"context"
	"fmt"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/kube/journal"
	"github.com/helmright/helmright/pkg/internal/kube/suspension"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// namespaceListing is what two requests tell of all the releases of a namespace.
type namespaceListing struct {
	// heads has the records that are not superseded, and newest the highest number among them.
	heads  map[string][]Head
	newest map[string]int
	// labelled holds the suspensions and the journals of moves.
	labelled []unstructured.Unstructured
}

// Survey is Observe for the start of a run. The releases of a namespace share its lists, so a
// deployed one costs a single request, however long its history. wanted names the run's releases there.
func (s *Store) Survey(ctx context.Context, id spec.ID, wanted []string) (*History, error) {
	found, err := s.listNamespace(ctx, id.Namespace)
	if err != nil {
		return nil, err
	}
	suspends := func(object unstructured.Unstructured) bool { return object.GetLabels()[suspension.Label] == id.Name }
	if slices.ContainsFunc(found.labelled, suspends) {
		return s.Observe(ctx, id)
	}
	var superseded map[string]int
	var listing errgroup.Group
	listing.Go(func() (err error) {
		superseded, err = s.newestSuperseded(ctx, id.Namespace, found, wanted)
		return err
	})
	history, decodeErr := s.decode(ctx, found.heads[id.Name], nil)
	if err := listing.Wait(); err != nil {
		return nil, fmt.Errorf("read the releases in namespace %s: %w", id.Namespace, err)
	}
	if decodeErr == nil && superseded[id.Name] <= history.Revision && (history.Status == spec.Deployed || history.Status == spec.Absent) {
		return history, nil
	}
	return s.Observe(ctx, id)
}

// Journals is where the moves that have not ended are kept.
func (s *Store) Journals() journal.Store { return journal.Store{Suspensions: s.suspensions} }

// OpenMoves returns the moves whose journals a namespace had when it was surveyed, by their names.
func (s *Store) OpenMoves(ctx context.Context, namespace string) (map[string]journal.Move, error) {
	found, err := s.listNamespace(ctx, namespace)
	if err != nil {
		return nil, err
	}
	return s.Journals().Decode(found.labelled)
}

func (s *Store) listNamespace(ctx context.Context, namespace string) (*namespaceListing, error) {
	return s.listings.Do(ctx, namespace, func() (*namespaceListing, error) {
		found := &namespaceListing{heads: map[string][]Head{}}
		var lists errgroup.Group
		lists.Go(func() (err error) {
			found.labelled, err = s.suspensions.List(ctx, namespace)
			return err
		})
		current, err := s.backend.list(ctx, namespace, "status!=superseded")
		if err != nil {
			_ = lists.Wait() // Its error would have the same cause.
			return nil, fmt.Errorf("read the releases in namespace %s: %w", namespace, err)
		}
		for _, head := range current {
			found.heads[head.ID.Release] = append(found.heads[head.ID.Release], head)
		}
		found.newest = newestRevisions(current)
		return found, lists.Wait()
	})
}

// newestSuperseded gives the number of each release's last superseded revision, where that may be its newest.
// It is, once somebody has deleted a later record by hand.
func (s *Store) newestSuperseded(ctx context.Context, namespace string, found *namespaceListing, wanted []string) (map[string]int, error) {
	return s.superseded.Do(ctx, namespace, func() (map[string]int, error) {
		lowest := math.MaxInt32
		for _, name := range wanted {
			lowest = min(lowest, found.newest[name])
		}
		later, err := s.backend.listCached(ctx, namespace, fmt.Sprintf("status=superseded,version>%d", lowest))
		return newestRevisions(later), err
	})
}

func newestRevisions(heads []Head) map[string]int {
	newest := map[string]int{}
	for _, head := range heads {
		newest[head.ID.Release] = max(newest[head.ID.Release], head.ID.Revision)
	}
	return newest
}

// Owned finds the releases that have an owner's labels, in one namespace or, given "", in all.
func (s *Store) Owned(ctx context.Context, namespace, owner string) ([]spec.ID, error) {
	heads, err := s.backend.list(ctx, namespace, ownerLabel+"="+owner)
	seen := map[spec.ID]bool{}
	var ids []spec.ID
	for _, head := range heads {
		if id := (spec.ID{Namespace: head.ID.Namespace, Name: head.ID.Release}); !seen[id] {
			seen[id] = true
			ids = append(ids, id)
		}
	}
	return ids, err
}

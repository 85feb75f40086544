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

// namespaceListing is what three requests tell of all the releases of a namespace.
type namespaceListing struct {
	heads map[string][]Head
	// labelled holds the suspensions and the journals of moves.
	labelled []unstructured.Unstructured
}

// Survey is Observe for the start of a run. The releases of a namespace share its lists, so a
// deployed one costs a single request, however long its history. wanted names the run's releases there.
func (s *Store) Survey(ctx context.Context, id spec.ID, wanted []string) (*History, error) {
	found, err := s.listings.Do(ctx, id.Namespace, func() (*namespaceListing, error) { return s.listNamespace(ctx, id.Namespace, wanted) })
	if err != nil {
		return nil, err
	}
	suspends := func(object unstructured.Unstructured) bool { return object.GetLabels()[suspension.Label] == id.Name }
	if !slices.ContainsFunc(found.labelled, suspends) {
		history, err := s.decode(ctx, found.heads[id.Name], nil)
		if err == nil && (history.Status == spec.Deployed || history.Status == spec.Absent) {
			return history, nil
		}
	}
	return s.Observe(ctx, id)
}

// Journals is where the moves that have not ended are kept.
func (s *Store) Journals() journal.Store { return journal.Store{Suspensions: s.suspensions} }

// OpenMoves returns the moves whose journals a namespace had when it was surveyed, by their names.
func (s *Store) OpenMoves(ctx context.Context, namespace string) (map[string]journal.Move, error) {
	found, err := s.listings.Do(ctx, namespace, func() (*namespaceListing, error) { return s.listNamespace(ctx, namespace, nil) })
	if err != nil {
		return nil, err
	}
	return s.Journals().Decode(found.labelled)
}

func (s *Store) listNamespace(ctx context.Context, namespace string, wanted []string) (*namespaceListing, error) {
	found := &namespaceListing{heads: map[string][]Head{}}
	var lists errgroup.Group
	lists.Go(func() (err error) {
		found.labelled, err = s.suspensions.List(ctx, namespace)
		return err
	})
	if err := s.listRecords(ctx, namespace, wanted, found.heads); err != nil {
		_ = lists.Wait() // Its error would have the same cause.
		return nil, fmt.Errorf("read the releases in namespace %s: %w", namespace, err)
	}
	return found, lists.Wait()
}

func (s *Store) listRecords(ctx context.Context, namespace string, wanted []string, into map[string][]Head) error {
	newest := map[string]int{}
	current, err := s.backend.list(ctx, namespace, "status!=superseded")
	if err != nil {
		return err
	}
	for _, head := range current {
		into[head.ID.Release] = append(into[head.ID.Release], head)
		newest[head.ID.Release] = max(newest[head.ID.Release], head.ID.Revision)
	}
	// The newest revision may itself be superseded, once somebody has deleted a later record by hand.
	lowest := math.MaxInt32
	for _, name := range wanted {
		lowest = min(lowest, newest[name])
	}
	later, err := s.backend.listCached(ctx, namespace, fmt.Sprintf("status=superseded,version>%d", lowest))
	for _, head := range later {
		if head.ID.Revision > newest[head.ID.Release] {
			into[head.ID.Release] = append(into[head.ID.Release], head)
		}
	}
	return err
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

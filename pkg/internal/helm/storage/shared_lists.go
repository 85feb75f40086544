package storage

import (
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/semaphore"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/helmright/helmright/pkg/internal/once"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// listQueue lets the releases of one namespace share lists of their records, one list at a time.
// A server that cannot answer from its cache reads all of the namespace's Secrets for each list, whatever the selector.
type listQueue struct {
	turn *semaphore.Weighted

	mu sync.Mutex
	// open has not been sent, so it will show all that was written before a release joins it.
	open *sharedList
}

type sharedList struct {
	releases []string
	// heads is the answer, under the only key.
	heads once.Map[struct{}, []Head]
}

// listHeads gives a release's records from a list that is sent after it is called.
func (s *Store) listHeads(ctx context.Context, id spec.ID) ([]Head, error) {
	if len(validation.IsValidLabelValue(id.Name)) > 0 {
		return nil, nil // no record can have this name, and it would break the selector for the others
	}
	stored, _ := s.listQueues.LoadOrStore(id.Namespace, &listQueue{turn: semaphore.NewWeighted(1)})
	queue := stored.(*listQueue)
	list := queue.join(id.Name)
	heads, err := list.heads.Do(ctx, struct{}{}, func() ([]Head, error) {
		if queue.turn.Acquire(ctx, 1) != nil {
			return nil, context.Cause(ctx)
		}
		defer queue.turn.Release(1)
		queue.close(list)
		return s.backend.list(ctx, id.Namespace, namesSelector(list.releases))
	})
	return slices.DeleteFunc(slices.Clone(heads), func(head Head) bool { return head.ID.Release != id.Name }), err
}

func (q *listQueue) join(release string) *sharedList {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.open == nil || len(q.open.releases) == maxNamesInSelector {
		q.open = &sharedList{}
	}
	q.open.releases = append(q.open.releases, release)
	return q.open
}

func (q *listQueue) close(list *sharedList) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.open == list {
		q.open = nil
	}
}

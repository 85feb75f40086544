package action

import (
	"cmp"
	"context"
	"fmt"

	"github.com/helmright/helmright/pkg/internal/helm/storage"
)

// Rollback writes a new revision with what an earlier one deployed. It deletes no protected object.
// history must be as Observe gave it under the Lease. The error is ErrConflict only if nothing was written.
func (w *Writer) Rollback(ctx context.Context, history *storage.History, revision int, content storage.Content) error {
	w.undoing = true
	a, err := w.prepareRollback(ctx, history, revision, content)
	if err == nil {
		a.planned = true
		err = cmp.Or(a.check(ctx, a.record.Hooks, rollingBack), w.interrupted())
	}
	if err == nil {
		err = w.Records.Begin(ctx, history, a.record)
	}
	if err != nil {
		return err
	}
	return w.conclude(ctx, history, a.run(ctx, a.record.Info.Description))
}

func (w *Writer) prepareRollback(ctx context.Context, history *storage.History, revision int, content storage.Content) (*attempt, error) {
	// The checkout has no part in what a rollback deploys.
	restored := history.ProvenanceOf(revision)
	w.Records.Provenance.Commit, w.Records.Provenance.Dirty = restored.Commit, restored.Dirty
	a, err := w.newAttempt(ctx, history, rollingBack, content.Manifest)
	if err != nil {
		return nil, err
	}
	a.record, err = w.Records.Draft(history, content, rollingBack.pending, fmt.Sprintf("Rollback to %d", revision))
	return a, err
}

package action

import (
	"context"
	"errors"
	"fmt"

	"github.com/helmright/helmright/pkg/internal/helm/storage"
)

// Verify runs the tests and the soak that the newest revision, which is deployed, has not passed.
// After a failure the revision stays unverified, unless the release asks to be undone.
func (w *Writer) Verify(ctx context.Context, history *storage.History) error {
	err := w.runChecks(ctx, history)
	undoes := w.Options.Atomic || w.Options.RollbackOnFailure
	if err != nil && undoes && w.interrupted() == nil && ctx.Err() == nil && !errors.Is(err, storage.ErrConflict) {
		err = w.undoUnverified(ctx, history, err)
	}
	if errors.Is(err, storage.ErrConflict) {
		return errors.New(err.Error()) // the caller would take it to mean that nothing was written
	}
	return err
}

func (w *Writer) runChecks(ctx context.Context, history *storage.History) error {
	left := history.Newest().Unverified()
	if left.Test {
		if err := w.AwaitReady(ctx, history); err != nil {
			return err
		}
		if _, err := w.Test(ctx, history, false, false); err != nil {
			return err
		}
		left.Test = false
		if err := w.Records.SetUnverified(ctx, history, left); err != nil {
			return err
		}
	}
	if left.Soak == 0 {
		return nil
	}
	if err := w.Soak(ctx, history, left.Soak); err != nil {
		return err
	}
	left.Soak = 0
	return w.Records.SetUnverified(ctx, history, left)
}

func (w *Writer) undoUnverified(ctx context.Context, history *storage.History, failure error) error {
	first, err := w.Records.Reject(ctx, history, fmt.Sprintf("Release %q failed: %v", w.ID.Name, failure))
	if err != nil {
		return fmt.Errorf("%w; %w", failure, err)
	}
	rejected := &attempt{convergence: convergence{Writer: w}, history: history, record: history.Newest()}
	return rejected.undo(ctx, failure, first)
}

package storage

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/helmright/helmright/pkg/internal/spec"
)

// maxRemovals is how many records are deleted at once.
const maxRemovals = 16

// Trim deletes the oldest records past historyMax, but none that a recovery would need.
func (w *Writer) Trim(ctx context.Context, history *History) {
	excess := len(history.heads) - w.Options.HistoryMax
	if w.Options.HistoryMax <= 0 {
		return
	}
	needed := map[RecordID]bool{}
	for i, record := range history.sinceGood {
		repeated := i+1 < len(history.sinceGood) && history.sinceGood[i+1].Manifest == record.Manifest
		needed[record.ID] = !repeated || !record.neverSucceeded()
	}
	if id, found := history.fallback(); found {
		needed[id] = true
	}
	spare := slices.DeleteFunc(slices.Clone(history.heads), func(head Head) bool { return needed[head.ID] })
	if err := w.removeAll(ctx, spare[:min(max(excess, 0), len(spare))]); err != nil {
		w.Log.Warn(fmt.Sprintf("could not keep to historyMax: %v", err))
	}
}

// removeAll deletes records in parallel.
func (w *Writer) removeAll(ctx context.Context, heads []Head) error {
	var removals errgroup.Group
	removals.SetLimit(maxRemovals)
	for _, head := range heads {
		removals.Go(func() error {
			if err := w.backend.remove(ctx, head, w.dryRun()); err != nil {
				return fmt.Errorf("delete revision %d: %w", head.ID.Revision, err)
			}
			return nil
		})
	}
	return removals.Wait()
}

// Purge deletes the release's records and nothing else. The newest goes last, so that
// an interruption cannot bring an older revision back.
func (w *Writer) Purge(ctx context.Context, history *History) error {
	older := max(len(history.heads)-1, 0)
	for _, heads := range [][]Head{history.heads[:older], history.heads[older:]} {
		if err := w.removeAll(ctx, heads); err != nil {
			return err
		}
	}
	if w.DryRun {
		return nil
	}
	left, err := w.listHeads(ctx, w.ID)
	if err != nil {
		return fmt.Errorf("read the release's records back: %w", err)
	}
	if len(left) > 0 {
		return fmt.Errorf("its record %s is still there; look at its finalizers, %v", left[0].ID.objectName(), left[0].Metadata.Finalizers)
	}
	w.Latest = Summary{Status: spec.Absent}
	return nil
}

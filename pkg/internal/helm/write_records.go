package helm

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/release"
	helmtime "helm.sh/helm/v3/pkg/time"

	"github.com/helmright/helmright/pkg/internal/deploy/decide"
)

// maxDescription keeps a long error from filling the record.
const maxDescription = 1024

// draft makes the record of a new revision, not yet stored.
func (w *Writer) draft(history *History, content release.Release, status decide.Status, description string) (*Record, error) {
	now := helmtime.Now()
	content.Name, content.Namespace, content.Version = w.ID.Name, w.ID.Namespace, history.Revision+1
	content.Info = &release.Info{
		FirstDeployed: now, LastDeployed: now, Status: release.Status(status), Description: description, Notes: content.Info.Notes,
	}
	head := Head{ID: RecordID{w.ID.Namespace, w.ID.Name, content.Version}}
	if !history.Status.Gone() {
		content.Info.FirstDeployed = history.newest.Info.FirstDeployed
		head.Metadata.Labels = history.newest.userLabels()
	}
	raw, err := json.Marshal(struct {
		release.Release
		Annex *annex `json:"helmright"`
	}{content, w.annexFor(content.Config)})
	if err != nil {
		return nil, fmt.Errorf("encode the release's record: %w", err)
	}
	record, err := newRecord(head, raw)
	if err != nil {
		return nil, err
	}
	record.setLabels(w.Options.RecordLabels)
	record.setHolder(w.Holder)
	if status == decide.PendingInstall {
		record.setLabels(map[string]string{firstLabel: record.revisionStamp()})
	}
	if w.Mark.Owner != "" {
		record.setMark(w.Mark)
	}
	return record, nil
}

// begin stores a new revision. Of two runs that try the same one, the second gets ErrMoved.
func (w *Writer) begin(ctx context.Context, history *History, record *Record) error {
	err := w.store.create(ctx, record, w.dryRun)
	if errors.Is(err, ErrMoved) {
		// A retried request may have met its own first try.
		if stored, readErr := w.store.get(ctx, record.ID); readErr == nil && bytes.Equal(stored.raw, record.raw) {
			record.Metadata, err = stored.Metadata, nil
		}
	}
	if err != nil {
		return fmt.Errorf("store revision %d: %w", record.ID.Revision, err)
	}
	history.heads, history.lineage = append(history.heads, record.Head), append(history.lineage, record)
	history.newest, history.Revision = record, record.ID.Revision
	w.note(record)
	return nil
}

// save stores the record's info and hooks. It keeps labels and the like that others have added
// meanwhile, and fails with ErrMoved if they changed the release itself.
func (w *Writer) save(ctx context.Context, record *Record) error {
	if w.dryRun != nil {
		return nil
	}
	before := record.raw
	after, err := record.revised()
	if err != nil {
		return err
	}
	record.raw = after
	for attempt := 1; ; attempt++ {
		if err = w.store.update(ctx, record, nil); !errors.Is(err, ErrMoved) || attempt == 5 {
			break
		}
		stored, readErr := w.store.get(ctx, record.ID)
		// An earlier write of ours that seemed to fail may have arrived all the same.
		if readErr != nil || !slices.ContainsFunc(append(record.unsure, before, after), func(raw []byte) bool { return bytes.Equal(raw, stored.raw) }) {
			break
		}
		ours := record.Metadata.Labels
		record.Metadata = stored.Metadata
		maps.DeleteFunc(ours, func(name, _ string) bool { return !strings.HasPrefix(name, labelPrefix) })
		record.setLabels(ours)
	}
	if err != nil {
		record.raw, record.unsure = before, append(record.unsure, after)
		return fmt.Errorf("store revision %d as %s: %w", record.ID.Revision, record.Info.Status, err)
	}
	record.Status, record.unsure = record.Info.Status, nil
	w.note(record)
	return nil
}

func (w *Writer) note(record *Record) {
	if record.ID.Revision >= w.Outcome.Revision {
		w.Outcome.Status, w.Outcome.Revision = record.Status, record.ID.Revision
	}
}

func (w *Writer) setStatus(ctx context.Context, record *Record, status decide.Status, description string) error {
	description = w.masker.Mask(description)
	if len(description) > maxDescription {
		description = strings.ToValidUTF8(description[:maxDescription], "") + "..."
	}
	record.Info.Status, record.Info.Description = status, description
	return w.save(ctx, record)
}

// Abandon marks a revision in progress as failed, once its owner is known to be gone.
func (w *Writer) Abandon(ctx context.Context, history *History) error {
	if !history.Status.InProgress() {
		return nil
	}
	record := history.newest
	if record.Status == decide.Uninstalling && record.Info.Deleted.IsZero() {
		// The time is what remembers that the release may have been deployed.
		record.Info.Deleted = helmtime.Now()
	}
	w.Log.Info(fmt.Sprintf("revision %d was left %s; marking it failed", record.ID.Revision, record.Status))
	return w.setStatus(ctx, record, decide.Failed, fmt.Sprintf("Abandoned while %s; marked failed by helmright", record.Status))
}

// Remark puts the Writer's mark on the newest revision, unless it is there.
func (w *Writer) Remark(ctx context.Context, history *History) error {
	if mark, current := history.newest.Mark(); current && mark == w.Mark {
		return nil
	}
	history.newest.setMark(w.Mark)
	return w.save(ctx, history.newest)
}

// supersede relabels every deployed revision but the newest.
func (w *Writer) supersede(ctx context.Context, history *History) error {
	for i, head := range history.heads {
		if head.Status != decide.Deployed || head.ID == history.newest.ID {
			continue
		}
		record := history.good
		if record == nil || record.ID != head.ID {
			var err error
			if record, err = w.store.get(ctx, head.ID); err != nil {
				return err
			}
		}
		if err := w.setStatus(ctx, record, decide.Superseded, record.Info.Description); err != nil {
			return err
		}
		history.heads[i].Status = decide.Superseded
	}
	return nil
}

// commit makes the newest revision the deployed one, and reads that back. The old one is superseded
// first: a crash in between then leaves a pending revision to recover, not two deployed ones.
func (w *Writer) commit(ctx context.Context, history *History, description string) error {
	if err := w.supersede(ctx, history); err != nil {
		return err
	}
	record := history.newest
	if err := w.setStatus(ctx, record, decide.Deployed, description); err != nil {
		return err
	}
	history.good, history.lineage = record, []*Record{record}
	stored, err := w.store.get(ctx, record.ID)
	if err != nil {
		return fmt.Errorf("read revision %d back: %w", record.ID.Revision, err)
	}
	if w.note(stored); stored.Status != decide.Deployed {
		return fmt.Errorf("revision %d reads back as %s: somebody else is writing the release", record.ID.Revision, stored.Status)
	}
	return nil
}

// trim deletes the oldest records past historyMax, but none that a recovery would need.
func (w *Writer) trim(ctx context.Context, history *History) {
	excess := len(history.heads) - w.Options.HistoryMax
	if w.Options.HistoryMax <= 0 || w.interrupted() != nil {
		return
	}
	needed := map[RecordID]bool{}
	for i, record := range history.lineage {
		repeated := i+1 < len(history.lineage) && history.lineage[i+1].Manifest == record.Manifest
		needed[record.ID] = !repeated || !record.neverSucceeded()
	}
	for _, head := range history.heads {
		if excess <= 0 || needed[head.ID] {
			continue
		}
		if err := w.store.remove(ctx, head, nil); err != nil {
			w.Log.Warn(fmt.Sprintf("could not delete revision %d, which is past historyMax: %v", head.ID.Revision, err))
			return
		}
		excess--
	}
}

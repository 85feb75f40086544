package storage

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/release"
	helmtime "helm.sh/helm/v3/pkg/time"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmright/helmright/pkg/internal/spec"
)

// maxDescription keeps a long error from filling the record.
const maxDescription = 1024

// Writer writes the records of one release, one at a time, and keeps the History that it is given up to date.
type Writer struct {
	*Store
	ID      spec.ID
	Options spec.Options
	// Holder is the run's ID if it holds the release's Lease.
	Holder string
	// OwnerLabels go on each new revision, if they name an owner.
	OwnerLabels OwnerLabels
	// Provenance goes on each new revision, if it names a run.
	Provenance spec.Provenance
	// Environment goes on each new revision, unless it is empty.
	Environment string
	// Checks go on each new revision of an install or upgrade, as outstanding.
	Checks spec.Checks
	// ServerSide has each new revision say that it is applied server-side.
	ServerSide bool
	Log        *slog.Logger
	// DryRun has the server check each write and store nothing.
	DryRun bool

	// Latest is the release's state as it was last read back or written.
	Latest Summary
}

func (w *Writer) dryRun() []string {
	if w.DryRun {
		return []string{metav1.DryRunAll}
	}
	return nil
}

// Draft makes the record of a new revision, not yet stored.
func (w *Writer) Draft(history *History, deployed Content, status spec.Status, description string) (*Record, error) {
	now := helmtime.Now()
	content := deployed.release()
	content.Name = w.ID.Name
	content.Namespace = w.ID.Namespace
	content.Version = history.Revision + 1
	content.Info = &release.Info{
		FirstDeployed: now, LastDeployed: now, Status: release.Status(status), Description: description, Notes: content.Info.Notes,
	}
	head := Head{ID: RecordID{w.ID.Namespace, w.ID.Name, content.Version}}
	if !history.Status.Gone() {
		content.Info.FirstDeployed = history.newest.Info.FirstDeployed
		head.Metadata.Labels = history.newest.userLabels()
	}
	type ownFields struct {
		*extension
		spec.Provenance
	}
	info := struct {
		*release.Info
		RollbackRevision int `json:"rollback_revision,omitempty"`
	}{Info: content.Info}
	if status == spec.PendingRollback {
		info.RollbackRevision = describedTarget(description)
	}
	raw, err := json.Marshal(struct {
		Own  ownFields `json:"helmright"`
		Info any       `json:"info"`
		release.Release
		ApplyMethod string `json:"apply_method,omitempty"`
	}{ownFields{w.newExtension(deployed), w.Provenance}, info, content, w.applyMethod(history)})
	if err != nil {
		return nil, fmt.Errorf("encode the release's record: %w", err)
	}
	record, err := newRecord(head, raw)
	if err != nil {
		return nil, err
	}
	record.setLabels(w.Options.RecordLabels)
	if !history.Status.Gone() {
		// As with Helm's --labels, null takes an inherited label off.
		maps.DeleteFunc(record.Metadata.Labels, func(name, _ string) bool { return w.Options.RecordLabels[name] == "null" })
	}
	// A rollback may come from no file, and so never takes the protection back.
	record.setProtectData(w.Options.ProtectData || status == spec.PendingRollback && history.ProtectData)
	record.setUnverified(w.checksOf(history, record))
	record.setHolder(w.Holder)
	record.setProvenance(w.Provenance)
	record.setEnvironment(w.Environment)
	if info.RollbackRevision > 0 {
		record.setRollbackTarget(info.RollbackRevision)
	}
	if status == spec.PendingInstall {
		record.setLabels(map[string]string{firstLabel: record.revisionStamp()})
	}
	if w.OwnerLabels.Owner != "" {
		record.setOwnerLabels(w.OwnerLabels)
	}
	return record, nil
}

// applyMethod is what Helm 4 would record. Helm 3 records nothing, which Helm 4 reads as client-side.
func (w *Writer) applyMethod(history *History) string {
	switch {
	case w.ServerSide:
		return "ssa"
	case w.Options.Helm4 || history.newest != nil && history.newest.ApplyMethod != "":
		return "csa"
	}
	return ""
}

// Begin stores a new revision. Of two runs that try the same one, the second gets ErrConflict.
func (w *Writer) Begin(ctx context.Context, history *History, record *Record) error {
	err := w.backend.create(ctx, record, w.dryRun())
	if errors.Is(err, ErrConflict) {
		// The first attempt of a retried request may have stored the record.
		if stored, readErr := w.backend.get(ctx, record.ID); readErr == nil && bytes.Equal(stored.raw, record.raw) {
			record.Metadata = stored.Metadata
			err = nil
		}
	}
	if err != nil {
		return fmt.Errorf("store revision %d: %w", record.ID.Revision, err)
	}
	history.heads = append(history.heads, record.Head)
	history.sinceGood = append(history.sinceGood, record)
	history.newest = record
	history.Revision = record.ID.Revision
	history.ServerSide = record.ApplyMethod == "ssa"
	w.updateLatest(record)
	return nil
}

// Save stores the record's info and hooks. It keeps labels and the like that others have added
// meanwhile, and fails with ErrConflict if they changed the release itself.
func (w *Writer) Save(ctx context.Context, record *Record) error {
	if w.DryRun {
		return nil
	}
	before := record.raw
	after, err := record.revised()
	if err != nil {
		return err
	}
	record.raw = after
	for attempt := 1; ; attempt++ {
		if err = w.backend.update(ctx, record, nil); !errors.Is(err, ErrConflict) || attempt == 5 {
			break
		}
		stored, readErr := w.backend.get(ctx, record.ID)
		// An earlier write of ours that seemed to fail may have arrived all the same.
		written := append(record.maybeStored, before, after)
		if readErr != nil || !slices.ContainsFunc(written, func(raw []byte) bool { return bytes.Equal(raw, stored.raw) }) {
			break
		}
		ours := record.Metadata.Labels
		record.Metadata = stored.Metadata
		maps.DeleteFunc(ours, func(name, _ string) bool { return !strings.HasPrefix(name, labelPrefix) })
		record.setLabels(ours)
	}
	if err != nil {
		record.raw = before
		record.maybeStored = append(record.maybeStored, after)
		return fmt.Errorf("store revision %d as %s: %w", record.ID.Revision, record.Info.Status, err)
	}
	record.Status = record.Info.Status
	record.maybeStored = nil
	w.updateLatest(record)
	return nil
}

func (w *Writer) updateLatest(record *Record) {
	if record.ID.Revision >= w.Latest.Revision {
		w.Latest.Status = record.Status
		w.Latest.Revision = record.ID.Revision
	}
}

// SetStatus stores a status, and a description with its secrets masked.
func (w *Writer) SetStatus(ctx context.Context, record *Record, status spec.Status, description string) error {
	description = w.masker.For(w.ID.Name).Mask(description)
	if len(description) > maxDescription {
		description = strings.ToValidUTF8(description[:maxDescription], "") + "..."
	}
	record.Info.Status = status
	record.Info.Description = description
	return w.Save(ctx, record)
}

// MarkFailed marks a revision in progress as failed, once its owner is known to be gone.
func (w *Writer) MarkFailed(ctx context.Context, history *History) error {
	if !history.Status.InProgress() {
		return nil
	}
	record := history.newest
	if record.Status == spec.Uninstalling && record.Info.Deleted.IsZero() {
		// Once the status is failed, only this time shows that the release may have been deployed.
		record.Info.Deleted = helmtime.Now()
	}
	w.Log.Info(fmt.Sprintf("revision %d was left %s; marking it failed", record.ID.Revision, record.Status))
	return w.SetStatus(ctx, record, spec.Failed, fmt.Sprintf("Abandoned while %s; marked failed by helmright", record.Status))
}

// SetOwnerLabels puts the Writer's owner labels on the newest revision, unless they are there.
func (w *Writer) SetOwnerLabels(ctx context.Context, history *History) error {
	if owned, current := history.newest.OwnerLabels(); current && owned == w.OwnerLabels {
		return nil
	}
	history.newest.setOwnerLabels(w.OwnerLabels)
	return w.Save(ctx, history.newest)
}

// Supersede relabels every deployed revision but the newest.
func (w *Writer) Supersede(ctx context.Context, history *History) error {
	for i, head := range history.heads {
		if head.Status != spec.Deployed || head.ID == history.newest.ID {
			continue
		}
		record := history.good
		if record == nil || record.ID != head.ID {
			var err error
			if record, err = w.backend.get(ctx, head.ID); err != nil {
				return err
			}
		}
		if err := w.SetStatus(ctx, record, spec.Superseded, record.Info.Description); err != nil {
			return err
		}
		history.heads[i].Status = spec.Superseded
	}
	return nil
}

// Commit makes the newest revision the deployed one, and checks the answer. The old one is superseded
// first: a crash in between then leaves a pending revision to recover, not two deployed ones.
func (w *Writer) Commit(ctx context.Context, history *History, description string) error {
	if err := w.Supersede(ctx, history); err != nil {
		return err
	}
	record := history.newest
	if err := w.SetStatus(ctx, record, spec.Deployed, description); err != nil {
		return err
	}
	history.good = record
	history.sinceGood = []*Record{record}
	// The server answers a write with what it has stored.
	if stored := record.Metadata.Labels["status"]; spec.Status(stored) != spec.Deployed {
		w.Latest.Status = spec.Status(stored)
		return fmt.Errorf("revision %d reads back as %s: somebody else is writing the release", record.ID.Revision, stored)
	}
	return nil
}

// BeginUninstall marks the newest revision as uninstalling. An uninstall that is resumed keeps the time at which it began.
func (w *Writer) BeginUninstall(ctx context.Context, history *History, resumed bool) error {
	record := history.newest
	if !resumed {
		record.Info.Deleted = helmtime.Now()
	}
	record.setHolder(w.Holder)
	return w.SetStatus(ctx, record, spec.Uninstalling, "Deletion in progress")
}

// CheckUpdate tries the permission to update records, on one that need not exist: the server checks permissions first.
func (w *Writer) CheckUpdate(ctx context.Context, history *History) error {
	probe := &Record{
		Head: Head{ID: RecordID{w.ID.Namespace, w.ID.Name, history.Revision + 1}, Metadata: metav1.ObjectMeta{ResourceVersion: "1"}},
	}
	if err := w.backend.update(ctx, probe, []string{metav1.DryRunAll}); apierrors.IsForbidden(err) {
		return fmt.Errorf("update its record: %w", err)
	}
	return nil
}

// CheckCreate tries to store a new revision as a dry run.
func (w *Writer) CheckCreate(ctx context.Context, record *Record) error {
	if err := w.backend.create(ctx, record, []string{metav1.DryRunAll}); err != nil {
		return fmt.Errorf("store its record: %w", err)
	}
	return nil
}

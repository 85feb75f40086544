package storage

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/helmright/helmright/pkg/internal/spec"
)

// History is a release's records, of which only those that matter are decoded.
type History struct {
	Summary
	// heads is oldest first. For a deployed release, Survey leaves out the superseded ones.
	heads  []Head
	newest *Record
	// good is the last revision that is known to have succeeded, or nil.
	good *Record
	// sinceGood holds every revision that may have left something in the cluster: good and all later ones.
	sinceGood []*Record
}

// Summary is the part of a History that a plan keeps.
type Summary struct {
	Status   spec.Status
	Revision int
	// UID tells the record from one of the same number after a reinstall.
	UID           string
	Chart         string
	ChartVersion  string
	FirstDeployed time.Time
	Updated       time.Time
	Suspension    *spec.Suspension
	// Environment is empty if the newest revision names none.
	Environment string
	// ProtectData is set if the release was last deployed with protectData: true.
	ProtectData bool
	// Unverified holds the checks that the newest revision has not passed.
	Unverified spec.Checks
	// OwnerLabels are zero unless they were written for the newest revision itself.
	OwnerLabels OwnerLabels

	NeverDeployed bool
	Leased        bool
	ServerSide    bool
	// BeforeWait is set if Updated is the start of a hook that the wait has yet to follow.
	BeforeWait bool
	// RecordVersion changes with every write to the newest record.
	RecordVersion string
}

// SameRevision reports whether nothing was deployed or removed between two observations.
func (s Summary) SameRevision(other Summary) bool {
	return s.Status == other.Status && s.Revision == other.Revision && s.UID == other.UID
}

// Observe reads a release's history and suspension as they are now. If a record cannot be
// decoded, the error is an *UnreadableError and the History holds what the labels say.
//
// It reads the two in parallel. That is safe under a Lease, because `suspend` waits until the Lease is free.
func (s *Store) Observe(ctx context.Context, id spec.ID) (*History, error) {
	var suspension *spec.Suspension
	var suspensionRead errgroup.Group
	suspensionRead.Go(func() (err error) {
		suspension, err = s.suspensions.Suspension(ctx, id)
		return err
	})
	history, err := s.readHistory(ctx, id)
	suspensionErr := suspensionRead.Wait()
	if history == nil {
		return nil, err
	}
	if suspensionErr != nil {
		return nil, suspensionErr
	}
	history.Suspension = suspension
	return history, err
}

func (s *Store) readHistory(ctx context.Context, id spec.ID) (*History, error) {
	for attempt := 1; ; attempt++ {
		// The newest revision is most likely the one that was seen last, so it is read beside the list.
		var likely *Record
		var prefetch errgroup.Group
		seen, _ := s.lastSeen.Load(spec.ID{Namespace: id.Namespace, Name: id.Name})
		if guess, ok := seen.(RecordID); ok {
			prefetch.Go(func() (err error) {
				likely, err = s.keptOrRead(ctx, guess)
				return err
			})
		}
		heads, err := s.listHeads(ctx, id)
		if prefetch.Wait() != nil {
			likely = nil // decode reads it again if it is needed
		}
		if err != nil {
			return nil, fmt.Errorf("read its status: %w", err)
		}
		history, err := s.decode(ctx, heads, likely)
		if !errors.Is(err, ErrConflict) || attempt == 5 {
			return history, err
		}
	}
}

// Keep saves the next observation of a release from reading its newest record again, unless that has changed.
// The caller must be done with the history.
func (s *Store) Keep(history *History) {
	if history.newest != nil {
		s.kept.Store(history.newest.ID, history.newest)
	}
}

func (s *Store) keptOrRead(ctx context.Context, id RecordID) (*Record, error) {
	if kept, ok := s.kept.LoadAndDelete(id); ok {
		return kept.(*Record), nil
	}
	return s.backend.get(ctx, id)
}

// decode reads the records that matter. known, if not nil, saves a request if it is one of them and has not changed.
func (s *Store) decode(ctx context.Context, heads []Head, known *Record) (*History, error) {
	slices.SortFunc(heads, func(a, b Head) int { return a.ID.Revision - b.ID.Revision })
	history := &History{heads: heads, Summary: Summary{Status: spec.Absent}}
	if len(heads) == 0 {
		return history, nil
	}
	last := heads[len(heads)-1]
	history.Summary = Summary{
		Status: last.Status, Revision: last.ID.Revision, UID: string(last.Metadata.UID),
		Updated: last.Metadata.CreationTimestamp.Time, RecordVersion: last.Metadata.ResourceVersion, Environment: last.Environment(),
		ProtectData: last.ProtectsData(),
	}
	s.lastSeen.Store(spec.ID{Namespace: last.ID.Namespace, Name: last.ID.Release}, last.ID)
	err := history.readBackToGood(func(head Head) (*Record, error) {
		if known != nil && known.ID == head.ID && known.Metadata.ResourceVersion == head.Metadata.ResourceVersion {
			return known, nil
		}
		return s.backend.get(ctx, head.ID)
	})
	if Unreadable(err) {
		return history, err
	} else if err != nil {
		return nil, fmt.Errorf("read its status: %w", err)
	}
	history.summarize()
	return history, nil
}

// readBackToGood decodes records from the newest back to the last good one, or to the last uninstall.
func (h *History) readBackToGood(read func(Head) (*Record, error)) error {
	// A superseded revision may have been a failed one, so it counts as good only if none is deployed.
	goodStatus := spec.Superseded
	for _, head := range slices.Backward(h.heads[:len(h.heads)-1]) {
		if head.Status == spec.Deployed {
			goodStatus = spec.Deployed
		}
	}
	defer func() { slices.Reverse(h.sinceGood) }()
	// maybeDeployed turns true at the first sign that a revision may have been deployed.
	maybeDeployed := false
	next := h.Revision + 1
	for _, head := range slices.Backward(h.heads) {
		record, err := read(head)
		if err != nil {
			return err
		}
		if h.newest == nil {
			h.newest = record
		}
		maybeDeployed = maybeDeployed || record.ID.Revision != next-1
		next = record.ID.Revision
		if record.endsAnUninstall() {
			h.NeverDeployed = h.NeverDeployed || !maybeDeployed
			return nil
		}
		h.sinceGood = append(h.sinceGood, record)
		if record.Status == spec.Deployed || record.Status == goodStatus {
			h.good = record
			h.NeverDeployed = false
			return nil
		}
		maybeDeployed = maybeDeployed || !record.neverSucceeded()
		if !maybeDeployed && (next == 1 || record.Metadata.Labels[firstLabel] == record.revisionStamp()) {
			h.NeverDeployed = true
		}
	}
	return nil
}

// endsAnUninstall also knows an uninstalled record that `helm install --replace` has relabelled.
func (r *Record) endsAnUninstall() bool {
	return r.Status == spec.Uninstalled ||
		r.Status == spec.Superseded && !r.Info.Deleted.IsZero() && r.Info.Description == "superseded by new release"
}

func (r *Record) neverSucceeded() bool {
	return r.Info.Deleted.IsZero() && (r.Status == spec.Failed || r.Status.InProgress() && r.Status != spec.Uninstalling)
}

func (h *History) summarize() {
	record := h.newest
	h.Status = record.Status
	h.UID = string(record.Metadata.UID)
	h.RecordVersion = record.Metadata.ResourceVersion
	h.Chart = record.Chart.Metadata.Name
	h.ChartVersion = record.Chart.Metadata.Version
	h.FirstDeployed = record.Info.FirstDeployed.Time
	h.Updated = record.lastSignOfLife()
	h.Environment = record.Environment()
	h.ProtectData = record.ProtectsData()
	h.Unverified = record.Unverified()
	h.BeforeWait = record.mayBeBeforeWait()
	h.Leased = record.leased()
	h.ServerSide = record.ApplyMethod == "ssa"
	if owned, current := record.OwnerLabels(); current {
		h.OwnerLabels = owned
	}
}

// Baseline is what a new render is compared with: the last good revision, or else the newest.
// It is empty for a release that is gone.
func (h *History) Baseline() (stream string, hooks Hooks) {
	switch {
	case h.good != nil:
		return h.good.Manifest, h.good.Hooks
	case len(h.sinceGood) > 0 && !h.NeverDeployed:
		return h.newest.Manifest, h.newest.Hooks
	}
	return "", nil
}

// ManifestsSinceLastGood joins the manifests of every revision that may have objects in the cluster.
func (h *History) ManifestsSinceLastGood() string {
	var stream strings.Builder
	for _, record := range h.sinceGood {
		stream.WriteString("\n---\n" + record.Manifest)
	}
	return stream.String()
}

// Heads lists the revisions, oldest first.
func (h *History) Heads() []Head { return h.heads }

// Newest is the newest revision, or nil.
func (h *History) Newest() *Record { return h.newest }

// LastGood is the last revision that is known to have succeeded, or nil.
func (h *History) LastGood() *Record { return h.good }

// SinceLastGood lists every revision that may have left something in the cluster, oldest first.
func (h *History) SinceLastGood() []*Record { return h.sinceGood }

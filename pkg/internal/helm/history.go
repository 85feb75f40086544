package helm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/helmright/helmright/pkg/internal/deploy/decide"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// History is a release's records, of which only those that matter are decoded.
type History struct {
	Summary
	// heads is oldest first. After a survey, that of a deployed release lacks the superseded ones.
	heads  []Head
	newest *Record
	// good is the last revision that is known to have succeeded, or nil.
	good *Record
	// lineage holds every revision that may have left something in the cluster: good and all later ones.
	lineage []*Record
}

// Summary is the little that is kept of a History. Saved plans store it, so its JSON names are a stored format.
type Summary struct {
	Status   decide.Status `json:"status"`
	Revision int           `json:"revision,omitempty"`
	// UID tells the record from one of the same number after a reinstall.
	UID           string           `json:"uid,omitempty"`
	Chart         string           `json:"chart,omitempty"`
	ChartVersion  string           `json:"chartVersion,omitempty"`
	FirstDeployed time.Time        `json:"firstDeployed,omitzero"`
	Updated       time.Time        `json:"updated,omitzero"`
	Suspension    *spec.Suspension `json:"suspension,omitempty"`
	// Mark is zero unless the newest revision itself was marked.
	Mark Mark `json:"mark,omitzero"`

	NeverDeployed bool `json:"-"`
	Leased        bool `json:"-"`
	ServerSide    bool `json:"-"`
	// RecordVersion changes with every write to the newest record.
	RecordVersion string `json:"-"`
}

// SameRevision reports whether nothing was deployed or removed between two observations.
func (s Summary) SameRevision(other Summary) bool {
	return s.Status == other.Status && s.Revision == other.Revision && s.UID == other.UID
}

// Facts gives what the summary knows, for a decision.
func (s Summary) Facts() decide.Facts {
	return decide.Facts{
		Now: time.Now(), Status: s.Status, Suspension: s.Suspension,
		NeverDeployed: s.NeverDeployed, Leased: s.Leased, LastSignOfLife: s.Updated,
	}
}

// Observe reads a release's history and suspension as they are now. If a record cannot be
// decoded, the error is an *UnreadableError and the History holds what the labels say.
func (c *Client) Observe(ctx context.Context, id spec.ID) (*History, error) {
	history, err := c.readHistory(ctx, id)
	if history == nil {
		return nil, err
	}
	// It is read last, since a write may follow.
	suspension, suspensionErr := c.Suspensions.Suspension(ctx, id)
	if suspensionErr != nil {
		return nil, suspensionErr
	}
	history.Suspension = suspension
	return history, err
}

func (c *Client) readHistory(ctx context.Context, id spec.ID) (*History, error) {
	for attempt := 1; ; attempt++ {
		heads, err := c.store.list(ctx, id.Namespace, "name="+id.Name)
		if err != nil {
			return nil, fmt.Errorf("read its status: %w", err)
		}
		history, err := c.decode(ctx, heads)
		if !errors.Is(err, ErrMoved) || attempt == 5 {
			return history, err
		}
	}
}

func (c *Client) decode(ctx context.Context, heads []Head) (*History, error) {
	slices.SortFunc(heads, func(a, b Head) int { return a.ID.Revision - b.ID.Revision })
	history := &History{heads: heads, Summary: Summary{Status: decide.Absent}}
	if len(heads) == 0 {
		return history, nil
	}
	last := heads[len(heads)-1]
	history.Summary = Summary{
		Status: last.Status, Revision: last.ID.Revision, UID: string(last.Metadata.UID),
		Updated: last.Metadata.CreationTimestamp.Time, RecordVersion: last.Metadata.ResourceVersion,
	}
	err := history.trace(func(head Head) (*Record, error) { return c.store.get(ctx, head.ID) })
	if Unreadable(err) {
		return history, err
	} else if err != nil {
		return nil, fmt.Errorf("read its status: %w", err)
	}
	history.summarize()
	return history, nil
}

// trace decodes records from the newest back to the last good one, or to the last uninstall.
func (h *History) trace(read func(Head) (*Record, error)) error {
	// A superseded revision may have been a failed one, so it counts as good only if none is deployed.
	goodStatus := decide.Superseded
	for _, head := range slices.Backward(h.heads[:len(h.heads)-1]) {
		if head.Status == decide.Deployed {
			goodStatus = decide.Deployed
		}
	}
	defer func() { slices.Reverse(h.lineage) }()
	// unproven turns true at the first sign that a revision may have been deployed.
	unproven, next := false, h.Revision+1
	for _, head := range slices.Backward(h.heads) {
		record, err := read(head)
		if err != nil {
			return err
		}
		if h.newest == nil {
			h.newest = record
		}
		unproven = unproven || record.ID.Revision != next-1
		next = record.ID.Revision
		if record.endsAnUninstall() {
			h.NeverDeployed = h.NeverDeployed || !unproven
			return nil
		}
		h.lineage = append(h.lineage, record)
		if record.Status == decide.Deployed || record.Status == goodStatus {
			h.good, h.NeverDeployed = record, false
			return nil
		}
		unproven = unproven || !record.neverSucceeded()
		if !unproven && (next == 1 || record.Metadata.Labels[firstLabel] == record.revisionStamp()) {
			h.NeverDeployed = true
		}
	}
	return nil
}

// endsAnUninstall also knows an uninstalled record that `helm install --replace` has relabelled.
func (r *Record) endsAnUninstall() bool {
	return r.Status == decide.Uninstalled ||
		r.Status == decide.Superseded && !r.Info.Deleted.IsZero() && r.Info.Description == "superseded by new release"
}

func (r *Record) neverSucceeded() bool {
	return r.Info.Deleted.IsZero() && (r.Status == decide.Failed || r.Status.InProgress() && r.Status != decide.Uninstalling)
}

func (h *History) summarize() {
	record := h.newest
	h.Status, h.UID, h.RecordVersion = record.Status, string(record.Metadata.UID), record.Metadata.ResourceVersion
	h.Chart, h.ChartVersion = record.Chart.Metadata.Name, record.Chart.Metadata.Version
	h.FirstDeployed, h.Updated = record.Info.FirstDeployed.Time, record.lastSignOfLife()
	h.Leased, h.ServerSide = record.leased(), record.ApplyMethod == "ssa"
	if mark, current := record.Mark(); current {
		h.Mark = mark
	}
}

// HasGood reports whether some revision is known to have succeeded.
func (h *History) HasGood() bool { return h.good != nil }

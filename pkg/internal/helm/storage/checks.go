package storage

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"helm.sh/helm/v3/pkg/release"

	"github.com/helmright/helmright/pkg/internal/spec"
)

// checksLabel is "v1.<revision>" and the checks that are outstanding, as in "v1.3.test.soak-600.postsync", or "v1.3.passed".
// A revision that never had a check lacks it. It is a stored format.
const checksLabel = labelPrefix + "checks"

// Unverified returns the checks that the revision has not passed.
func (h Head) Unverified() spec.Checks {
	value, current := h.stamped(checksLabel)
	if !current {
		return spec.Checks{}
	}
	names := strings.Split(value, ".")
	checks := spec.Checks{Test: slices.Contains(names, "test"), PostSync: slices.Contains(names, "postsync")}
	for _, name := range names {
		if text, isSoak := strings.CutPrefix(name, "soak-"); isSoak {
			seconds, _ := strconv.Atoi(text) // a label that was edited gives no soak
			checks.Soak = time.Duration(seconds) * time.Second
		}
	}
	return checks
}

func (r *Record) setUnverified(checks spec.Checks) {
	if checks == r.Unverified() {
		return
	}
	value := r.revisionStamp()
	if checks.Test {
		value += ".test"
	}
	if checks.Soak > 0 {
		value += fmt.Sprintf(".soak-%.0f", math.Ceil(checks.Soak.Seconds()))
	}
	if checks.PostSync {
		value += ".postsync"
	}
	if !checks.Any() {
		value += ".passed"
	}
	r.setLabels(map[string]string{checksLabel: value})
}

// checksOf gives the checks of a new revision. A rollback has those that its target had left, so that it passes none of them.
func (w *Writer) checksOf(history *History, record *Record) spec.Checks {
	if record.Info.Status != spec.PendingRollback {
		checks := w.Checks
		checks.Test = checks.Test && len(record.Hooks.On(release.HookTest)) > 0
		return checks
	}
	target := describedTarget(record.Info.Description)
	if at := slices.IndexFunc(history.heads, func(head Head) bool { return head.ID.Revision == target }); at >= 0 {
		return history.heads[at].Unverified()
	}
	return spec.Checks{}
}

// SetUnverified stores the checks that the newest revision has left.
func (w *Writer) SetUnverified(ctx context.Context, history *History, checks spec.Checks) error {
	history.newest.setUnverified(checks)
	return w.Save(ctx, history.newest)
}

// PassPostSync notes that a revision's postsync hooks have passed. It reads the record anew, as they ran without the Lease.
func (w *Writer) PassPostSync(ctx context.Context, checked *Record) error {
	record, err := w.backend.get(ctx, checked.ID)
	if errors.Is(err, ErrConflict) || err == nil && record.Metadata.UID != checked.Metadata.UID {
		return nil // the revision is gone
	} else if err != nil {
		return err
	}
	left := record.Unverified()
	left.PostSync = false
	record.setUnverified(left)
	return w.Save(ctx, record)
}

// Reject makes the newest revision, which has failed a check, a failed upgrade from the last verified one, or else a failed install.
// If there is neither a verified revision nor an install to undo, it changes nothing.
func (w *Writer) Reject(ctx context.Context, history *History, description string) (first bool, _ error) {
	good, first, err := w.lastVerified(ctx, history)
	if err != nil {
		return false, fmt.Errorf("not rolled back: %w", err)
	}
	if good == nil && !first {
		return false, errors.New("not rolled back: there is no verified revision to return to")
	}
	if err := w.SetStatus(ctx, history.newest, spec.Failed, description); err != nil {
		return false, err
	}
	history.heads[len(history.heads)-1].Status = spec.Failed
	history.good = good
	history.sinceGood = []*Record{history.newest}
	if good != nil {
		history.sinceGood = []*Record{good, history.newest}
	}
	return first, nil
}

// lastVerified looks for a revision before the newest that succeeded. first is set if the release did not exist before the newest.
func (w *Writer) lastVerified(ctx context.Context, history *History) (_ *Record, first bool, _ error) {
	newest := history.newest
	for _, head := range slices.Backward(history.heads[:len(history.heads)-1]) {
		record, err := w.backend.get(ctx, head.ID)
		if err != nil {
			return nil, false, err
		}
		if record.endsAnUninstall() {
			// A reinstall uninstalls too, but in a revision of its own run.
			return nil, head.ID.Revision == newest.ID.Revision-1 && record.provenance().Run != newest.provenance().Run, nil
		}
		if (Revision{Status: record.Status, Description: record.Info.Description, Unverified: record.Unverified()}).Succeeded() {
			return record, false, nil
		}
	}
	return nil, newest.ID.Revision == 1, nil
}

// fallback names the revision to keep for as long as the newest is unverified, whatever historyMax says.
func (h *History) fallback() (RecordID, bool) {
	if h.newest == nil || !h.newest.Unverified().Any() {
		return RecordID{}, false
	}
	for _, head := range slices.Backward(h.heads) {
		if head.Status == spec.Superseded && !head.Unverified().Any() {
			return head.ID, true
		}
	}
	return RecordID{}, false
}

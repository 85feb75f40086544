package storage

import (
	"context"
	"strconv"
)

// protectDataLabel is "v1.true" on a release with protectData: true, and "v1.false" once that was taken back. It is a stored format.
// It names no revision: a release that plain Helm upgrades, and whose labels it copies, stays protected.
const protectDataLabel = labelPrefix + "protect-data"

// ProtectsData reports whether the revision was deployed with protectData: true.
func (h Head) ProtectsData() bool { return h.Metadata.Labels[protectDataLabel] == "v1.true" }

func (r *Record) setProtectData(on bool) {
	if on != r.ProtectsData() {
		r.setLabels(map[string]string{protectDataLabel: "v1." + strconv.FormatBool(on)})
	}
}

// SetProtectData brings the newest record to the release's protectData, without a new revision.
func (w *Writer) SetProtectData(ctx context.Context, history *History) error {
	if history.newest.ProtectsData() == w.Options.ProtectData {
		return nil
	}
	history.newest.setProtectData(w.Options.ProtectData)
	return w.Save(ctx, history.newest)
}

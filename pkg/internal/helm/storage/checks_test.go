package storage

import (
	"testing"
	"time"

	"github.com/helmright/helmright/pkg/internal/spec"
)

func TestChecksLabelIsValidOnItsOwnRevisionOnly(t *testing.T) {
	record := &Record{Head: Head{ID: RecordID{Revision: 3}}}
	for _, c := range []struct {
		checks spec.Checks
		label  string
	}{
		{spec.Checks{}, ""},
		{spec.Checks{Test: true, Soak: 10 * time.Minute, PostSync: true}, "v1.3.test.soak-600.postsync"},
		{spec.Checks{PostSync: true}, "v1.3.postsync"},
		{spec.Checks{}, "v1.3.passed"},
	} {
		record.setUnverified(c.checks)
		if got := record.Metadata.Labels[checksLabel]; got != c.label || record.Unverified() != c.checks {
			t.Errorf("%+v is stored as %q, and read as %+v; want %q", c.checks, got, record.Unverified(), c.label)
		}
		copied := Head{ID: RecordID{Revision: 4}, Metadata: record.Metadata}
		if copied.Unverified().Any() {
			t.Errorf("%q counts on a revision that Helm copied it to", c.label)
		}
	}
}

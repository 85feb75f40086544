package storage

import (
	"fmt"
	"testing"
)

func TestHookBeforeTheWaitIsKnown(t *testing.T) {
	const never, early, late = "", "2026-01-02T03:04:05Z", "2026-01-02T03:09:05Z"
	for _, c := range []struct {
		status, pre, post string
		want              bool
	}{
		{"pending-upgrade", late, never, true},
		{"pending-upgrade", never, never, false},
		{"pending-upgrade", early, late, false},
		{"pending-rollback", late, never, false},
	} {
		record, err := newRecord(Head{}, fmt.Appendf(nil, `{"info": {"status": %q, "last_deployed": "2026-01-02T03:04:00Z"}, "hooks": [
			{"events": ["pre-upgrade"], "last_run": {"started_at": %q}}, {"events": ["post-upgrade"], "last_run": {"started_at": %q}}]}`,
			c.status, c.pre, c.post))
		if err != nil {
			t.Fatal(err)
		}
		if got := record.mayBeBeforeWait(); got != c.want {
			t.Errorf("%+v gives %v", c, got)
		}
	}
}

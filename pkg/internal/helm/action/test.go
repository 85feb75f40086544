package action

import (
	"context"
	"errors"

	"helm.sh/helm/v3/pkg/release"

	"github.com/helmright/helmright/pkg/internal/helm/storage"
)

// Test runs the test hooks of a deployed release, and gives their number.
func (w *Writer) Test(ctx context.Context, history *storage.History, showLogs, cleanup bool) (int, error) {
	record := history.Newest()
	tests := record.Hooks.On(release.HookTest)
	if len(tests) == 0 {
		return 0, nil
	}
	if cleanup {
		for _, hook := range tests {
			hook.DeletePolicies = []release.HookDeletePolicy{release.HookBeforeHookCreation, release.HookSucceeded, release.HookFailed}
		}
	}
	err := hookRunner{Writer: w, showLogs: showLogs}.run(ctx, record, release.HookTest)
	return len(tests), errors.Join(err, w.Records.Save(ctx, record))
}

package execute

import (
	"errors"
	"fmt"

	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/helm/action"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
)

// verify runs the checks that an earlier run has left, but for the postsync hooks, which follow without the Lease.
func (r *releaseRun) verify(writer *action.Writer) error {
	if err := r.setOwnerLabels(writer); err != nil {
		return err
	}
	// The tests and the soak wait by themselves.
	if left := r.history.Unverified; !left.Test && left.Soak == 0 && helm.WaitsForRollout(r.step.Options) {
		if err := writer.AwaitReady(r.writing(), r.history); err != nil {
			return err
		}
	}
	return writer.Verify(r.writing(), r.history)
}

// passPostSync takes the last check off the revision that this run has written or verified.
func (r *releaseRun) passPostSync() error {
	if r.verified == nil || !r.verified.Unverified().PostSync {
		return nil
	}
	err := r.writer(r.run.starting).Records.PassPostSync(r.writing(), r.verified)
	if errors.Is(err, storage.ErrConflict) {
		err = errors.New(err.Error()) // there is nothing to decide again
	}
	if err != nil {
		return fmt.Errorf("its checks have passed, but it stays unverified: %w", err)
	}
	return nil
}

package execute

import (
	"context"
	"fmt"

	"github.com/helmright/helmright/pkg/internal/helm/action"
	"github.com/helmright/helmright/pkg/internal/spec"
)

func (r *releaseRun) lacksOwnerLabels() bool {
	wanted, found := r.step.OwnerLabels, r.outcome.After
	return wanted.Owner != "" && wanted != found.OwnerLabels && !r.step.Decision.Suspended && !found.Status.Gone() && !r.removes()
}

// lacksProtectData reports whether the record of a deployed release says something else about protectData than its file.
func (r *releaseRun) lacksProtectData() bool {
	found := r.outcome.After
	follows := r.run.plan.Mode.FollowsFiles() && !r.step.Undeclared && !r.step.Decision.Suspended && !r.removes()
	return follows && found.Status == spec.Deployed && found.ProtectData != r.step.Options.ProtectData
}

func (r *releaseRun) warnOfNewOwner() {
	if former, owner := r.outcome.After.OwnerLabels.Owner, r.step.OwnerLabels.Owner; r.lacksOwnerLabels() && former != "" && former != owner {
		r.log.Warn(fmt.Sprintf("it passes from owner %s to owner %s", former, owner))
	}
}

// keepWithOwnerLabels ends the run of a release that needs nothing but its labels.
func (r *releaseRun) keepWithOwnerLabels(ctx context.Context) error {
	r.warnOfNewOwner()
	writer := r.writer(ctx)
	if err := r.setOwnerLabels(writer); err != nil {
		return err
	}
	if r.lacksProtectData() {
		if err := writer.Records.SetProtectData(r.writing(), r.history); err != nil {
			return fmt.Errorf("store its protectData: %w", err)
		}
	}
	return r.settle(ctx)
}

func (r *releaseRun) setOwnerLabels(writer *action.Writer) error {
	if status := writer.Records.Latest.Status; !r.lacksOwnerLabels() || status.InProgress() || status == spec.Absent {
		return nil
	}
	if err := writer.Records.SetOwnerLabels(r.writing(), r.history); err != nil {
		return fmt.Errorf("label it for owner %s: %w", r.step.OwnerLabels.Owner, err)
	}
	return nil
}

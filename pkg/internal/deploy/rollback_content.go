package deploy

import (
	"context"
	"fmt"

	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/ui/diff"
)

// revisionOf names one revision of a step's release.
type revisionOf struct {
	release plan.Ref
	number  int
}

// sameContent reports whether two revisions of a release have the same objects and hooks. Test hooks do not count.
func (r *rollbackRun) sameContent(ctx context.Context, step plan.Step, one, other int) (bool, error) {
	ours, err := r.content(ctx, step, one)
	if err != nil {
		return false, err
	}
	theirs, err := r.content(ctx, step, other)
	if err != nil || ours == theirs {
		return err == nil, err
	}
	before, beforeErr := manifest.Parse(ours)
	after, afterErr := manifest.Parse(theirs)
	return beforeErr == nil && afterErr == nil && len(diff.Compare(before, after)) == 0, nil
}

func (r *rollbackRun) content(ctx context.Context, step plan.Step, number int) (string, error) {
	return r.contents.Do(ctx, revisionOf{step.Ref(), number}, func() (string, error) {
		client, err := r.Query().Clients(step.Declared.Context)
		if err != nil {
			return "", err
		}
		record, err := client.Record(ctx, storage.RecordID{Namespace: step.ID.Namespace, Release: step.ID.Name, Revision: number})
		if err != nil {
			return "", fmt.Errorf("read revision %d: %w", number, err)
		}
		return record.Manifest + "\n" + record.Hooks.Stream(storage.HookFilter{Install: true, Upgrade: true, Other: true}), nil
	})
}

package action

import (
	"context"
	"errors"

	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/kube/readers"
	"github.com/helmright/helmright/pkg/internal/kube/wait"
)

// Restart is a workload, of any release, that reads a ConfigMap or a Secret which the write changes.
type Restart struct {
	Workload manifest.Key
	Wait     bool
}

// restartAndAwaitRollout lets the restarted workloads roll out side by side with the release's own.
func (a *attempt) restartAndAwaitRollout(ctx context.Context) error {
	restarted, err := a.restartReaders(ctx)
	if err != nil {
		return err
	}
	if err := a.awaitRollout(ctx); err != nil {
		return err
	}
	return a.awaitGoals(ctx, a.Options.Timeout, restarted)
}

// restartReaders begins the rolling restarts, and returns the goals of those that are to be waited for.
// The revision is pending until they have begun, so the recovery of a run that was killed makes them again.
func (a *attempt) restartReaders(ctx context.Context) ([]wait.Goal, error) {
	if len(a.Restarts) == 0 {
		return nil, nil
	}
	apis, err := a.Cluster.APIs(ctx)
	if err != nil {
		return nil, err
	}
	a.hasRestarted = true
	var awaited []kube.Object
	var errs []error
	for _, restart := range a.Restarts {
		key := restart.Workload
		workload := kube.Object{Object: manifest.Object{APIVersion: "apps/v1", Kind: key.Kind, Namespace: key.Namespace, Name: key.Name}}
		workload.Resource, _ = apis.Resource(workload.GroupVersionKind())
		live, err := a.annotator.Restart(ctx, workload)
		errs = append(errs, err)
		if live != nil && restart.Wait && readers.Rolls(manifest.Object{Body: live.Object}) {
			awaited = append(awaited, workload)
		}
	}
	return wait.ReadyGoals(a.Options, wait.TargetsOf(awaited)), errors.Join(errs...)
}

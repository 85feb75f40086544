package wait

import (
	"context"
	"fmt"
	"slices"
	"time"

	kubewait "k8s.io/apimachinery/pkg/util/wait"

	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// ForCRDs waits until the cluster serves what the CRDs define, since the next object or the next release may use it.
func (w Waiter) ForCRDs(ctx context.Context, cluster *kube.Cluster, crds []kube.Object) error {
	if err := w.Until(ctx, Usual(spec.Options{}, TargetsOf(crds))); err != nil {
		return err
	}
	defined := kube.Defined(crds)
	err := kubewait.PollUntilContextCancel(ctx, 100*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		apis, err := cluster.APIsSince(ctx, time.Now())
		return err == nil && !slices.ContainsFunc(defined, func(resource kube.Resource) bool {
			_, served := apis.Resource(resource.GroupVersionKind())
			return !served
		}), err
	})
	if ctx.Err() != nil && err != nil {
		return fmt.Errorf("the cluster does not yet serve what %s defines: %w", crds[0].Key(), context.Cause(ctx))
	}
	return err
}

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

// usuallyServed is the time within which a sound CRD is usually served.
const usuallyServed = 2 * time.Second

// ForCRDs waits until the cluster serves what the CRDs define, since the next object or the next release may use it.
func (w Waiter) ForCRDs(ctx context.Context, cluster *kube.Cluster, crds []kube.Object) error {
	// Discovery is small, and a CRD can take a megabyte each time that it is listed or changes. So the CRDs are
	// read only once they are likely to be established, or to say why they are not.
	defined := kube.Defined(crds)
	early, cancel := context.WithTimeout(ctx, usuallyServed)
	defer cancel()
	served := untilServed(early, ctx, cluster, defined) == nil
	if err := w.Until(ctx, Usual(spec.Options{}, TargetsOf(crds))); err != nil || served {
		return err
	}
	err := untilServed(ctx, ctx, cluster, defined)
	if ctx.Err() != nil && err != nil {
		return fmt.Errorf("the cluster does not yet serve what %s defines: %w", crds[0].Key(), context.Cause(ctx))
	}
	return err
}

// untilServed asks until patience ends. Its requests use ctx, as other releases share their answers and their errors.
func untilServed(patience, ctx context.Context, cluster *kube.Cluster, defined []kube.Resource) error {
	return kubewait.PollUntilContextCancel(patience, 100*time.Millisecond, true, func(context.Context) (bool, error) {
		apis, err := cluster.APIsSince(ctx, time.Now())
		return err == nil && !slices.ContainsFunc(defined, func(resource kube.Resource) bool {
			_, served := apis.Resource(resource.GroupVersionKind())
			return !served
		}), err
	})
}

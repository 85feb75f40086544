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

const (
	discoveryEvery = 100 * time.Millisecond
	// stalledAfter is how long no further CRD may appear in discovery before the CRDs are read to learn why.
	stalledAfter = 3 * time.Second
)

// ForCRDs waits until the cluster serves what the CRDs define, since the next object or the next release may use it.
func (w Waiter) ForCRDs(ctx context.Context, cluster *kube.Cluster, crds []kube.Object) error {
	// Discovery is small, while a CRD can take a megabyte each time that it is read or changes.
	unconfirmed, allServed := awaitDiscovery(ctx, cluster, crds)
	if err := w.Until(ctx, ReadyGoals(spec.Options{}, TargetsOf(unconfirmed))); err != nil || allServed {
		return err
	}
	err := kubewait.PollUntilContextCancel(ctx, discoveryEvery, true, func(ctx context.Context) (bool, error) {
		missing, err := unserved(ctx, cluster, crds)
		return len(missing) == 0, err
	})
	if ctx.Err() != nil && err != nil {
		return fmt.Errorf("the cluster does not yet serve what %s defines: %w", crds[0].Key(), context.Cause(ctx))
	}
	return err
}

// awaitDiscovery follows discovery while it makes progress. Only an established CRD appears there.
// A CRD that is there from the start stays unconfirmed, because the entry may be left from one that has just been deleted.
func awaitDiscovery(ctx context.Context, cluster *kube.Cluster, crds []kube.Object) (unconfirmed []kube.Object, allServed bool) {
	missing, err := unserved(ctx, cluster, crds)
	missingAtFirst := kube.Keys(missing)
	for progressed := time.Now(); err == nil && len(missing) > 0 && time.Since(progressed) < stalledAfter; {
		sleep(ctx, discoveryEvery)
		before := len(missing)
		missing, err = unserved(ctx, cluster, missing)
		if len(missing) < before {
			progressed = time.Now()
		}
	}
	if err != nil {
		return crds, false
	}
	unconfirmed = slices.DeleteFunc(slices.Clone(crds), func(crd kube.Object) bool { return missingAtFirst[crd.Key()] })
	return append(unconfirmed, missing...), len(missing) == 0
}

// unserved gives the CRDs that define a resource which the cluster does not serve now.
func unserved(ctx context.Context, cluster *kube.Cluster, crds []kube.Object) ([]kube.Object, error) {
	apis, err := cluster.APIsSince(ctx, time.Now())
	if err != nil {
		return crds, err
	}
	return slices.DeleteFunc(slices.Clone(crds), func(crd kube.Object) bool {
		return !slices.ContainsFunc(kube.ResourcesDefinedBy([]kube.Object{crd}), func(defined kube.Resource) bool {
			_, served := apis.Resource(defined.GroupVersionKind())
			return !served
		})
	}), nil
}

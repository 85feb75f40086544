package action

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	kubewait "k8s.io/apimachinery/pkg/util/wait"

	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/gate"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/kube/wait"
)

// retainWhileScaling has each StatefulSet that would lose PersistentVolumeClaims by scaling down written with
// whenScaled: Retain, unless the plan has said that they go. restore puts the chart's policy back once the pods are gone.
func (c *convergence) retainWhileScaling() (restore func(context.Context) error) {
	originals := map[int]kube.Object{}
	for i, object := range c.wanted {
		var before *manifest.Object
		if good, ok := c.stored.good[object.Key()]; ok {
			before = &good.Object
		}
		if c.live[i] == nil || c.deletion.Approved[object.Key()] || !gate.ScalesClaimsAway(before, object.Object, c.live[i].Object) {
			continue
		}
		c.Log.Warn(fmt.Sprintf("kept the PersistentVolumeClaims of the pods that %s drops, which may hold data; "+
			"delete them yourself to have them removed", object.Key()))
		originals[i] = object
		c.wanted[i].Body = runtime.DeepCopyJSON(object.Body)
		// It fails only for a spec that is no mapping, which the server refuses.
		_ = unstructured.SetNestedField(c.wanted[i].Body, "Retain", "spec", "persistentVolumeClaimRetentionPolicy", "whenScaled")
	}
	return func(ctx context.Context) error {
		for _, i := range slices.Sorted(maps.Keys(originals)) {
			if err := c.restoreRetention(ctx, i, originals[i]); err != nil {
				return fmt.Errorf("%s is left with whenScaled: Retain: %w", originals[i].Key(), err)
			}
		}
		return nil
	}
}

func (c *convergence) restoreRetention(ctx context.Context, i int, object kube.Object) error {
	live := c.live[i]
	err := c.wait(ctx, c.Options.Timeout, func(ctx context.Context, _ wait.Waiter) error {
		c.Activity("waiting for " + object.Key().String() + " to scale down")
		err := kubewait.PollUntilContextCancel(ctx, 200*time.Millisecond, true, func(ctx context.Context) (_ bool, err error) {
			live, err = c.Objects.Get(ctx, object)
			return live == nil || scaledDown(live), err
		})
		return cmp.Or(context.Cause(ctx), err)
	})
	c.wanted[i] = object
	if err != nil || live == nil {
		return err
	}
	return c.Objects.Update(ctx, object, c.mergeOf(object, live))
}

func scaledDown(set *unstructured.Unstructured) bool {
	observed, hasController, _ := unstructured.NestedInt64(set.Object, "status", "observedGeneration")
	pods, _, _ := unstructured.NestedInt64(set.Object, "status", "replicas")
	wanted, _, _ := unstructured.NestedInt64(set.Object, "spec", "replicas")
	return !hasController || observed >= set.GetGeneration() && pods <= wanted
}

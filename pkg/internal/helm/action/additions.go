package action

import (
	"context"
	"slices"

	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/apply"
	"github.com/helmright/helmright/pkg/internal/kube/drift"
	"github.com/helmright/helmright/pkg/internal/kube/managed"
)

// updateRemovingAdditions updates an object. A repair also takes out what people have added to a workload, as far as the plan has shown it.
func (c *convergence) updateRemovingAdditions(ctx context.Context, object kube.Object, m apply.Merge) error {
	shown := c.RepairDrift[object.Key()].Before
	if shown == nil || m.Good == nil || m.Replace {
		return c.Objects.Update(ctx, object, m)
	}
	rules := slices.Concat(c.Options.DriftIgnore, c.Options.IgnoreChanges)
	additions := drift.AddedDrift(drift.Additions(c.stored.good[object.Key()].Object, m.Live, rules))
	additions = slices.DeleteFunc(additions, func(addition drift.Edit) bool {
		_, wasShown := managed.Lookup(shown.Body, addition.Path)
		return !wasShown
	})
	if len(additions) == 0 {
		return c.Objects.Update(ctx, object, m)
	}
	// An apply removes nothing of another manager's, so one patch makes the whole change and the pods are replaced once.
	patch := m
	patch.Good, patch.Wanted = drift.Removing(additions, m.Good, m.Wanted)
	patch.Complete = m.Complete && !c.Records.ServerSide
	if err := c.Objects.Update(ctx, object, patch); err != nil || !c.Records.ServerSide || c.DryRun {
		return err
	}
	live, err := c.Objects.Get(ctx, object)
	if live == nil {
		return err
	}
	m.Live = live.Object
	return c.Objects.Update(ctx, object, m)
}

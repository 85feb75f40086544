package planner

import (
	"context"
	"slices"

	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/gate"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/report"
)

// probeCollateral finds out what deleting a CRD or a Namespace, or changing a CRD, would do to the data of other objects.
func (p prober) probeCollateral(ctx context.Context, c change.Change) change.Change {
	if c.After == nil {
		if op, _ := change.Classify(c, p.step.Options); op == change.Delete && c.Facts.Loss.Any() {
			c.Facts.Collateral = p.objects.Contents(ctx, p.placed(*c.Before))
		}
		return c
	}
	// A hook's CRD may be there although the release is new.
	mayExist := c.Before != nil || c.Origin == change.Hook
	if !mayExist || !(kube.Object{Object: *c.After}).IsCRD() {
		return c
	}
	c.Facts.Collateral = p.objects.ErasedFields(ctx, p.step.ID, p.placed(*c.After))
	if c.Facts.Collateral != nil {
		c.MayLoseData = c.MayLoseData || p.step.Decision.Action == report.Install || p.step.Options.AllowDataLoss
	}
	return c
}

// withoutNeededSecrets takes out of a classified step's removals the Secrets that data which stays may need.
func (p prober) withoutNeededSecrets(ctx context.Context, step plan.Step) plan.Step {
	deletesSecret := func(c change.Change) bool { return c.Op == change.Delete && c.Key.Kind == "Secret" }
	if step.Options.AllowDataLoss || !slices.ContainsFunc(step.Changes, deletesSecret) {
		return step
	}
	destroyed := step.DataLoss()
	removal := gate.Removal{Destroys: func(key manifest.Key) bool { return destroyed[key] }}
	for _, c := range slices.Concat(step.Changes, step.Kept, step.Departures) {
		if c.After == nil && c.Origin == change.Chart {
			removal.Objects = append(removal.Objects, *c.Before)
		}
	}
	needed := p.objects.NeededSecrets(ctx, removal)
	step.Facts.KeptSecrets = slices.Clip(step.Facts.KeptSecrets)
	step.Changes = slices.DeleteFunc(slices.Clone(step.Changes), func(c change.Change) bool {
		warning, stays := needed[c.Key]
		if stays {
			step.Facts.KeptSecrets = append(step.Facts.KeptSecrets, plan.Problem{Object: c.Key, Message: warning})
		}
		return stays
	})
	return step
}

package planner

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/gate"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// prober finds out the facts about the changes of one step. What it cannot read stays unknown, and the write asks again.
type prober struct {
	step    plan.Step
	objects Objects
	// apis is nil for a step that has no changes.
	apis *kube.APIs
	// reviewed has it look for what the write would find by itself.
	reviewed bool
	// contents and attempts are nil when a step is checked again, which takes no manifest.
	contents *contents
	attempts map[manifest.Key][]kube.Object
}

// probeAll is the fourth phase. It asks the cluster for the facts of each change.
func probeAll(ctx context.Context, drafts []draft, settings plan.Settings) []draft {
	probed := slices.Clone(drafts)
	var probing errgroup.Group
	probing.SetLimit(maxExamined)
	for i, d := range drafts {
		if d.Writes() && !d.failed() {
			probing.Go(func() error {
				probed[i].Step = d.prober(settings).probe(ctx, everyChange)
				return nil
			})
		}
	}
	_ = probing.Wait() // none returns an error
	return probed
}

func (d *draft) prober(settings plan.Settings) prober {
	// The giver of a rename is uninstalled first, so it has to know whether anything is in its taker's way.
	reviewed := settings.Reviewed || d.TakesFromOthers()
	return prober{
		step: d.Step, objects: d.objects(), apis: d.served, reviewed: reviewed, contents: d.contents, attempts: d.attempts(),
	}
}

func everyChange(change.Change) bool { return true }

// probe returns the step with fresh facts for the changes that are picked, with each change classified, and with its reason.
func (p prober) probe(ctx context.Context, picks func(change.Change) bool) plan.Step {
	step := p.step
	changes := slices.Clone(step.Changes)
	kube.Parallel(len(changes), func(i int) {
		if picks(changes[i]) {
			changes[i] = p.probeCollateral(ctx, p.probeChange(ctx, changes[i]))
		}
	})
	changes = append(changes, p.probeUnchanged(ctx)...)
	step.Changes = nil
	step.Kept = slices.Clip(step.Kept)
	for _, c := range changes {
		var obstacle *change.Obstacle
		c.Op, obstacle = change.Classify(c, step.Options)
		if !obstacle.Is(change.HoldsData) {
			step.Changes = append(step.Changes, c)
			continue
		}
		step.Kept = append(step.Kept, c)
		if step.MayLoseData() {
			step.Cause = cmp.Or(step.Cause, "leaves "+c.Key.String()+" in the cluster")
		}
	}
	step = p.withoutNeededSecrets(ctx, step)
	step.Reason = reasonOf(step)
	return step
}

func (p prober) probeChange(ctx context.Context, c change.Change) change.Change {
	// The change was drafted before the action was settled.
	c.MayLoseData = p.step.MayLoseData() && (c.After != nil || p.step.Facts.Unrendered == "")
	c.Facts = change.Facts{}
	switch {
	case c.Origin != change.Chart: // a hook is made anew each time, and crds/ is never deleted
		return c
	case c.After == nil:
		return p.probeRemoval(ctx, c)
	case c.Before == nil:
		return p.probeAddition(ctx, c)
	}
	return p.probeUpdate(ctx, c)
}

// placed finds an object's resource. Its kind may be yet to come, and then nothing is found under it.
func (p prober) placed(object manifest.Object) kube.Object {
	placed := kube.Object{Object: object}
	placed.Resource, _, _ = p.apis.ResourceInAnyVersion(placed.GroupVersionKind())
	return placed
}

func (p prober) fails(c change.Change) bool {
	_, obstacle := change.Classify(c, p.step.Options)
	return obstacle.Fails()
}

// probeAddition finds out whether the object is there already. A reviewer need not have the permission to read it.
func (p prober) probeAddition(ctx context.Context, c change.Change) change.Change {
	// The object may be there from a failed revision, or from before an uninstall.
	mayBeRecreated := c.MayRecreate(p.step.Options) && (p.step.Found.Status != spec.Absent || c.Arrives()) && p.asksInPlace(c)
	if p.fails(c) || !p.reviewed && !change.MayAdoptAny(p.step.Options) && !mayBeRecreated {
		return c
	}
	object := p.placed(*c.After)
	live, err := p.objects.Get(ctx, object)
	if err != nil {
		return c
	}
	c = c.WithLive(live)
	if !c.Adopts(p.step.Options) && !c.Arrives() {
		if live == nil || p.fails(c) {
			return c
		}
		return p.probeInPlace(ctx, c, live)
	}
	before, after := helm.AdoptionSides(object, live)
	c.Before, c.After = &before, &after
	return p.probeLiveUpdate(ctx, c, live)
}

func (p prober) probeUpdate(ctx context.Context, c change.Change) change.Change {
	if !p.asksInPlace(c) && !gate.MayScaleClaimsAway(*c.Before, *c.After) {
		return c
	}
	live, err := p.objects.Get(ctx, p.placed(*c.After))
	if err == nil {
		c = c.WithLive(live)
	}
	if c.Facts.Owner.Kind == change.Absent || p.fails(c) {
		return c
	}
	return p.probeLiveUpdate(ctx, c, live)
}

// probeLiveUpdate finds out what the update does to the live object. live is nil if it could not be read.
func (p prober) probeLiveUpdate(ctx context.Context, c change.Change, live *unstructured.Unstructured) change.Change {
	present := c.Before.Body
	if live != nil {
		present = live.Object
	}
	c.Facts.ScalesClaimsAway = gate.ScalesClaimsAway(c.Before, *c.After, present)
	return p.probeInPlace(ctx, c, live)
}

// probeRemoval reads the live object only where that can change the answer, so that removing many small objects stays cheap.
func (p prober) probeRemoval(ctx context.Context, c change.Change) change.Change {
	if !p.mayDelete(c) {
		return c
	}
	deletion := gate.Deletion{Object: p.placed(*c.Before), Orphan: c.Orphans(p.step.Options)}
	var err error
	c.Facts.Loss, err = p.objects.Loss(ctx, deletion)
	if err != nil || !c.Facts.Loss.Any() && c.Key.Kind != "StatefulSet" && !deletion.Object.IsCustom() {
		return c
	}
	if deletion.Live, err = p.objects.Get(ctx, deletion.Object); err != nil {
		return c
	}
	c = c.WithLive(deletion.Live)
	c.Facts.Loss = change.Loss{}
	if p.mayDelete(c) {
		c.Facts.Loss, _ = p.objects.Loss(ctx, deletion)
	}
	return c
}

// mayDelete reports whether nothing but its loss, which is not known yet, can keep an object from being deleted.
func (p prober) mayDelete(c change.Change) bool {
	op, obstacle := change.Classify(c, p.step.Options)
	return op == change.Delete || obstacle.Is(change.LossUnknown)
}

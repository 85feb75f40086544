package plan

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/deploy/objects"
	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/apply"
	"github.com/helmright/helmright/pkg/internal/kube/drift"
	"github.com/helmright/helmright/pkg/internal/kube/gate"
	"github.com/helmright/helmright/pkg/internal/kube/immutable"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/internal/ui/diff"
	"github.com/helmright/helmright/pkg/report"
)

// assessment works out the consequences of one step's changes, in a step of its own.
type assessment struct {
	Step
	policy Policy
	apis   *kube.APIs
}

// assessAll builds the run's table of objects, and returns the steps with their consequences.
func (p *Planner) assessAll(ctx context.Context, steps []Step) []Step {
	table := newTable(steps)
	assessed := slices.Clone(steps)
	noteUnrendered(assessed)
	var assessing errgroup.Group
	assessing.SetLimit(maxExamined)
	for i, step := range steps {
		if assessed[i].table = table; step.Writes() && step.Err == nil {
			assessing.Go(func() error {
				assessed[i] = p.assess(ctx, assessed[i], table.HoldingOf(step.cluster.Server(), step.ID))
				return nil
			})
		}
	}
	_ = assessing.Wait() // none returns an error
	refuseGivers(assessed)
	return assessed
}

// assess returns the step with its moves, the effects of its changes, and its reason.
func (p *Planner) assess(ctx context.Context, step Step, holding objects.Holding) Step {
	a := &assessment{Step: step, policy: p.Policy}
	a.Changes, a.notices, a.Moves = slices.Clone(step.Changes), slices.Clip(step.notices), step.table.Of(holding)
	a.showMoves()
	if a.apis, a.Err = step.cluster.APIsSince(ctx, time.Time{}); a.Err != nil {
		return a.Step
	}
	a.eachChange(func(c *diff.Change) {
		switch {
		case c.After == nil:
		case c.Before == nil:
			a.assessAddition(ctx, c)
		default:
			a.assessUpdate(ctx, c)
		}
	})
	a.assessRemovals(ctx)
	a.conclude()
	return a.Step
}

// eachChange lets assess change each change, side by side.
func (a *assessment) eachChange(assess func(*diff.Change)) {
	kube.Parallel(len(a.Changes), func(i int) { assess(&a.Changes[i]) })
}

// placed finds an object's resource. Its kind may be yet to come, and then nothing is found under it.
func (a *assessment) placed(object manifest.Object) kube.Object {
	placed := kube.Object{Object: object}
	placed.Resource, _, _ = a.apis.ResourceInAnyVersion(placed.GroupVersionKind())
	return placed
}

// assessAddition finds out whether the object is there already. A reviewer need not have the permission to read it.
func (a *assessment) assessAddition(ctx context.Context, c *diff.Change) {
	object, options := a.placed(*c.After), a.Release.Options
	mayAdopt := options.TakeOwnership || len(options.Adopt) > 0
	if other, contested := a.Moves.Contested[object.Key()]; contested && !mayAdopt {
		c.Effects, c.Detail = report.Foreign, fmt.Sprintf("%s is in release %s too; remove it from one of them", object.Key(), other)
		return
	}
	if isHook(object.Object) || a.inFolder(object.Object) || !mayAdopt && !a.policy.CheckOwners {
		return
	}
	live, _ := a.cluster.Get(ctx, object)
	if live == nil || helm.MayAdopt(a.ID, spec.Options{}, object, live) == nil {
		return
	}
	if err := helm.MayAdopt(a.ID, options, object, live); err != nil {
		c.Effects, c.Detail = report.Foreign, err.Error()
		return
	}
	// The diff starts from the live object, in the fields that the chart sets.
	wanted := object.Object
	wanted.Body = apply.Body(object).Object
	apply.FoldStringData(wanted.Body)
	seen, differs := drift.Compare(wanted, live.Object, nil)
	if !differs {
		seen = wanted
	}
	c.Before, c.After = new(manifest.FromBody(seen.Body)), new(manifest.FromBody(wanted.Body))
	c.Change.Change, c.Effects = report.Modify, report.Adopts
	if owner := helm.OwnerOf(live.GetAnnotations()); owner.Name != "" {
		c.Detail = "from release " + owner.String()
	}
	a.assessUpdate(ctx, c)
}

func (a *assessment) assessUpdate(ctx context.Context, c *diff.Change) {
	object := a.placed(*c.After)
	// A hook is made anew each time, and crds/ is never deleted.
	if isHook(object.Object) || a.inFolder(object.Object) {
		return
	}
	if effects := objects.Effects(*c.Before, *c.After); c.Effects == 0 || effects != report.LabelsOnly {
		c.Effects |= effects
	}
	paths, certain := immutable.Suspects(*c.Before, *c.After)
	move, moves := a.Moves.In[object.Key()]
	if len(paths) == 0 && !moves && !gate.MayScaleClaimsAway(*c.Before, *c.After) {
		return
	}
	live, err := a.cluster.Get(ctx, object)
	switch {
	case live == nil && err == nil:
		return // it will be created
	case moves && live != nil && !helm.MayTakeFrom(live, move.Givers...):
		if err := helm.MayAdopt(a.ID, a.Release.Options, object, live); err != nil {
			c.Effects, c.Detail = report.Foreign, err.Error()
			return
		}
	}
	a.assessScaling(c, live)
	if len(paths) > 0 && a.isImmutable(ctx, c, live, certain) {
		a.assessImmutable(ctx, c, live, paths)
	}
}

// isImmutable asks the server where the user may, and otherwise goes by what is certain.
func (a *assessment) isImmutable(ctx context.Context, c *diff.Change, live *unstructured.Unstructured, certain bool) bool {
	if live == nil {
		return certain
	}
	object := a.placed(*c.After)
	refused := a.cluster.TryUpdate(ctx, object, apply.Merge{
		Good: helm.OwnedBy(a.ID, a.placed(*c.Before)).Object, Wanted: helm.OwnedBy(a.ID, object).Object, Live: live.Object,
	})
	return refused != nil && (refused.Immutable || certain && (apierrors.IsForbidden(refused) || apierrors.IsInvalid(refused) && immutableWording.MatchString(refused.Error())))
}

// immutableWording serves a user who may try an update, but not the create that would show the object to be valid.
var immutableWording = regexp.MustCompile(`immutable|updates to|cannot change`)

func (a *assessment) assessImmutable(ctx context.Context, c *diff.Change, live *unstructured.Unstructured, paths []string) {
	object, options := a.placed(*c.After), a.Release.Options
	replaces := options.ReplaceIfForbidden || c.Effects.Has(report.Moves)
	c.Detail = strings.Join(paths, ", ") + " cannot be changed in place"
	if replaces || options.ReinstallIfForbidden {
		if !a.cluster.Protects(ctx, gate.Deletion{Object: object, Live: live, Orphan: replaces && helm.IsReplacedAsOrphan(object)}) {
			if c.Effects |= report.Replaces; !replaces {
				c.Detail += ", so the whole release is reinstalled"
			}
			return
		}
		c.Detail += ", and the object may hold data"
	}
	c.Effects |= report.Immutable
}

// conclude gives the step its images, its notices and its reason.
func (a *assessment) conclude() {
	a.Images = nil
	for _, c := range a.Changes {
		if c.Before != nil && c.After != nil {
			a.Images = append(a.Images, objects.Images(*c.Before, *c.After)...)
		}
		_, contested := a.Moves.Contested[keyOf(c)]
		switch {
		case contested && c.Effects.Has(report.Foreign):
			a.Refusal = c.Detail
			fallthrough
		case c.Effects.Has(report.Foreign) && a.policy.CheckOwners:
			a.noticef("as things are, apply would fail: %s", c.Detail)
		case c.Effects.Has(report.Immutable) && a.policy.CheckOwners:
			a.noticef("as things are, apply would fail: in %s, %s", keyOf(c), c.Detail)
		}
	}
	a.Reason = a.reason()
}

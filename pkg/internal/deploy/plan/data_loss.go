package plan

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/apply"
	"github.com/helmright/helmright/pkg/internal/kube/gate"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/ui/diff"
	"github.com/helmright/helmright/pkg/report"
)

// mayLoseData reports whether the step deletes what Helm would. Recoveries, rollbacks and prunes keep what is protected.
func (s Step) mayLoseData() bool {
	return s.Decision.Action == report.Upgrade || s.Decision.Action == report.Uninstall && !s.Undeclared
}

// DataLoss names the objects whose changes destroy data.
func (s Step) DataLoss() map[manifest.Key]bool {
	keys := map[manifest.Key]bool{}
	for _, c := range s.Changes {
		if c.Effects.Has(report.DestroysData) {
			keys[keyOf(c)] = true
		}
	}
	return keys
}

// Deletes reports whether the step removes an object.
func (s Step) Deletes() bool {
	return slices.ContainsFunc(s.Changes, func(c diff.Change) bool { return c.After == nil })
}

// assessRemovals marks the removals that destroy data, or drops them where the step keeps such objects.
func (a *assessment) assessRemovals(ctx context.Context) {
	if !a.Deletes() {
		return
	}
	a.eachChange(func(c *diff.Change) {
		if c.After != nil || isHook(*c.Before) || a.Moves.Out[keyOf(*c)].Taker.Name != "" {
			return
		}
		if loss := a.lossOf(ctx, a.placed(*c.Before)); loss.Itself {
			c.Effects = report.DestroysData
		} else if loss.Any() {
			c.Effects, c.Detail = report.DestroysData, "takes "+loss.Takes+" with it"
		}
	})
	a.Changes = slices.DeleteFunc(a.Changes, func(c diff.Change) bool {
		stays := c.After == nil && c.Effects.Has(report.DestroysData) && (!a.mayLoseData() || a.unrendered != "")
		switch {
		case stays && a.mayLoseData():
			a.cause = cmp.Or(a.cause, "leaves "+keyOf(c).String()+" in the cluster")
			a.noticef("%s leaves the release and stays in the cluster, as release %s cannot be rendered yet and may want it", keyOf(c), a.unrendered)
		case stays && a.policy.CheckOwners:
			a.noticef("%s leaves the release and stays in the cluster, as it may hold data", keyOf(c))
		case c.After == nil && c.Before.Kept():
			a.noticef("%s leaves the release and stays in the cluster, as its resource policy asks", keyOf(c))
		}
		return stays
	})
}

// lossOf reads the live object only where that can change the answer, so that removing many small objects stays cheap.
// If the gate cannot tell, the plan promises nothing, and the write keeps the object unless it can tell by then.
func (a *assessment) lossOf(ctx context.Context, object kube.Object) gate.Loss {
	uninstall := a.Decision.Action == report.Uninstall
	if object.Kept() || !uninstall && helm.IsNamespaceOf(a.ID, object) {
		return gate.Loss{}
	}
	deletion := gate.Deletion{Object: object, Orphan: uninstall && strings.EqualFold(a.Release.Options.Cascade, "orphan")}
	loss, err := a.cluster.Loss(ctx, deletion)
	if err != nil || !loss.Any() && object.Kind != "StatefulSet" {
		return gate.Loss{}
	}
	if deletion.Live, err = a.cluster.Get(ctx, object); err != nil {
		return loss
	}
	if live := deletion.Live; live == nil || !helm.MayTakeFrom(live, a.ID) || apply.Kept(object, live) {
		return gate.Loss{}
	}
	loss, _ = a.cluster.Loss(ctx, deletion)
	return loss
}

func (a *assessment) assessScaling(c *diff.Change, live *unstructured.Unstructured) {
	present := c.Before.Body
	if live != nil {
		present = live.Object
	}
	if a.mayLoseData() && gate.ScalesClaimsAway(c.Before, *c.After, present) {
		c.Effects |= report.DestroysData
		c.Detail = "scales down, and takes the PersistentVolumeClaims of the pods that it drops"
	}
}

// Recheck asks again what a step's removals would destroy, since an object may have come to own data.
// changed is set, and the step is a new one, only if there is more than the approved step showed.
func (p *Planner) Recheck(ctx context.Context, approved Step) (step Step, changed bool) {
	apis, err := approved.cluster.APIsSince(ctx, time.Time{})
	if err != nil || !approved.mayLoseData() {
		return approved, false // the write keeps whatever was not shown
	}
	a := &assessment{Step: approved, policy: p.Policy, apis: apis}
	a.Changes, a.notices = slices.Clone(approved.Changes), nil
	if a.assessRemovals(ctx); !losesMore(a.Step, approved) {
		return approved, false
	}
	a.Reason = a.reason()
	return a.Step, true
}

func losesMore(step, approved Step) bool {
	shown := approved.DataLoss()
	for key := range step.DataLoss() {
		if !shown[key] {
			return true
		}
	}
	return false
}

// CheckProtection fails for a step that would destroy data which the file or the command line protects.
func (p Policy) CheckProtection(step Step) error {
	if p.AllowDataLoss || !p.ProtectData && !step.Release.Options.ProtectData {
		return nil
	}
	var names []string
	for _, c := range step.Changes {
		if c.Effects.Has(report.DestroysData) {
			names = append(names, keyOf(c).String())
		}
	}
	if len(names) == 0 {
		return nil
	}
	return fmt.Errorf("it would destroy data in %s, and its data is protected; to go ahead all the same, give --allow-data-loss", shortList(names))
}

// Protected returns the plan with each step failed that CheckProtection refuses, which stops the run before any write.
func (p *Planner) Protected(plan *Plan) *Plan {
	steps := slices.Clone(plan.Steps)
	for i, step := range steps {
		steps[i].Err = cmp.Or(step.Err, p.Policy.CheckProtection(step))
	}
	return plan.With(steps)
}

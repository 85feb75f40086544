package planner

import (
	"context"
	"time"

	"github.com/helmright/helmright/pkg/internal/deploy/check"
	"github.com/helmright/helmright/pkg/internal/deploy/objects"
	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/helm/render"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/report"
)

// Observation is how things stand when a release is planned again.
type Observation struct {
	History *storage.History
	// Since is when the last thing that may have changed the cluster's APIs ended.
	Since time.Time
	// HookToCome is set while the release's presync hook has yet to run.
	HookToCome bool
}

// Replan takes a release of the plan through the last four phases again, as it starts.
// If nothing differs but what is random, the approved step stands, and changed is false.
func (p *Planner) Replan(ctx context.Context, whole *plan.Plan, approved plan.Step, now Observation) (_ plan.Step, changed bool, _ error) {
	from := p.sources[approved.Number]
	d := blank(approved, from)
	if approved.Undeclared && now.History.OwnerLabels != approved.Found.OwnerLabels {
		d.Found = now.History.Summary
		d.Decision.Action = report.None
		d.Reason = "not pruned: somebody has deployed or removed it since"
		return d.Step, true, nil
	}
	drafter := p.drafter(d, now.History, expectation{since: now.Since, mayChange: now.HookToCome})
	d = drafter.build(ctx)
	if !d.failed() && drafter.agreesWith(ctx, approved, from) {
		return approved, false, nil
	}
	if d.Writes() && !d.failed() {
		keys, _ := mayMove(d)
		for _, entry := range p.table.HoldingOf(d.Cluster, d.ID).After {
			keys[entry.Key] = true // it may be taking back what its manifest has had all along
		}
		d.Step = d.WithMoves(p.table.Of(d.holding(keys)))
		d = readAll(ctx, []draft{d})[0]
		d.Step = d.prober(p.Settings).probe(ctx, everyChange)
		d.Facts.UnplannedLoss = unplannedLoss(approved, d.Step)
	}
	p.learnUncomparedSecrets(d)
	p.foresee(ctx, &d)
	p.findStaleReaders(&d)
	p.sources[d.Number] = d.source
	return checked(whole, d.Step), true, d.err
}

// unplannedLoss lists the data that a step destroys only because another run has written its release since it was approved.
func unplannedLoss(approved, now plan.Step) []manifest.Key {
	if now.Found.SameRevision(approved.Found) {
		return nil
	}
	shown := approved.DataLoss()
	var keys []manifest.Key
	for _, c := range now.Changes {
		if c.DestroysData() && !shown[c.Key] {
			keys = append(keys, c.Key)
		}
	}
	return keys
}

func checked(whole *plan.Plan, step plan.Step) plan.Step {
	step.Findings = check.Run(whole, step, check.PolicyOf(whole.Settings))
	return step
}

func (d *drafter) agreesWith(ctx context.Context, approved plan.Step, approvedFrom source) bool {
	switch {
	case d.Decision.Action != approved.Decision.Action || !d.Found.SameRevision(approved.Found) || d.Target != approved.Target:
		return false
	case d.Rendered == nil || approved.Rendered == nil:
		return d.Rendered == approved.Rendered
	}
	return d.sameButForRandomFields(ctx, approved.Rendered, approvedFrom)
}

// NeedsRecheck reports whether Recheck has anything to ask about the step.
func NeedsRecheck(step plan.Step) bool {
	for _, c := range step.Changes {
		if mayBeOutdated(step, c) {
			return true
		}
	}
	return false
}

// mayBeOutdated picks the removals, since an object may have come to own data, and the objects in the way, which may have gone.
func mayBeOutdated(step plan.Step, c change.Change) bool {
	if c.After == nil {
		return step.MayLoseData()
	}
	_, obstacle := change.Classify(c, step.Options)
	return objects.IsForeign(obstacle) || c.Arrives() && obstacle.Fails()
}

// Recheck takes a step through the last two phases again, just before it is written.
// losesMore is set if it would destroy data that the approved step did not show.
func (p *Planner) Recheck(ctx context.Context, whole *plan.Plan, approved plan.Step) (_ plan.Step, losesMore bool) {
	d := draft{Step: approved, source: p.sources[approved.Number]}
	var err error
	if d.served, err = d.cluster.Renderer.APIsSince(ctx, time.Time{}); err != nil {
		return approved, false // the write keeps whatever was not shown
	}
	prober := d.prober(p.Settings)
	prober.reviewed = true
	step := prober.probe(ctx, func(c change.Change) bool { return mayBeOutdated(approved, c) })
	shown := approved.DataLoss()
	for key := range step.DataLoss() {
		losesMore = losesMore || !shown[key]
	}
	return checked(whole, step), losesMore
}

// RenderAsInstall renders a step's chart as a reinstall needs it.
func (p *Planner) RenderAsInstall(ctx context.Context, step plan.Step, history *storage.History) (*render.Rendered, error) {
	d := p.drafter(draft{Step: plan.Step{Release: step.Release}, source: p.sources[step.Number]}, history, expectation{})
	d.Decision.AsInstall = true
	if err := d.discover(ctx); err != nil {
		return nil, err
	}
	rendered, err := d.render(ctx, history.Revision+1)
	if err != nil {
		return nil, err
	}
	return rendered, d.keepPasswords(ctx, rendered)
}

// Render renders a release as a first install would, or else as an upgrade, and checks that the cluster has its kinds.
func (p *Planner) Render(ctx context.Context, release *spec.Release, asUpgrade bool) (*render.Rendered, error) {
	cluster, err := p.Clusters(release.Context)
	if err != nil {
		return nil, err
	}
	d := p.drafter(newDraft(release, cluster), &storage.History{}, expectation{})
	d.Decision.AsInstall = !asUpgrade
	if err := d.gather(ctx); err != nil {
		return nil, err
	}
	rendered, err := d.render(ctx, 1)
	if err != nil {
		return nil, err
	}
	if _, err := d.inspectObjects(rendered); err != nil {
		return nil, err
	}
	d.judge(p.Settings)
	return rendered, check.Enforce(d.Findings, check.InReview)
}

package plan

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/helmright/helmright/pkg/internal/helm/render"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/internal/spec/graph"
	"github.com/helmright/helmright/pkg/report"
)

// definition is a resource that an earlier step brings to a cluster.
type definition struct {
	context  string
	resource kube.Resource
}

// upstreamChanges is what the steps up to some node of the graph do.
type upstreamChanges struct {
	writes      bool
	definitions []definition
}

func joinUpstream(needs []upstreamChanges) (all upstreamChanges) {
	for _, need := range needs {
		all.writes = all.writes || need.writes
		for _, d := range need.definitions {
			if !slices.Contains(all.definitions, d) {
				all.definitions = append(all.definitions, d)
			}
		}
	}
	return all
}

// replanWithPendingCRDs plans again those releases whose needs will have changed the cluster under them:
// with the CRDs that these bring, and without holding against a release what they might bring.
func (p *Planner) replanWithPendingCRDs(ctx context.Context, plan *Plan) {
	if p.Policy.Destroy || p.Policy.Rollback || !plan.Writes() {
		return
	}
	// The plan is not handed out yet, and each visit replaces only its own step.
	steps := make(map[*spec.Release]*Step, len(plan.Steps))
	for i, step := range plan.Steps {
		steps[step.Release] = &plan.Steps[i]
	}
	visit := func(node spec.Node, before upstreamChanges) upstreamChanges {
		step := steps[node.Release]
		if step == nil || p.Policy.Removes(*step) {
			return before
		}
		if before.writes && step.Chart != nil {
			*step = p.reconsider(ctx, *step, before)
		}
		before.writes = before.writes || step.Writes()
		for _, resource := range step.Defines {
			before.definitions = append(before.definitions, definition{step.ID.Context, resource})
		}
		return before
	}
	if p.Concurrency != 1 {
		graph.Walk(plan.Graph, maxExamined, func(node spec.Node, needs []upstreamChanges) upstreamChanges { return visit(node, joinUpstream(needs)) })
		return
	}
	// One at a time, every release runs after all that are listed before it, and many files count on that.
	var before upstreamChanges
	for _, node := range plan.Graph.Order() {
		before = visit(node, before)
	}
}

func (p *Planner) reconsider(ctx context.Context, step Step, before upstreamChanges) Step {
	apis, err := step.cluster.APIsSince(ctx, time.Time{})
	if err != nil {
		return step // it has failed on it already
	}
	next := expectedState{mayChange: true}
	for _, d := range before.definitions {
		if _, served := apis.Resource(d.resource.GroupVersionKind()); !served && d.context == step.ID.Context {
			next.pendingCRDs = append(next.pendingCRDs, d.resource)
		}
	}
	_, unserved := errors.AsType[*kube.UnservedError](step.Err)
	_, missed := errors.AsType[render.LookupMissError](step.Err)
	if len(next.pendingCRDs) == 0 && !unserved && !missed && !errors.Is(step.Err, spec.ErrUnresolvedReference) {
		return step
	}
	history, err := step.cluster.Observe(ctx, step.ID)
	if err != nil {
		step.Err = err
		return step
	}
	return p.builder(step, history, next).build(ctx)
}

// Observation is how things stand when a release is planned again.
type Observation struct {
	History *storage.History
	// Since is when the last thing that may have changed the cluster's APIs ended.
	Since time.Time
	// HookToCome is set while the release's presync hook has yet to run.
	HookToCome bool
}

// Replan plans a release again as it starts. If nothing differs but what is random,
// the approved step stands, and changed is false.
func (p *Planner) Replan(ctx context.Context, approved Step, now Observation) (step Step, changed bool) {
	if approved.Undeclared && now.History.OwnerLabels != approved.Found.OwnerLabels {
		step = approved.blank()
		step.Found, step.Reason = now.History.Summary, "not pruned: somebody has deployed or removed it since"
		step.Decision.Action = report.None
		return step, true
	}
	b := p.builder(approved, now.History, expectedState{since: now.Since, mayChange: now.HookToCome})
	if step = b.build(ctx); step.Err != nil {
		return step, true
	}
	if step.Decision.Action == approved.Decision.Action && step.Found.SameRevision(approved.Found) && step.Target == approved.Target {
		if step.Rendered == nil && approved.Rendered == nil ||
			step.Rendered != nil && approved.Rendered != nil && b.sameButForRandomFields(ctx, approved) {
			return approved, false
		}
	}
	if step.Writes() {
		keys, _ := displaced(step)
		if step = p.assess(ctx, step, step.holding(keys)); len(step.Moves.Out) > 0 {
			step.Refusal = cmp.Or(step.Refusal, approved.Refusal) // its taker still cannot write the object
		}
	}
	step.learnSecrets()
	p.announce(step)
	return step, true
}

// RenderAsInstall renders a step's chart as a reinstall needs it.
func (p *Planner) RenderAsInstall(ctx context.Context, step Step, history *storage.History) (_ *render.Rendered, err error) {
	b := p.builder(step, history, expectedState{})
	b.Chart, b.Inputs, b.Decision.AsInstall = step.Chart, step.Inputs, true
	if b.expected, err = step.cluster.APIsSince(ctx, time.Time{}); err != nil {
		return nil, err
	}
	return b.render(ctx, history.Revision+1)
}

// Render renders a release as a first install would, and checks that the cluster has its kinds.
func (p *Planner) Render(ctx context.Context, release *spec.Release) (*render.Rendered, error) {
	source, err := p.Clusters(release.Context)
	if err != nil {
		return nil, err
	}
	b := p.builder(Step{Release: release, ID: source.Resolve(release.ID), cluster: source}, nil, expectedState{})
	b.Decision.AsInstall = true
	if err := b.gather(ctx); err != nil {
		return nil, err
	}
	rendered, err := b.render(ctx, 1)
	if err != nil {
		return nil, err
	}
	_, err = b.checkKinds(rendered)
	return rendered, err
}

package plan

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/helmright/helmright/pkg/internal/helm"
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

// ahead is what the steps up to some node of the graph do.
type ahead struct {
	writes      bool
	definitions []definition
}

func joinAhead(needs []ahead) (all ahead) {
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

// foresee plans again those releases whose needs will have changed the cluster under them:
// with the CRDs that these bring, and without holding against a release what they might bring.
func (p *Planner) foresee(ctx context.Context, plan *Plan) {
	if p.Policy.Destroy || !plan.Writes() {
		return
	}
	steps := plan.ByRelease()
	visit := func(node spec.Node, before ahead) ahead {
		step := steps[node.Release]
		if step == nil || p.Policy.Removes(step) {
			return before
		}
		if before.writes && step.Chart != nil {
			p.reconsider(ctx, step, before)
		}
		before.writes = before.writes || step.Writes()
		for _, resource := range step.Defines {
			before.definitions = append(before.definitions, definition{step.ID.Context, resource})
		}
		return before
	}
	if p.Concurrency != 1 {
		graph.Walk(plan.Graph, maxExamined, func(node spec.Node, needs []ahead) ahead { return visit(node, joinAhead(needs)) })
		return
	}
	// One at a time, every release runs after all that are listed before it, and many files count on that.
	var before ahead
	for _, node := range plan.Graph.Order() {
		before = visit(node, before)
	}
}

func (p *Planner) reconsider(ctx context.Context, step *Step, before ahead) {
	apis, err := step.cluster.APIsSince(ctx, time.Time{})
	if err != nil {
		return // the step has failed on it already
	}
	next := outlook{unsettled: true}
	for _, d := range before.definitions {
		if _, served := apis.Resource(d.resource.GroupVersionKind()); !served && d.context == step.ID.Context {
			next.coming = append(next.coming, d.resource)
		}
	}
	_, unserved := errors.AsType[*helm.UnservedError](step.Err)
	_, missed := errors.AsType[helm.MissError](step.Err)
	if len(next.coming) == 0 && !unserved && !missed {
		return
	}
	history, err := step.cluster.Observe(ctx, step.ID)
	if err != nil {
		step.Err = err
		return
	}
	*step = *step.blank()
	step.Err = p.examination(step, history, next).run(ctx)
}

// Turn is how things stand when a release is planned again.
type Turn struct {
	History *helm.History
	// Since is when the last thing that may have changed the cluster's APIs ended.
	Since time.Time
	// HookToCome is set while the release's presync hook has yet to run.
	HookToCome bool
}

// Replan plans a release again at its turn. If nothing differs but what is
// random, the approved step stands, and is what is returned.
func (p *Planner) Replan(ctx context.Context, approved *Step, turn Turn) (*Step, error) {
	step := approved.blank()
	if approved.Leftover && turn.History.Mark != approved.Found.Mark {
		step.Found, step.Reason = turn.History.Summary, "not pruned: somebody has deployed or removed it since"
		step.Decision.Action = report.None
		return step, nil
	}
	e := p.examination(step, turn.History, outlook{since: turn.Since, unsettled: turn.HookToCome})
	if err := e.run(ctx); err != nil {
		return step, err
	}
	if step.Decision.Action == approved.Decision.Action && step.Found.SameRevision(approved.Found) {
		if step.Rendered == nil && approved.Rendered == nil ||
			step.Rendered != nil && approved.Rendered != nil && e.sameButForChance(ctx, approved) {
			return approved, nil
		}
	}
	step.learnSecrets()
	p.announce(step)
	return step, nil
}

// RenderAsInstall renders a step's chart as a reinstall needs it.
func (p *Planner) RenderAsInstall(ctx context.Context, step *Step, history *helm.History) (_ *helm.Rendered, err error) {
	install := *step
	install.Decision.AsInstall = true
	e := p.examination(&install, history, outlook{})
	if e.expected, err = step.cluster.APIsSince(ctx, time.Time{}); err != nil {
		return nil, err
	}
	return e.render(ctx, history.Revision+1)
}

// Render renders a release as a first install would, and checks that the cluster has its kinds.
func (p *Planner) Render(ctx context.Context, release *spec.Release) (*helm.Rendered, error) {
	source, err := p.Clusters(release.Context)
	if err != nil {
		return nil, err
	}
	step := &Step{Release: release, ID: source.Resolve(release.ID), cluster: source}
	step.Decision.AsInstall = true
	e := p.examination(step, nil, outlook{})
	if err := e.gather(ctx); err != nil {
		return nil, err
	}
	rendered, err := e.render(ctx, 1)
	if err != nil {
		return nil, err
	}
	_, err = e.checkKinds(rendered)
	return rendered, err
}

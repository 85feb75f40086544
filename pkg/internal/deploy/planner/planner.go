// Package planner reads the clusters and returns a plan. It cannot write to them.
//
// It works in five phases, each of which takes the result of the one before: locate, draft, link, probe and check.
package planner

import (
	"context"

	"github.com/helmright/helmright/pkg/internal/deploy/check"
	"github.com/helmright/helmright/pkg/internal/deploy/objects"
	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/source/charts"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// maxExamined bounds the releases whose records and renders are in memory at once.
const maxExamined = 128

// Planner makes one plan, and plans its releases again as they start.
// It keeps what a plan must not hold: clients, charts, values and parsed manifests.
type Planner struct {
	Settings plan.Settings
	// Clusters returns the same Cluster for each name of a context.
	Clusters func(context string) (*Cluster, error)
	Charts   func(ctx context.Context, release *spec.Release) (*charts.Chart, error)
	// Override applies the command line's flags to a release that comes from no file.
	Override func(*spec.Options)
	// RollbackTarget serves the mode Rollback.
	RollbackTarget RollbackTarget
	// Concurrency caps the releases that are looked at together; 0 is no cap.
	Concurrency int
	// Backwards puts the last stage first.
	Backwards bool
	// Portable is set if the plan is to be saved, and so must know its cluster even if it has only one.
	Portable bool

	// sources has an entry for each step. Once the plan is handed out, only a step's own goroutine touches its entry.
	sources []source
	table   *objects.Table
	around  surroundings
	// namespaces names those that the releases are wanted in.
	namespaces map[*Cluster][]string
}

// source is what one step is planned from.
type source struct {
	release *spec.Release
	cluster *Cluster
	chart   *charts.Chart
	inputs  spec.Inputs
}

// Plan plans the selected releases. The error is one that belongs to no single release.
// The plan is then nil, unless the selected releases could be looked at all the same.
func (p *Planner) Plan(ctx context.Context, stages spec.Stages) (*plan.Plan, error) {
	located, err := p.locate(ctx, stages)
	if err != nil {
		return nil, err
	}
	located, pruneErr := p.withUndeclared(ctx, stages.States(), located)
	drafts := p.draftAll(ctx, located)
	drafts = byEnvironment(stages, drafts, func(state *spec.State, own []draft) []draft { return p.withServedEnvironment(ctx, state, own) })
	drafts = p.withSharers(ctx, drafts, located.sharers)
	drafts, journals := p.tabulate(ctx, stages, drafts)
	linked := linkAll(drafts, p.table)
	probed := probeAll(ctx, readAll(ctx, linked), p.Settings)
	p.learnUncomparedSecrets(probed...)
	probed = p.foreseeAll(ctx, stages.States()[0], located.Order, probed)

	planned := p.keep(located.Plan, probed)
	planned.Holdings = p.table.Holdings()
	planned.Journals = journals
	planned.Clusters = withVersions(planned.Clusters, probed)
	return check.All(planned), pruneErr
}

// byEnvironment returns the drafts as edit gives them, which gets those of one environment at a time.
func byEnvironment(stages spec.Stages, drafts []draft, edit func(*spec.State, []draft) []draft) []draft {
	groups := map[string][]draft{}
	for _, d := range drafts {
		groups[d.Environment] = append(groups[d.Environment], d)
	}
	edited := make([]draft, len(drafts))
	for _, state := range stages.States() {
		for _, d := range edit(state, groups[state.Environment]) {
			edited[d.Number] = d
		}
	}
	return edited
}

// keep remembers the drafts' sources, and returns the plan with their steps.
func (p *Planner) keep(base *plan.Plan, drafts []draft) *plan.Plan {
	steps := make([]plan.Step, len(drafts))
	p.sources = make([]source, len(drafts))
	for i, d := range drafts {
		steps[i] = d.Step
		p.sources[i] = d.source
	}
	return base.With(steps)
}

func withVersions(clusters map[spec.ClusterID]plan.Cluster, drafts []draft) map[spec.ClusterID]plan.Cluster {
	versions := map[spec.ClusterID]string{}
	for _, d := range drafts {
		if d.served != nil {
			versions[d.Cluster] = d.served.Version.GitVersion
		}
	}
	complete := make(map[spec.ClusterID]plan.Cluster, len(clusters))
	for id, cluster := range clusters {
		complete[id] = plan.Cluster{Identity: cluster.Identity, Version: versions[id]}
	}
	return complete
}

// Hooks returns the release file's hooks for a step.
func (p *Planner) Hooks(step plan.Step) []spec.Hook { return p.sources[step.Number].release.Hooks }

package planner

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/internal/spec/graph"
)

// located is the result of the first phase: a plan without steps, and a draft for each release that knows only where it is.
type located struct {
	*plan.Plan
	drafts  []draft
	sharers []sharer
	// stageOf gives each environment's place among the plan's stages.
	stageOf map[string]int
	// identities has each context that the run uses.
	identities map[*Cluster]identity
}

// identity is a cluster's answer. With an error, it is what the kubeconfig tells.
type identity struct {
	spec.ClusterIdentity
	err error
}

// Locate returns a plan whose steps know only their cluster and namespace, for work that renders nothing. It sends no request.
func (p *Planner) Locate(stages spec.Stages) (*plan.Plan, error) {
	found, err := p.locateWith(stages, localIdentities)
	if err != nil {
		return nil, err
	}
	return p.keep(found.Plan, found.drafts), nil
}

func localIdentities(clusters []*Cluster) map[*Cluster]identity {
	identities := make(map[*Cluster]identity, len(clusters))
	for _, cluster := range clusters {
		identities[cluster] = identity{ClusterIdentity: cluster.Local}
	}
	return identities
}

// locate finds each selected release's cluster and namespace.
func (p *Planner) locate(ctx context.Context, stages spec.Stages) (located, error) {
	found, err := p.locateWith(stages, func(clusters []*Cluster) map[*Cluster]identity {
		for _, state := range stages.States() {
			clusters = p.withPruned(state, clusters)
			clusters = append(clusters, p.neighbours(state, clusters)...)
		}
		return p.identify(ctx, clusters)
	})
	if err == nil {
		found.Wanted = p.wanted(stages.States(), found)
	}
	return found, err
}

// identify asks the clusters who they are. A run with one context has no need to.
func (p *Planner) identify(ctx context.Context, clusters []*Cluster) map[*Cluster]identity {
	if len(clusters) == 1 && !p.Portable {
		return localIdentities(clusters)
	}
	answers := make([]identity, len(clusters))
	kube.Parallel(len(clusters), func(i int) { answers[i].ClusterIdentity, answers[i].err = clusters[i].Identify(ctx) })
	identities := make(map[*Cluster]identity, len(clusters))
	for i, cluster := range clusters {
		identities[cluster] = answers[i]
	}
	return identities
}

func (p *Planner) locateWith(stages spec.Stages, identify func([]*Cluster) map[*Cluster]identity) (located, error) {
	var selections []selection
	var clusters []*Cluster
	for _, state := range stages.States() {
		selected, err := p.selectionOf(state)
		if err != nil {
			return located{}, err
		}
		selections = append(selections, selected)
		for _, d := range selected.drafts {
			if !slices.Contains(clusters, d.cluster) {
				clusters = append(clusters, d.cluster)
			}
		}
	}
	found := located{
		Plan:    &plan.Plan{Settings: p.Settings, Environment: stages.String(), Stages: make([][]int, len(stages))},
		stageOf: p.stageNumbers(stages), identities: identify(clusters),
	}
	found.join(selections)
	return found.withDrafts(found.drafts), nil
}

func (p *Planner) stageNumbers(stages spec.Stages) map[string]int {
	numbers := map[string]int{}
	for n, stage := range stages {
		if p.Backwards {
			n = len(stages) - 1 - n
		}
		for _, state := range stage {
			numbers[state.Environment] = n
		}
	}
	return numbers
}

// selection is the selected releases of one environment, in order, and the graph of all its releases.
type selection struct {
	drafts []draft
	graph  *graph.Graph[spec.Node]
}

func (p *Planner) selectionOf(state *spec.State) (selection, error) {
	releases, err := spec.Graph(state.Releases)
	if err != nil {
		return selection{}, err
	}
	selected := make(map[*spec.Release]bool, len(state.Selected))
	for _, release := range state.Selected {
		selected[release] = true
	}
	var drafts []draft
	for _, node := range releases.Order() {
		release := node.Release
		if !selected[release] {
			continue
		}
		cluster, err := p.Clusters(release.Context)
		if err != nil {
			return selection{}, fmt.Errorf("%s: release %s: %w", release.Source, release, err)
		}
		d := newDraft(release, cluster)
		d.Environment = state.Environment
		d.OwnerLabels = ownerLabelsOf(state, p.Settings.Owner, release, d.ID)
		drafts = append(drafts, d)
	}
	return selection{drafts, releases}, checkIDs(drafts)
}

// join puts the environments' drafts and orders end to end. A release that an earlier environment has too
// gets no second draft, and its node only passes the need for the first one on.
func (l *located) join(selections []selection) {
	firsts := map[plan.Ref]int{}
	nodeOf := map[int]int{}
	for _, selected := range selections {
		numbers, shared := map[*spec.Release]int{}, map[*spec.Release]int{}
		for _, d := range selected.drafts {
			d.Cluster = l.identities[d.cluster].ID()
			if first, taken := firsts[d.Ref()]; taken && l.drafts[first].Environment != d.Environment {
				shared[d.release] = first
				l.sharers = append(l.sharers, sharer{d, first})
				continue
			}
			firsts[d.Ref()] = len(l.drafts)
			numbers[d.release] = len(l.drafts)
			l.drafts = append(l.drafts, d)
		}
		offset := len(l.Order)
		for i, node := range plan.OrderOf(selected.graph, numbers) {
			for at := range node.Needs {
				node.Needs[at] += offset
			}
			if first, isShared := shared[selected.graph.Order()[i].Release]; isShared {
				node.Needs = append(node.Needs, nodeOf[first])
			}
			nodeOf[node.Step] = len(l.Order)
			l.Order = append(l.Order, node)
		}
	}
}

func newDraft(release *spec.Release, cluster *Cluster) draft {
	d := draft{source: source{release: release, cluster: cluster}}
	d.Release = plan.Release{
		Declared: release.ID, ID: cluster.resolve(release.ID), Source: release.Source,
		Installed: release.Installed, Options: release.Options,
	}
	for _, hook := range release.Hooks {
		d.HookEvents = append(d.HookEvents, hook.Events...)
	}
	return d
}

func checkIDs(drafts []draft) error {
	var errs []error
	taken := map[spec.ID]*spec.Release{}
	for _, d := range drafts {
		if err := storage.CheckID(d.ID); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", d.Source, err))
		} else if other := taken[d.ID]; other != nil {
			errs = append(errs, fmt.Errorf("%s: release %s is the same one as %s at %s; remove or rename one of them",
				d.Source, d.release, other, other.Source))
		}
		taken[d.ID] = d.release
	}
	return errors.Join(errs...)
}

// withDrafts gives the drafts their numbers, their names and their clusters' identities.
func (l located) withDrafts(drafts []draft) located {
	base := *l.Plan
	base.Clusters = map[spec.ClusterID]plan.Cluster{}
	base.Stages = make([][]int, len(l.Stages))
	l.Plan = &base
	l.drafts = slices.Clone(drafts)
	nameAll(l.drafts, len(l.stageOf) > 1)
	for i := range l.drafts {
		d := &l.drafts[i]
		found := l.identities[d.cluster]
		d.Number = i
		d.Cluster = found.ID()
		if found.err != nil {
			d.Found.Status = spec.Unknown
			d.fail(found.err)
		}
		base.Clusters[d.Cluster] = plan.Cluster{Identity: found.ClusterIdentity}
		stage := l.stageOf[d.Environment]
		base.Stages[stage] = append(base.Stages[stage], i)
	}
	return l
}

// nameAll names each release by its namespace, by its context if its environment has several, and by its environment if the run has.
func nameAll(drafts []draft, severalEnvironments bool) {
	lastContext, severalContexts := map[string]string{}, map[string]bool{}
	for _, d := range drafts {
		if last, seen := lastContext[d.Environment]; seen && last != d.ID.Context {
			severalContexts[d.Environment] = true
		}
		lastContext[d.Environment] = d.ID.Context
	}
	for i := range drafts {
		d := &drafts[i]
		id := d.ID
		if !severalContexts[d.Environment] {
			id.Context = ""
		}
		d.Name = id.String()
		if severalEnvironments {
			d.Name = spec.NameIn(d.Environment, d.Name)
		}
	}
}

// managesNamespace reports whether a run may label or delete the release's namespace, which concerns its unselected releases too.
func managesNamespace(release *spec.Release) bool {
	return release.Options.CleanupNamespace || hasEntries(release.Options.NamespaceMetadata)
}

// neighbours lists the contexts of unselected releases that have to be told from the run's own, since they share an address with one.
func (p *Planner) neighbours(state *spec.State, own []*Cluster) []*Cluster {
	if !slices.ContainsFunc(state.Selected, managesNamespace) {
		return nil
	}
	var others []*Cluster
	for _, release := range state.Releases {
		// A context that this kubeconfig lacks is not one of this run's.
		cluster, err := p.Clusters(release.Context)
		if err != nil || slices.Contains(own, cluster) || slices.Contains(others, cluster) {
			continue
		}
		if slices.ContainsFunc(own, func(c *Cluster) bool { return c.Local.Server == cluster.Local.Server }) {
			others = append(others, cluster)
		}
	}
	return others
}

// wanted lists the releases that the files want in the namespaces that the run manages.
func (p *Planner) wanted(states []*spec.State, found located) []plan.Wanted {
	managed := map[plan.Ref]bool{}
	for _, d := range found.drafts {
		if managesNamespace(d.release) {
			managed[d.Ref().Place()] = true
		}
	}
	var wanted []plan.Wanted
	for _, release := range releasesOf(states) {
		if len(managed) == 0 || !release.Enabled || !release.Installed {
			continue
		}
		cluster, err := p.Clusters(release.Context)
		if err != nil {
			continue
		}
		ref := plan.Ref{Cluster: found.identities[cluster].ID(), Namespace: cluster.resolve(release.ID).Namespace, Name: release.Name}
		if managed[ref.Place()] {
			wanted = append(wanted, plan.Wanted{Ref: ref, Source: release.Source, NamespaceMetadata: release.Options.NamespaceMetadata})
		}
	}
	return wanted
}

func releasesOf(states []*spec.State) []*spec.Release {
	var releases []*spec.Release
	for _, state := range states {
		releases = append(releases, state.Releases...)
	}
	return releases
}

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
)

// located is the result of the first phase: a plan without steps, and a draft for each release that knows only where it is.
type located struct {
	*plan.Plan
	drafts []draft
	// identities has each context that the run uses.
	identities map[*Cluster]identity
}

// identity is a cluster's answer. With an error, it is what the kubeconfig tells.
type identity struct {
	spec.ClusterIdentity
	err error
}

// Locate returns a plan whose steps know only their cluster and namespace, for work that renders nothing. It sends no request.
func (p *Planner) Locate(state *spec.State) (*plan.Plan, error) {
	found, err := p.locateWith(state, localIdentities)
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
func (p *Planner) locate(ctx context.Context, state *spec.State) (located, error) {
	found, err := p.locateWith(state, func(clusters []*Cluster) map[*Cluster]identity {
		return p.identify(ctx, append(clusters, p.neighbours(state, clusters)...))
	})
	if err == nil {
		found.Wanted = p.wanted(state, found)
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

func (p *Planner) locateWith(state *spec.State, identify func([]*Cluster) map[*Cluster]identity) (located, error) {
	releases, err := spec.Graph(state.Releases)
	if err != nil {
		return located{}, err
	}
	selected := make(map[*spec.Release]bool, len(state.Selected))
	for _, release := range state.Selected {
		selected[release] = true
	}
	var drafts []draft
	var clusters []*Cluster
	numbers := map[*spec.Release]int{}
	for _, node := range releases.Order() {
		release := node.Release
		if !selected[release] {
			continue
		}
		cluster, err := p.Clusters(release.Context)
		if err != nil {
			return located{}, fmt.Errorf("%s: release %s: %w", release.Source, release, err)
		}
		if !slices.Contains(clusters, cluster) {
			clusters = append(clusters, cluster)
		}
		d := newDraft(release, cluster)
		d.Environment = state.Environment
		d.OwnerLabels = ownerLabelsOf(state, p.Settings.Owner, release, d.ID)
		numbers[release] = len(drafts)
		drafts = append(drafts, d)
	}
	if err := checkIDs(drafts); err != nil {
		return located{}, err
	}
	base := &plan.Plan{Settings: p.Settings, Environment: state.Environment, Order: plan.OrderOf(releases, numbers)}
	return located{Plan: base, identities: identify(clusters)}.withDrafts(drafts), nil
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
	base.Stages = [][]int{nil}
	l.Plan = &base
	l.drafts = slices.Clone(drafts)
	severalContexts := spansContexts(drafts)
	for i := range l.drafts {
		d := &l.drafts[i]
		found := l.identities[d.cluster]
		d.Number = i
		d.Name = nameOf(d.ID, severalContexts)
		d.Cluster = found.ID()
		if found.err != nil {
			d.Found.Status = spec.Unknown
			d.fail(found.err)
		}
		base.Clusters[d.Cluster] = plan.Cluster{Identity: found.ClusterIdentity}
		base.Stages[0] = append(base.Stages[0], i)
	}
	return l
}

func spansContexts(drafts []draft) bool {
	return slices.ContainsFunc(drafts, func(d draft) bool { return d.ID.Context != drafts[0].ID.Context })
}

// nameOf names a release by its namespace, and by its context too if the run has more than one.
func nameOf(id spec.ID, severalContexts bool) string {
	if !severalContexts {
		id.Context = ""
	}
	return id.String()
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
func (p *Planner) wanted(state *spec.State, found located) []plan.Wanted {
	managed := map[plan.Ref]bool{}
	for _, d := range found.drafts {
		if managesNamespace(d.release) {
			managed[d.Ref().Place()] = true
		}
	}
	var wanted []plan.Wanted
	for _, release := range state.Releases {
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

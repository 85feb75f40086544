package planner

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/report"
)

// withUndeclared adds a draft for each release of the owner's that has left the files. After an error it adds none.
func (p *Planner) withUndeclared(ctx context.Context, states []*spec.State, found located) (located, error) {
	if !p.looksForUndeclared() {
		return found, nil
	}
	// What one environment has dropped, another may have taken up.
	search := pruneSearch{Planner: p, declared: p.declarations(releasesOf(states))}
	var undeclared []draft
	for _, search.state = range states {
		drafts, err := search.all(ctx)
		if err != nil {
			return found, err
		}
		undeclared = append(undeclared, drafts...)
	}
	found = found.withDrafts(slices.Concat(found.drafts, undeclared))
	slices.Sort(search.onlyIn)
	found.PrunedOnlyIn = slices.Compact(search.onlyIn)
	return found, nil
}

// all searches the clusters of one environment.
func (s *pruneSearch) all(ctx context.Context) ([]draft, error) {
	clusters, err := s.clusters()
	if err != nil {
		return nil, err
	}
	var undeclared []draft
	for _, cluster := range clusters {
		drafts, err := s.in(ctx, cluster)
		if err != nil {
			return nil, err
		}
		for _, d := range drafts {
			// Two contexts may lead to one cluster.
			if !slices.ContainsFunc(undeclared, func(other draft) bool { return other.Found.UID == d.Found.UID && other.ID.Name == d.ID.Name }) {
				undeclared = append(undeclared, d)
			}
		}
	}
	// Their needs are no longer known, but what was installed last is least likely to be needed.
	slices.SortStableFunc(undeclared, func(a, b draft) int {
		return cmp.Or(b.Found.FirstDeployed.Compare(a.Found.FirstDeployed), cmp.Compare(a.ID.String(), b.ID.String()))
	})
	return undeclared, nil
}

// declarations holds, by namespace and name, the contexts in which the files declare a release.
// An empty namespace stands for a release whose context this kubeconfig lacks.
type declarations map[spec.ID][]string

// declarations returns all that the files declare, selected or not.
func (p *Planner) declarations(releases []*spec.Release) declarations {
	declared := declarations{}
	for _, release := range releases {
		id := release.ID
		if cluster, err := p.Clusters(id.Context); err == nil {
			id = cluster.resolve(id)
		}
		place := spec.ID{Namespace: id.Namespace, Name: id.Name}
		declared[place] = append(declared[place], id.Context)
	}
	return declared
}

// pruneSearch looks for the releases that have left the files.
type pruneSearch struct {
	*Planner
	state    *spec.State
	declared declarations
	// onlyIn gathers the namespaces that were searched because the user may not search them all.
	onlyIn []string
}

// clusters lists the contexts that the run works on. They include those of the files that have no release left.
func (s *pruneSearch) clusters() ([]*Cluster, error) {
	var clusters []*Cluster
	for _, context := range pruneContexts(s.state) {
		cluster, err := s.Clusters(context)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(clusters, cluster) {
			clusters = append(clusters, cluster)
		}
	}
	slices.SortFunc(clusters, func(a, b *Cluster) int { return cmp.Compare(a.Context, b.Context) })
	return clusters, nil
}

func (s *pruneSearch) in(ctx context.Context, cluster *Cluster) ([]draft, error) {
	ids, err := s.owned(ctx, cluster)
	if err != nil {
		return nil, fmt.Errorf("find the releases of owner %s: %w", s.Settings.Owner, err)
	}
	var drafts []draft
	for _, id := range ids {
		d, err := s.undeclared(ctx, cluster, cluster.resolve(id))
		if err != nil {
			return nil, fmt.Errorf("release %s of owner %s: %w", id, s.Settings.Owner, err)
		}
		if d != nil {
			drafts = append(drafts, *d)
		}
	}
	return drafts, nil
}

func (s *pruneSearch) owned(ctx context.Context, cluster *Cluster) ([]spec.ID, error) {
	ids, err := cluster.Records.Owned(ctx, "", s.Settings.Owner)
	if !apierrors.IsForbidden(err) {
		return ids, err
	}
	var namespaces []string
	for place, contexts := range s.declared {
		if slices.Contains(contexts, cluster.Context) {
			namespaces = append(namespaces, place.Namespace)
		}
	}
	slices.Sort(namespaces)
	namespaces = slices.Compact(namespaces)
	s.onlyIn = append(s.onlyIn, namespaces...)
	if len(namespaces) == 0 {
		return nil, err
	}
	for _, namespace := range namespaces {
		found, err := cluster.Records.Owned(ctx, namespace, s.Settings.Owner)
		if err != nil && !apierrors.IsForbidden(err) {
			return nil, err
		}
		ids = append(ids, found...)
	}
	return ids, nil
}

// undeclared returns nil for a release that is declared, or not this run's business.
func (s *pruneSearch) undeclared(ctx context.Context, cluster *Cluster, id spec.ID) (*draft, error) {
	contexts := s.declared[spec.ID{Namespace: id.Namespace, Name: id.Name}]
	if slices.Contains(contexts, id.Context) || s.declared[spec.ID{Name: id.Name}] != nil {
		return nil, nil
	}
	history, err := cluster.Records.Observe(ctx, id)
	if err != nil {
		return nil, err
	}
	verdict := judge(s.state, s.Settings.Owner, cluster.Namespace, history.Summary)
	declaredThere := func(context string) bool { return s.mayBeSame(ctx, context, id, history.UID) }
	if verdict == notOurs || slices.ContainsFunc(contexts, declaredThere) {
		return nil, nil
	}
	release := &spec.Release{ID: id, Enabled: true, Options: spec.Options{Timeout: spec.DefaultTimeout, DeleteTimeout: spec.DefaultTimeout}}
	s.Override(&release.Options)
	d := newDraft(release, cluster)
	d.Undeclared = true
	d.Environment = s.state.Environment
	d.Found = history.Summary
	d.Decision.Action = report.None
	d.Reason = reasonNotToPrune(verdict, s.Settings, s.state.Narrowed)
	if d.Reason == "" {
		d.toPrune = history
	}
	return &d, nil
}

func reasonNotToPrune(found verdict, settings plan.Settings, narrowed bool) string {
	switch {
	case found == unloaded && !settings.PruneUnloaded:
		return "its file is not loaded or has no releases; --prune-unloaded uninstalls it"
	case !settings.Prune:
		return "no longer in the file; --prune uninstalls it"
	case narrowed:
		return "no longer in the file; a run with selectors does not prune"
	}
	return ""
}

// mayBeSame reports whether a release that is declared in another context may be the very one with this record.
func (p *Planner) mayBeSame(ctx context.Context, context string, id spec.ID, uid string) bool {
	cluster, err := p.Clusters(context)
	if err != nil {
		return true
	}
	history, err := cluster.Records.Observe(ctx, id)
	return err != nil || history.UID == uid
}

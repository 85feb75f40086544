package query

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/internal/spec/graph"
)

// DestroyQuery says which of a cluster's releases a destroy takes.
type DestroyQuery struct {
	ClusterQuery
	// Environments is the argument of -e, and Owner that of --owner.
	Environments, Owner string
	// OlderThan, unless zero, passes over each namespace in which one of the releases has been written since.
	OlderThan time.Duration
}

// ToDestroy describes the releases that a destroy without files takes. others names the environments of those that it leaves.
func (q *Querier) ToDestroy(ctx context.Context, query DestroyQuery) (_ spec.Stages, others []string, _ error) {
	client, heads, err := q.heads(ctx, query.ClusterQuery)
	if err != nil {
		return nil, nil, err
	}
	byEnvironment := map[string][]storage.Head{}
	for _, head := range heads {
		if owned, current := head.OwnerLabels(); query.Owner == "" || current && owned.Owner == query.Owner {
			name := cmp.Or(head.Environment(), spec.DefaultEnvironment)
			byEnvironment[name] = append(byEnvironment[name], head)
		}
	}
	others = slices.Sorted(maps.Keys(byEnvironment))
	names, err := spec.ParseStages(cmp.Or(query.Environments, spec.DefaultEnvironment), others)
	if errors.Is(err, spec.ErrNoEnvironment) && query.OlderThan > 0 {
		return spec.Stages{{{Environment: query.Environments}}}, others, nil
	} else if err != nil {
		return nil, nil, fmt.Errorf("-e %s: %w", query.Environments, err)
	}
	stages := make(spec.Stages, len(names))
	for i, stage := range names {
		for _, name := range stage {
			state, err := stateToDestroy(ctx, client, byEnvironment[name], query)
			if err != nil {
				return nil, nil, err
			}
			state.Environment = name
			stages[i] = append(stages[i], state)
		}
		others = slices.DeleteFunc(others, func(name string) bool { return slices.Contains(stage, name) })
	}
	return stages, others, nil
}

func stateToDestroy(ctx context.Context, client *helm.Client, heads []storage.Head, query DestroyQuery) (*spec.State, error) {
	state, err := stateOf(ctx, client, heads, query.ClusterQuery)
	if err != nil {
		return nil, err
	}
	found, err := readInstalled(ctx, client, state.Selected)
	if err != nil {
		return nil, err
	}
	// Namespaces that end each by its own age have nothing to do with each other.
	apart := query.OlderThan > 0
	if apart {
		found = inIdleNamespaces(found, time.Now().Add(-query.OlderThan))
	}
	state.Selected = inInstallOrder(found, apart)
	for _, release := range state.Releases {
		release.Installed = false // no file wants it
	}
	return state, nil
}

// installed is what the records say of a release.
type installed struct {
	*spec.Release
	storage.Summary
	// defines holds the kinds of its CRDs, and uses those of its objects.
	defines []schema.GroupKind
	uses    map[schema.GroupKind]bool
}

func readInstalled(ctx context.Context, client *helm.Client, releases []*spec.Release) ([]*installed, error) {
	neighbours := map[string][]string{}
	for _, release := range releases {
		neighbours[release.Namespace] = append(neighbours[release.Namespace], release.Name)
	}
	found := make([]*installed, len(releases))
	var reads errgroup.Group
	reads.SetLimit(maxReads)
	for i, release := range releases {
		reads.Go(func() error {
			history, err := client.Survey(ctx, release.ID, neighbours[release.Namespace])
			// Planning reports a record that cannot be decoded.
			if err != nil && !storage.Unreadable(err) {
				return fmt.Errorf("%s: %w", release, err)
			}
			found[i] = describe(release, history)
			return nil
		})
	}
	return found, reads.Wait()
}

func describe(release *spec.Release, history *storage.History) *installed {
	release.Options.KeepHistory = false
	release.Options.CleanupNamespace = true
	release.Options.ProtectData = history.ProtectData
	found := &installed{Release: release, Summary: history.Summary, uses: map[schema.GroupKind]bool{}}
	parsed, _ := manifest.Parse(history.ManifestsSinceLastGood() + "\n---\n" + helm.StoredCRDs(history)) // planning reports the error
	objects := make([]kube.Object, len(parsed))
	for i, object := range parsed {
		objects[i] = kube.Object{Object: object}
		found.uses[schema.FromAPIVersionAndKind(object.APIVersion, object.Kind).GroupKind()] = true
	}
	for _, resource := range kube.ResourcesDefinedBy(objects) {
		found.defines = append(found.defines, resource.GroupVersionKind().GroupKind())
	}
	return found
}

func inIdleNamespaces(found []*installed, since time.Time) []*installed {
	active := map[string]bool{}
	for _, release := range found {
		active[release.Namespace] = active[release.Namespace] || release.Updated.After(since)
	}
	return slices.DeleteFunc(found, func(release *installed) bool { return active[release.Namespace] })
}

// inInstallOrder has each release need the operators of its custom resources, and the release that was installed before it.
// With apart set, that is the one before it in its namespace.
func inInstallOrder(found []*installed, apart bool) []*spec.Release {
	slices.SortStableFunc(found, func(a, b *installed) int { return a.FirstDeployed.Compare(b.FirstDeployed) })
	operators := slices.DeleteFunc(slices.Clone(found), func(release *installed) bool { return len(release.defines) == 0 })
	operatorsOf := func(user *installed) []*installed {
		return slices.DeleteFunc(slices.Clone(operators), func(operator *installed) bool {
			return operator == user || !slices.ContainsFunc(operator.defines, func(kind schema.GroupKind) bool { return user.uses[kind] })
		})
	}
	// Of releases that use each other's kinds, only the time of their installs tells.
	if byOperators, err := graph.New(found, operatorsOf); err == nil {
		found = byOperators.Order()
	}
	var ordered []*spec.Release
	previous := map[string]*installed{}
	placed := map[*installed]bool{}
	for _, release := range found {
		for _, operator := range operatorsOf(release) {
			if placed[operator] {
				release.Needs = append(release.Needs, operator.ID)
				// The operator has to be there until their finalizers are gone.
				release.Options.DeleteWait = true
			}
		}
		chain := ""
		if apart {
			chain = release.Namespace
		}
		// A suspended release stays, and must not hold back what it is not known to need.
		if !release.Suspension.Holds(time.Now()) {
			if before := previous[chain]; before != nil && !slices.Contains(release.Needs, before.ID) {
				release.Needs = append(release.Needs, before.ID)
			}
			previous[chain] = release
		}
		placed[release] = true
		ordered = append(ordered, release.Release)
	}
	return ordered
}

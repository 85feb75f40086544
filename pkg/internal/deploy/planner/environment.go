package planner

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// withServedEnvironment notes, for each draft of the state, whether its cluster has a release of the files in the state's environment.
// It asks about unselected releases only if a draft would otherwise be refused.
func (p *Planner) withServedEnvironment(ctx context.Context, state *spec.State, drafts []draft) []draft {
	serves := map[spec.ClusterID]bool{}
	for _, d := range drafts {
		if isOfEnvironment(d.Found, state.Environment) {
			serves[d.Cluster] = true
		}
	}
	asked := map[*Cluster]bool{}
	for _, d := range drafts {
		if d.CrossesEnvironments() && !serves[d.Cluster] && !asked[d.cluster] {
			asked[d.cluster] = true
			serves[d.Cluster] = p.hasUnselectedOfEnvironment(ctx, state, d.cluster)
		}
	}
	drafts = slices.Clone(drafts)
	for i, d := range drafts {
		drafts[i].Facts.ClusterServesEnvironment = serves[d.Cluster]
	}
	return drafts
}

func isOfEnvironment(found storage.Summary, environment string) bool {
	return found.Environment == environment && !found.Status.Gone()
}

func (p *Planner) hasUnselectedOfEnvironment(ctx context.Context, state *spec.State, cluster *Cluster) bool {
	var ids []spec.ID
	for _, release := range state.Releases {
		if own, err := p.Clusters(release.Context); err == nil && own == cluster && !slices.Contains(state.Selected, release) {
			ids = append(ids, cluster.resolve(release.ID))
		}
	}
	var found atomic.Bool
	kube.Parallel(len(ids), func(i int) {
		if found.Load() {
			return
		}
		// A release that cannot be read vouches for nothing.
		if history, err := cluster.Records.Observe(ctx, ids[i]); err == nil && isOfEnvironment(history.Summary, state.Environment) {
			found.Store(true)
		}
	})
	return found.Load()
}

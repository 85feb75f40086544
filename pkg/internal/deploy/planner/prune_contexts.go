package planner

import (
	"slices"

	"github.com/helmright/helmright/pkg/internal/spec"
)

func (p *Planner) looksForUndeclared() bool {
	return p.Settings.Owner != "" && p.Settings.Mode.FollowsFiles()
}

// withPruned adds to clusters those in which only pruning has anything to do.
func (p *Planner) withPruned(state *spec.State, clusters []*Cluster) []*Cluster {
	if !p.looksForUndeclared() {
		return clusters
	}
	for _, context := range pruneContexts(state) {
		// The search reports a context that the kubeconfig lacks.
		if cluster, err := p.Clusters(context); err == nil && !slices.Contains(clusters, cluster) {
			clusters = append(clusters, cluster)
		}
	}
	return clusters
}

// pruneContexts lists the contexts in which to look for releases that have left the files:
// those of the selected releases, and those that the files without any release name.
func pruneContexts(state *spec.State) []string {
	var contexts []string
	for _, release := range state.Selected {
		contexts = append(contexts, release.Context)
	}
	declares := map[*spec.File]bool{}
	for _, release := range state.Releases {
		declares[release.File] = true
	}
	for _, file := range state.Files {
		// A skipped file that has a context lacks the key `releases`. It may only include others, and so counts only as a last resort.
		emptied := !declares[file] && !file.Skipped && !state.Narrowed
		if file.Context != "" && (emptied || len(state.Selected) == 0) {
			contexts = append(contexts, file.Context)
		}
	}
	if len(contexts) == 0 {
		return []string{state.Context}
	}
	slices.Sort(contexts)
	return slices.Compact(contexts)
}

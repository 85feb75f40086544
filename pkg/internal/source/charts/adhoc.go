package charts

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/helmright/helmright/pkg/internal/spec"
)

// addDependencies adds the release file's own dependencies. Each can be switched off by the value <name>.enabled.
func (r *Resolver) addDependencies(ctx context.Context, parent *chart.Chart, ref spec.ChartRef) (*chart.Chart, error) {
	deps := slices.Clone(parent.Metadata.Dependencies)
	// The chart's own dependencies keep the subcharts that they have without the added ones.
	chosen := make([]*chart.Chart, len(deps))
	present := subcharts(parent)
	for i, dep := range deps {
		if first := slices.IndexFunc(present, func(sub *chart.Chart) bool { return fits(sub, dep) }); first >= 0 {
			chosen[i] = present[first]
		}
	}
	var added []*chart.Chart
	for _, dep := range ref.Dependencies {
		subRef := ref
		subRef.Name = dep.Chart
		subRef.Path = dep.Path
		subRef.Version = dep.Version
		subRef.Directory = ""
		subRef.LockFile = ""
		subRef.Dependencies = nil
		subRef.Verify = false
		subRef.ForceGoGetter = false
		resolved, err := r.Resolve(ctx, subRef)
		if err != nil {
			return nil, fmt.Errorf("dependencies: %w", err)
		}
		sub := resolved.parsed
		chosen = append(chosen, sub)
		deps = append(deps, &chart.Dependency{
			Name: sub.Name(), Version: sub.Metadata.Version, Alias: dep.Alias, Condition: cmp.Or(dep.Alias, sub.Name()) + ".enabled",
		})
		if !containsChart(slices.Concat(added, present), sub) {
			added = append(added, sub)
		}
	}
	files, err := withDependencyList(parent, deps)
	if err == nil {
		parent, err = r.loadFiles(ctx, withSubcharts(files, added))
	}
	if err != nil {
		return nil, err
	}
	return r.bindDependencies(ctx, parent, chosen)
}

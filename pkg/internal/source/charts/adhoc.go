package charts

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"helm.sh/helm/v3/pkg/chart"
	"sigs.k8s.io/yaml"

	"github.com/helmright/helmright/pkg/internal/spec"
)

// addDependencies adds the state file's own dependencies. Each can be switched off by the value <name>.enabled.
func (r *Resolver) addDependencies(ctx context.Context, parent *chart.Chart, ref spec.ChartRef) (*chart.Chart, error) {
	metadata := *parent.Metadata
	var added []*chart.Chart
	for _, dep := range ref.Dependencies {
		subRef := ref
		subRef.Name, subRef.Path, subRef.Version = dep.Chart, dep.Path, dep.Version
		subRef.Directory, subRef.LockFile, subRef.Dependencies, subRef.Verify, subRef.ForceGoGetter = "", "", nil, false, false
		resolved, err := r.Resolve(ctx, subRef)
		if err != nil {
			return nil, fmt.Errorf("dependencies: %w", err)
		}
		sub := resolved.parsed
		metadata.Dependencies = append(slices.Clip(metadata.Dependencies), &chart.Dependency{
			Name: sub.Name(), Version: sub.Metadata.Version, Alias: dep.Alias, Condition: cmp.Or(dep.Alias, sub.Name()) + ".enabled",
		})
		if !slices.ContainsFunc(slices.Concat(added, parent.Dependencies()), func(c *chart.Chart) bool { return sameChart(c, sub) }) {
			added = append(added, sub)
		}
	}
	description, err := yaml.Marshal(metadata)
	if err != nil {
		return nil, err
	}
	// The new Chart.yaml has what requirements.yaml had, which would override it.
	files := slices.DeleteFunc(filesOf(parent), func(f File) bool { return f.Name == "Chart.yaml" || f.Name == "requirements.yaml" })
	return parseFiles(withSubcharts(append(files, File{Name: "Chart.yaml", Data: description}), added))
}

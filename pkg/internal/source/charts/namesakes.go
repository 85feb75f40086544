package charts

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"sigs.k8s.io/yaml"

	"github.com/helmright/helmright/pkg/internal/spec"
)

// bindDependencies makes sure that Helm renders chosen[i], if that is not nil, for the i-th dependency.
// Helm takes the first subchart of the right name within the range, wherever it came from.
// So a range that would match another chart of that name is narrowed to the chosen version.
func (r *Resolver) bindDependencies(ctx context.Context, parent *chart.Chart, chosen []*chart.Chart) (*chart.Chart, error) {
	deps := slices.Clone(parent.Metadata.Dependencies)
	narrowed := false
	for i, dep := range deps {
		if chosen[i] == nil || getsChart(parent, dep, chosen[i]) {
			continue
		}
		exact := *dep
		exact.Version = chosen[i].Metadata.Version
		if !getsChart(parent, &exact, chosen[i]) {
			return nil, namesakeError(dep, exact.Version)
		}
		deps[i] = &exact
		narrowed = true
	}
	if !narrowed {
		return parent, nil
	}
	files, err := withDependencyList(parent, deps)
	if err != nil {
		return nil, err
	}
	return r.loadFiles(ctx, files)
}

func namesakeError(dep *chart.Dependency, version string) error {
	return fmt.Errorf("dependency %s: two different charts are both %s %s, and Helm cannot tell them apart; "+
		"give one of them another version or name",
		cmp.Or(dep.Alias, dep.Name), dep.Name, version)
}

// getsChart tells whether all subcharts that Helm may take for dep are the wanted one.
func getsChart(parent *chart.Chart, dep *chart.Dependency, wanted *chart.Chart) bool {
	return !slices.ContainsFunc(parent.Dependencies(), func(sub *chart.Chart) bool { return fits(sub, dep) && !sameChart(sub, wanted) })
}

// fits is Helm's own test, which ignores build metadata.
func fits(sub *chart.Chart, dep *chart.Dependency) bool {
	return sub.Name() == dep.Name && chartutil.IsCompatibleRange(dep.Version, sub.Metadata.Version)
}

// sameChart compares what goes into a render. It passes over what packaging changes, such as the layout of Chart.yaml.
func sameChart(a, b *chart.Chart) bool {
	if a.Metadata == b.Metadata && len(a.Dependencies())+len(b.Dependencies()) == 0 {
		return true
	}
	return a.Name() == b.Name() && a.Metadata.Version == b.Metadata.Version && a.AppVersion() == b.AppVersion() &&
		sameFiles(a.Templates, b.Templates) && sameFiles(a.Files, b.Files) && reflect.DeepEqual(a.Values, b.Values) &&
		slices.EqualFunc(subcharts(a), subcharts(b), sameChart)
}

func sameFiles(a, b []*chart.File) bool {
	byName := func(x, y *chart.File) int { return cmp.Compare(x.Name, y.Name) }
	return reflect.DeepEqual(slices.SortedFunc(slices.Values(a), byName), slices.SortedFunc(slices.Values(b), byName))
}

func containsChart(charts []*chart.Chart, wanted *chart.Chart) bool {
	return slices.ContainsFunc(charts, func(c *chart.Chart) bool { return sameChart(c, wanted) })
}

// withDependencyList returns the chart's files with another list of dependencies.
func withDependencyList(parent *chart.Chart, deps []*chart.Dependency) ([]File, error) {
	metadata := *parent.Metadata
	metadata.Dependencies = deps
	description, err := yaml.Marshal(metadata)
	// The new Chart.yaml has what requirements.yaml had, which would override it.
	files := slices.DeleteFunc(filesOf(parent), func(f File) bool { return f.Name == "Chart.yaml" || f.Name == "requirements.yaml" })
	return append(files, File{Name: "Chart.yaml", Data: description}), err
}

// unambiguous returns the entries of charts/ that may serve dep. A vendored chart does not record its repository,
// so one that also matches a dependency of the same name from another repository is used for neither.
func (r *Resolver) unambiguous(ref spec.ChartRef, vendored []subchart, dep chart.Dependency, all []chart.Dependency) []subchart {
	if dep.Repository == "" {
		return vendored
	}
	return slices.DeleteFunc(slices.Clone(vendored), func(sub subchart) bool {
		return slices.ContainsFunc(all, func(other chart.Dependency) bool {
			return other.Name == dep.Name && satisfies(sub.chart.Metadata.Version, other.Version) &&
				!r.sameSource(ref, other.Repository, dep.Repository)
		})
	})
}

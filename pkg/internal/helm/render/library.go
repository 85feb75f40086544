package render

import (
	"context"
	"runtime/debug"
	"sync"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"k8s.io/client-go/rest"

	"github.com/helmright/helmright/pkg/internal/source/charts"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// library is all that differs between Helm 3 and Helm 4.
// Charts and hooks cross it in Helm 3's types, which records and saved plans hold.
type library interface {
	// load returns a chart for one render.
	load(source *charts.Chart) (*chart.Chart, error)
	// withDefaults returns values over the defaults of a chart.
	withDefaults(c *chart.Chart, values map[string]any) (map[string]any, error)
	// mergeValues adds weaker to stronger, and may alter both.
	mergeValues(stronger, weaker map[string]any) map[string]any
	// chooseSubcharts drops the subcharts that are switched off, renames aliases and imports values.
	chooseSubcharts(c *chart.Chart, values map[string]any) (*chart.Chart, error)
	// execute runs the templates, and gives the output of each by its path.
	execute(ctx context.Context, job job) (map[string]string, error)
	// sort tells hooks from other objects, and puts both in the order of an install.
	sort(files map[string]string) (sorted, error)
	// postRender is sort for a release with a postRenderer.
	postRender(ctx context.Context, files map[string]string, p spec.Patches) (sorted, error)
	// lint checks the chart in a folder with the job's values.
	lint(dir string, job job) []finding
}

func libraryFor(options spec.Options) library {
	if options.Helm4 {
		return helm4{}
	}
	return helm3{}
}

// job is one run of a chart's templates.
type job struct {
	chart        *chart.Chart
	values       map[string]any
	release      chartutil.ReleaseOptions
	capabilities capabilities
	options      spec.Options
	// lookup is nil without a cluster.
	lookup *rest.Config
}

// Helm3Version and Helm4Version are those of the libraries, such as v3.22.1.
// Helm itself knows only its minor version unless the linker tells it more.
var (
	Helm3Version = moduleVersion("helm.sh/helm/v3", "v3.22.0")
	Helm4Version = moduleVersion("helm.sh/helm/v4", "v4.3.0")
)

func moduleVersion(path, withoutBuildInfo string) func() string {
	return sync.OnceValue(func() string {
		if build, ok := debug.ReadBuildInfo(); ok {
			for _, module := range build.Deps {
				if module.Path == path {
					return module.Version
				}
			}
		}
		return withoutBuildInfo
	})
}

package render

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
	"helm.sh/helm/v3/pkg/lint"
	"helm.sh/helm/v3/pkg/lint/support"
	"helm.sh/helm/v3/pkg/releaseutil"

	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/source/charts"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// helm3 is Helm 3's library.
type helm3 struct{}

func (helm3) load(source *charts.Chart) (*chart.Chart, error) { return source.Load() }

func (helm3) withDefaults(c *chart.Chart, values map[string]any) (map[string]any, error) {
	return chartutil.CoalesceValues(c, values)
}

func (helm3) mergeValues(stronger, weaker map[string]any) map[string]any {
	return chartutil.CoalesceTables(stronger, weaker)
}

func (helm3) chooseSubcharts(c *chart.Chart, values map[string]any) (*chart.Chart, error) {
	return c, chartutil.ProcessDependenciesWithMerge(c, values)
}

func (helm3) execute(_ context.Context, job job) (map[string]string, error) {
	capabilities := chartutil.DefaultCapabilities.Copy()
	capabilities.HelmVersion.Version = Helm3Version()
	capabilities.KubeVersion = job.capabilities.kube
	capabilities.APIVersions = job.capabilities.apiVersions(capabilities.APIVersions)
	scope, err := chartutil.ToRenderValuesWithSchemaValidation(job.chart, job.values, job.release, capabilities,
		job.options.SkipSchemaValidation)
	if err != nil {
		return nil, err
	}
	var templates engine.Engine
	if job.lookup != nil {
		templates = engine.New(job.lookup)
	}
	templates.EnableDNS = job.options.EnableDNS
	return templates.Render(job.chart, scope)
}

func (helm3) sort(files map[string]string) (sorted, error) {
	hooks, documents, err := releaseutil.SortManifests(files, nil, releaseutil.InstallOrder)
	if err != nil {
		return sorted{}, withoutQuotedValues(err)
	}
	var stream strings.Builder
	for _, document := range documents {
		manifest.WriteDocument(&stream, document.Name, document.Content)
	}
	return sorted{stream.String(), hooks}, nil
}

// postRender shows the program only the manifest, and takes its output as it is.
func (h helm3) postRender(ctx context.Context, files map[string]string, p spec.Patches) (sorted, error) {
	result, err := h.sort(files)
	if err != nil {
		return result, err
	}
	result.manifest, err = runPostRenderer(ctx, programOf(p), p, result.manifest)
	if errors.Is(err, exec.ErrNotFound) {
		if _, found := findPlugin(p.PostRenderer); found {
			err = fmt.Errorf("postRenderer %s is a plugin of Helm 4, not a program; run with --helm 4", p.PostRenderer)
		}
	}
	return result, err
}

func (helm3) lint(dir string, job job) []finding {
	linter := lint.AllWithKubeVersionAndSchemaValidation(dir, job.values, job.release.Namespace, &job.capabilities.kube,
		job.options.SkipSchemaValidation)
	var findings []finding
	for _, message := range linter.Messages {
		findings = append(findings, finding{message.Error(), message.Severity == support.WarningSev, message.Severity == support.ErrorSev})
	}
	return findings
}

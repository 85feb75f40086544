package render

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"text/template"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v4/pkg/chart/common"
	values4 "helm.sh/helm/v4/pkg/chart/common/util"
	chart4 "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/lint"
	"helm.sh/helm/v4/pkg/chart/v2/lint/support"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil4 "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"
	releaseutil4 "helm.sh/helm/v4/pkg/release/v1/util"

	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/source/charts"
	"github.com/helmright/helmright/pkg/internal/source/patch"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// helm4 is Helm 4's library.
type helm4 struct{}

// load starts from what Helm 3 has parsed. The two loaders differ only in a values.yaml of several documents.
func (helm4) load(source *charts.Chart) (*chart.Chart, error) {
	loaded, err := source.Load()
	if err != nil {
		return nil, err
	}
	return loaded, readEveryDocument(loaded)
}

func readEveryDocument(c *chart.Chart) (err error) {
	for _, file := range c.Raw {
		if file.Name == "values.yaml" && bytes.Contains(file.Data, []byte("\n---")) {
			if c.Values, err = loader.LoadValues(bytes.NewReader(file.Data)); err != nil {
				return fmt.Errorf("%s/values.yaml: %w", c.ChartFullPath(), err)
			}
		}
	}
	for _, sub := range c.Dependencies() {
		if err := readEveryDocument(sub); err != nil {
			return err
		}
	}
	return nil
}

func (helm4) withDefaults(c *chart.Chart, values map[string]any) (map[string]any, error) {
	converted, err := toHelm4(c)
	if err != nil {
		return nil, err
	}
	return values4.CoalesceValues(converted, values)
}

func (helm4) mergeValues(stronger, weaker map[string]any) map[string]any {
	return values4.CoalesceTables(stronger, weaker)
}

func (helm4) chooseSubcharts(c *chart.Chart, values map[string]any) (*chart.Chart, error) {
	converted, err := toHelm4(c)
	if err == nil {
		err = chartutil4.ProcessDependencies(converted, values)
	}
	if err != nil {
		return nil, err
	}
	return fromHelm4(converted)
}

func (h helm4) execute(ctx context.Context, job job) (map[string]string, error) {
	converted, err := toHelm4(job.chart)
	if err != nil {
		return nil, err
	}
	return h.executeWith(ctx, job, converted, nil)
}

// executeWith runs the templates of c in place of the job's chart, with more functions.
func (h helm4) executeWith(ctx context.Context, job job, c *chart4.Chart, functions template.FuncMap) (map[string]string, error) {
	capabilities := common.DefaultCapabilities.Copy()
	capabilities.HelmVersion.Version = Helm4Version()
	capabilities.KubeVersion = h.kubeVersion(job.capabilities)
	capabilities.APIVersions = job.capabilities.apiVersions(capabilities.APIVersions)
	scope, err := values4.ToRenderValuesWithSchemaValidation(c, job.values, common.ReleaseOptions(job.release), capabilities,
		job.options.SkipSchemaValidation)
	if err != nil {
		return nil, err
	}
	var templates engine.Engine
	if job.lookup != nil {
		templates = engine.New(job.lookup)
	}
	templates.EnableDNS = job.options.EnableDNS
	templates.CustomTemplateFuncs = functions
	return templates.RenderWithContext(ctx, c, scope)
}

// kubeVersion keeps a vendor's suffix in a version that the user gave, which Helm 3 drops.
func (helm4) kubeVersion(c capabilities) common.KubeVersion {
	if given, err := common.ParseKubeVersion(c.given); err == nil {
		return *given
	}
	return common.KubeVersion{Version: c.kube.Version, Major: c.kube.Major, Minor: c.kube.Minor}
}

func (helm4) sort(files map[string]string) (result sorted, err error) {
	hooks, documents, err := releaseutil4.SortManifests(files, nil, releaseutil4.InstallOrder)
	if err != nil {
		return result, withoutQuotedValues(err)
	}
	var stream strings.Builder
	for _, document := range documents {
		manifest.WriteDocument(&stream, document.Name, document.Content)
	}
	result.manifest = stream.String()
	return result, convert(hooks, &result.hooks)
}

// postRender shows the plugin or program the hooks too, and sorts its output.
func (h helm4) postRender(ctx context.Context, files map[string]string, p spec.Patches) (sorted, error) {
	renderer, err := pluginOrProgram(p)
	if err != nil {
		return sorted{}, fmt.Errorf("postRenderer %s: %w", p.PostRenderer, err)
	}
	stream, err := patch.JoinForPostRenderer(documentsOf(files))
	if err != nil {
		return sorted{}, withoutQuotedValues(err)
	}
	if stream, err = runPostRenderer(ctx, renderer, p, stream); err != nil {
		return sorted{}, err
	}
	if files, err = patch.SplitPostRendered(stream); err != nil {
		return sorted{}, fmt.Errorf("postRenderer %s printed what is not YAML: %w", p.PostRenderer, withoutQuotedValues(err))
	}
	return h.sort(files)
}

func (h helm4) lint(dir string, job job) []finding {
	linter := lint.RunAll(dir, job.values, job.release.Namespace,
		lint.WithKubeVersion(new(h.kubeVersion(job.capabilities))), lint.WithSkipSchemaValidation(job.options.SkipSchemaValidation))
	var findings []finding
	for _, message := range linter.Messages {
		findings = append(findings, finding{message.Error(), message.Severity == support.WarningSev, message.Severity == support.ErrorSev})
	}
	return findings
}

package helm

import (
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/mitchellh/copystructure"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
	"helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/releaseutil"

	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/source/charts"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// RenderRequest asks for a chart to be rendered against a cluster.
type RenderRequest struct {
	ID      spec.ID
	Options spec.Options
	Chart   *charts.Chart
	Inputs  spec.Inputs
	APIs    *kube.APIs
	// History is where reused values come from.
	History  *History
	Install  bool
	Revision int
}

// Rendered is one render of a chart: what is shown, and then what is written.
// Saved plans store it, so its JSON names are a stored format.
type Rendered struct {
	Install  bool            `json:"install,omitempty"`
	Revision int             `json:"revision"`
	Manifest string          `json:"manifest"`
	Hooks    []*release.Hook `json:"hooks,omitempty"`
	Notes    string          `json:"notes,omitempty"`
	// CRDs is the content of the crds/ folders.
	CRDs string `json:"crds,omitempty"`
	// LookedUp holds the resource version of each object that `lookup` found.
	LookedUp []string `json:"lookedUp,omitempty"`
	// SteadyHooks holds the manifests of the kept hooks that are known to have nothing random in them.
	SteadyHooks []string `json:"steadyHooks,omitempty"`
	// Chart and Values are what the record keeps.
	Chart  *chart.Chart   `json:"chart"`
	Values map[string]any `json:"values,omitempty"`
}

// MissError is a render that failed after `lookup` had found nothing, and so may pass later.
type MissError struct{ error }

func (e MissError) Unwrap() error { return e.error }

// Render renders a chart with the cluster's capabilities, and with `lookup` seeing the cluster.
func (c *Client) Render(ctx context.Context, request RenderRequest) (*Rendered, error) {
	renderSlots <- struct{}{}
	defer func() { <-renderSlots }()
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	loaded, err := request.Chart.Load()
	if err != nil {
		return nil, err
	}
	if loaded.Metadata.Type == "library" {
		return nil, fmt.Errorf("%s is a library chart, which cannot be installed; name a chart that uses it", loaded.Name())
	}
	values, err := request.values(loaded)
	if err != nil {
		return nil, err
	}
	lookups := &lookups{ctx: ctx, client: c, apis: request.APIs}
	files, err := c.renderFiles(request, loaded, values, lookups)
	if err != nil {
		return nil, err
	}
	rendered, err := request.finish(ctx, loaded, values, files)
	if err == nil {
		rendered.LookedUp = lookups.found
	}
	return rendered, err
}

// finish sorts and patches the rendered files.
func (r RenderRequest) finish(ctx context.Context, loaded *chart.Chart, values map[string]any, files map[string]string) (*Rendered, error) {
	result := &release.Release{
		Name: r.ID.Name, Namespace: r.ID.Namespace, Chart: loaded, Config: values, Info: &release.Info{},
	}
	if err := assemble(result, files); err != nil {
		return nil, err
	}
	if err := applyPatches(ctx, result, r.Inputs.Patches); err != nil {
		return nil, err
	}
	return &Rendered{
		Install: r.Install, Revision: r.Revision, Manifest: result.Manifest, Hooks: result.Hooks,
		Notes: result.Info.Notes, CRDs: folderOf(result.Chart), Chart: result.Chart, Values: values,
	}, nil
}

// folderOf joins the files in the crds/ of a chart and its subcharts.
func folderOf(loaded *chart.Chart) string {
	var crds strings.Builder
	for _, crd := range loaded.CRDObjects() {
		writeDocument(&crds, crd.Filename, strings.TrimPrefix(string(crd.File.Data), "\ufeff"))
	}
	return crds.String()
}

// values adds the last good revision's values where the release asks for them.
func (r RenderRequest) values(loaded *chart.Chart) (map[string]any, error) {
	if r.Options.ValuesMode == spec.ResetValues || r.History == nil || len(r.History.lineage) == 0 {
		return r.Inputs.Values, nil
	}
	source := r.History.good
	if source == nil {
		source = r.History.newest
	}
	last, err := source.whole()
	if err != nil {
		return nil, err
	}
	if r.Options.ValuesMode == spec.ReuseValues {
		if loaded.Values, err = chartutil.CoalesceValues(last.Chart, last.Config); err != nil {
			return nil, err
		}
	}
	// Coalescing alters its arguments, and one request may be rendered twice.
	own, err := copystructure.Copy(r.Inputs.Values)
	table, _ := own.(map[string]any)
	return chartutil.CoalesceTables(table, last.Config), err
}

// scope settles which subcharts take part, and builds what the templates see.
func (r RenderRequest) scope(loaded *chart.Chart, values map[string]any, capabilities *chartutil.Capabilities) (chartutil.Values, error) {
	if err := chartutil.ProcessDependenciesWithMerge(loaded, values); err != nil {
		return nil, err
	}
	return chartutil.ToRenderValuesWithSchemaValidation(loaded, values, chartutil.ReleaseOptions{
		Name: r.ID.Name, Namespace: r.ID.Namespace, Revision: r.Revision, IsInstall: r.Install, IsUpgrade: !r.Install,
	}, capabilities, r.Options.SkipSchemaValidation)
}

func (c *Client) renderFiles(request RenderRequest, loaded *chart.Chart, values map[string]any, lookups *lookups) (map[string]string, error) {
	capabilities := clusterCapabilities(request.APIs)
	if want := loaded.Metadata.KubeVersion; want != "" && !chartutil.IsCompatibleRange(want, capabilities.KubeVersion.Version) {
		return nil, fmt.Errorf("the chart needs Kubernetes %s, and the cluster is %s", want, capabilities.KubeVersion.Version)
	}
	scope, err := request.scope(loaded, values, capabilities)
	if err != nil {
		return nil, err
	}
	if WritesFolder(request.Options, request.Install) {
		// Helm installs crds/ before it renders, so templates count on seeing their kinds.
		folder, err := c.Reader(request.APIs, request.ID.Namespace).Wanted(folderOf(loaded))
		if err != nil {
			return nil, err
		}
		lookups.apis = request.APIs.With(Defined(folder))
		capabilities.APIVersions = lookups.apis.Names
	}
	if request.Options.EnableDNS {
		// Helm offers no engine with both DNS and a client of ours.
		withDNS := engine.New(c.Cluster.Config)
		withDNS.EnableDNS = true
		return withDNS.Render(loaded, scope)
	}
	files, err := engine.RenderWithClientProvider(loaded, scope, lookups)
	if err != nil && lookups.missed {
		return nil, MissError{err}
	}
	return files, err
}

// assemble sorts rendered files into the manifest, hooks and notes of result.
func assemble(result *release.Release, files map[string]string) error {
	result.Info.Notes = files[path.Join(result.Chart.Name(), "templates", "NOTES.txt")]
	for name := range files {
		if strings.HasSuffix(name, "NOTES.txt") {
			delete(files, name)
		}
	}
	hooks, documents, err := releaseutil.SortManifests(files, nil, releaseutil.InstallOrder)
	if err != nil {
		return withoutQuotedValues(err)
	}
	var stream strings.Builder
	for _, document := range documents {
		writeDocument(&stream, document.Name, document.Content)
	}
	result.Manifest, result.Hooks = stream.String(), hooks
	return nil
}

// yamlEcho matches the YAML decoder's messages that quote a value, which may be a Secret's.
var yamlEcho = regexp.MustCompile("(?s)(unknown anchor|invalid map key|cannot decode|unsupported map key).*")

func withoutQuotedValues(err error) error {
	return errors.New(yamlEcho.ReplaceAllString(err.Error(), "$1; a value in the template may need `quote`"))
}

func writeDocument(stream *strings.Builder, source, content string) {
	stream.WriteString("---\n# Source: " + source + "\n")
	stream.WriteString(content)
	stream.WriteString("\n")
}

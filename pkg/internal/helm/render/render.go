// Package render turns a chart and its values into manifests, with Helm's own engine and sorter.
// It may read a cluster, for `lookup`, and never writes to one.
package render

import (
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"runtime"
	"strings"

	"github.com/mitchellh/copystructure"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
	"helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/releaseutil"

	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/source/charts"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// slots bounds the renders of all clusters by the number of CPUs.
var slots = make(chan struct{}, runtime.GOMAXPROCS(0))

// Request asks for a chart to be rendered.
type Request struct {
	ID      spec.ID
	Options spec.Options
	Chart   *charts.Chart
	Inputs  spec.Inputs
	// Cluster is nil for a render as `helm template` makes it, in which `lookup` finds nothing.
	Cluster *Cluster
	// History is where reused values come from.
	History  *storage.History
	Install  bool
	Revision int
}

// Cluster is what a render sees of a cluster.
type Cluster struct {
	Connection *kube.Cluster
	Objects    kube.Reader
	APIs       *kube.APIs
}

// Rendered is one render of a chart: what is shown, and then what is written.
// Saved plans store it, so its JSON names are a stored format.
type Rendered struct {
	Install  bool          `json:"install,omitempty"`
	Revision int           `json:"revision"`
	Manifest string        `json:"manifest"`
	Hooks    storage.Hooks `json:"hooks,omitempty"`
	Notes    string        `json:"notes,omitempty"`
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

// LookupMissError is a render that failed after `lookup` had found nothing, and so may pass later.
type LookupMissError struct{ error }

func (e LookupMissError) Unwrap() error { return e.error }

// Render is the one place where a chart is rendered.
func Render(ctx context.Context, request Request) (*Rendered, error) {
	slots <- struct{}{}
	defer func() { <-slots }()
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	loaded, err := request.Chart.Load()
	if err != nil {
		return nil, err
	}
	if loaded.Metadata.Type == "library" && request.Cluster != nil {
		return nil, fmt.Errorf("%s is a library chart, which cannot be installed; name a chart that uses it", loaded.Name())
	}
	values, err := request.values(loaded)
	if err != nil {
		return nil, err
	}
	files, lookedUp, err := request.execute(ctx, loaded, values)
	if err != nil {
		return nil, err
	}
	rendered, err := request.finish(ctx, loaded, values, files)
	if err == nil {
		rendered.LookedUp = lookedUp
	}
	return rendered, err
}

// finish sorts and patches the rendered files.
func (r Request) finish(ctx context.Context, loaded *chart.Chart, values map[string]any, files map[string]string) (*Rendered, error) {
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
		manifest.WriteDocument(&crds, crd.Filename, strings.TrimPrefix(string(crd.File.Data), "\ufeff"))
	}
	return crds.String()
}

// values adds the last good revision's values where the release asks for them.
func (r Request) values(loaded *chart.Chart) (map[string]any, error) {
	if r.Options.ValuesMode == spec.ResetValues || r.History == nil || len(r.History.SinceLastGood()) == 0 {
		return r.Inputs.Values, nil
	}
	source := r.History.LastGood()
	if source == nil {
		source = r.History.Newest()
	}
	last, err := source.Content()
	if err != nil {
		return nil, err
	}
	if r.Options.ValuesMode == spec.ReuseValues {
		if loaded.Values, err = chartutil.CoalesceValues(last.Chart, last.Values); err != nil {
			return nil, err
		}
	}
	// Coalescing alters its arguments, and one request may be rendered twice.
	own, err := copystructure.Copy(r.Inputs.Values)
	table, _ := own.(map[string]any)
	return chartutil.CoalesceTables(table, last.Values), err
}

// scope settles which subcharts take part, and builds what the templates see.
func (r Request) scope(loaded *chart.Chart, values map[string]any, capabilities *chartutil.Capabilities) (chartutil.Values, error) {
	if err := chartutil.ProcessDependenciesWithMerge(loaded, values); err != nil {
		return nil, err
	}
	return chartutil.ToRenderValuesWithSchemaValidation(loaded, values, chartutil.ReleaseOptions{
		Name: r.ID.Name, Namespace: r.ID.Namespace, Revision: r.Revision, IsInstall: r.Install, IsUpgrade: !r.Install,
	}, capabilities, r.Options.SkipSchemaValidation)
}

// execute runs the chart's templates, and gives the resource versions of what `lookup` found.
func (r Request) execute(ctx context.Context, loaded *chart.Chart, values map[string]any) (files map[string]string, lookedUp []string, err error) {
	capabilities, err := r.capabilities(loaded)
	if err != nil {
		return nil, nil, err
	}
	scope, err := r.scope(loaded, values, capabilities)
	if err != nil {
		return nil, nil, err
	}
	var templates engine.Engine
	server := &lookupServer{ctx: ctx}
	if r.Cluster != nil {
		if server.cluster, err = r.clusterWithCRDs(loaded); err != nil {
			return nil, nil, err
		}
		capabilities.APIVersions = server.cluster.APIs.Names
		templates = engine.New(server.config())
	}
	templates.EnableDNS = r.Options.EnableDNS
	if files, err = templates.Render(loaded, scope); err != nil && server.missed {
		err = LookupMissError{err}
	}
	return files, server.found, err
}

// clusterWithCRDs adds the kinds of crds/. Helm installs those before it renders, so templates count on seeing them.
func (r Request) clusterWithCRDs(loaded *chart.Chart) (Cluster, error) {
	cluster := *r.Cluster
	if !r.Options.WritesCRDs(r.Install) {
		return cluster, nil
	}
	crds, err := cluster.Objects.Parser(cluster.APIs, r.ID.Namespace).Wanted(folderOf(loaded))
	cluster.APIs = cluster.APIs.With(kube.Defined(crds))
	return cluster, err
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
		manifest.WriteDocument(&stream, document.Name, document.Content)
	}
	result.Manifest, result.Hooks = stream.String(), hooks
	return nil
}

// yamlEcho matches the YAML decoder's messages that quote a value, which may be a Secret's.
var yamlEcho = regexp.MustCompile("(?s)(unknown anchor|invalid map key|cannot decode|unsupported map key).*")

func withoutQuotedValues(err error) error {
	return errors.New(yamlEcho.ReplaceAllString(err.Error(), "$1; a value in the template may need `quote`"))
}

// Content is what the record of the render holds.
func (r *Rendered) Content() storage.Content {
	return storage.Content{Chart: r.Chart, Values: r.Values, Manifest: r.Manifest, Hooks: r.Hooks, Notes: r.Notes}
}

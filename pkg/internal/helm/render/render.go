// Package render turns a chart and its values into manifests, with the engine and sorter of Helm 3 or Helm 4.
// It may read a cluster, for `lookup`, and never writes to one.
package render

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/source/charts"
	"github.com/helmright/helmright/pkg/internal/spec"
)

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
type Rendered struct {
	Install  bool
	Revision int
	Manifest string
	Hooks    storage.Hooks
	Notes    string
	// CRDs is the content of the crds/ folders.
	CRDs string
	// LookedUp holds the resource version of each object that `lookup` found.
	LookedUp []string
	// SteadyHooks holds the manifests of the kept hooks that are known to have nothing random in them.
	SteadyHooks []string
	// Chart, Values and ComparedCRDs are what the record keeps.
	Chart        *chart.Chart
	Values       map[string]any
	ComparedCRDs *storage.ComparedCRDs
}

// LookupMissError is a render that failed after `lookup` had found nothing, and so may pass later.
type LookupMissError struct{ error }

func (e LookupMissError) Unwrap() error { return e.error }

// Render is the one place where a chart is rendered.
func Render(ctx context.Context, request Request) (*Rendered, error) {
	var slot cpuSlot
	defer slot.release()
	if err := slot.acquire(ctx); err != nil {
		return nil, err
	}
	helm := libraryFor(request.Options)
	done, err := request.execute(ctx, helm, &slot)
	if err != nil {
		if request.needsHelm4(ctx, err, &slot) {
			err = fmt.Errorf("%w; %s", err, helm4Advice)
		}
		return nil, err
	}
	return request.finish(ctx, helm, done)
}

// executed is the output of a chart's templates, and what went into it.
type executed struct {
	job
	files    map[string]string
	lookedUp []string
}

// sorted is the rendered objects in the order of an install.
type sorted struct {
	manifest string
	hooks    storage.Hooks
}

// execute runs the chart's templates.
func (r Request) execute(ctx context.Context, helm library, slot *cpuSlot) (done executed, err error) {
	if done.job, err = r.prepare(helm); err != nil {
		return done, err
	}
	if err := done.capabilities.suit(done.chart); err != nil {
		return done, err
	}
	server := &lookupServer{ctx: ctx, slot: slot}
	if r.Cluster != nil {
		if done.chart.Metadata.Type == "library" {
			return done, fmt.Errorf("%s is a library chart, which cannot be installed; name a chart that uses it", done.chart.Name())
		}
		if server.cluster, err = r.clusterWithCRDs(done.chart); err != nil {
			return done, err
		}
		done.capabilities = clusterCapabilities(server.cluster.APIs)
		done.lookup = server.config()
	}
	done.files, err = withinNestingLimit(ctx, done.job, func() (map[string]string, error) {
		server.found = nil // by the trial, if there was one
		return helm.execute(ctx, done.job)
	})
	if errors.Is(err, errEndlessNesting) {
		return done, err
	}
	if err != nil && server.missed {
		err = LookupMissError{err}
	}
	done.lookedUp = server.found
	return done, err
}

// prepare settles the values, and which subcharts take part.
func (r Request) prepare(helm library) (prepared job, err error) {
	prepared = job{options: r.Options, release: chartutil.ReleaseOptions{
		Name: r.ID.Name, Namespace: r.ID.Namespace, Revision: r.Revision, IsInstall: r.Install, IsUpgrade: !r.Install,
	}}
	if r.Cluster != nil {
		prepared.capabilities = clusterCapabilities(r.Cluster.APIs)
	} else if prepared.capabilities, err = offlineCapabilities(r.Options); err != nil {
		return prepared, err
	}
	loaded, err := helm.load(r.Chart)
	if err != nil {
		return prepared, err
	}
	if prepared.values, err = r.values(helm, loaded); err != nil {
		return prepared, err
	}
	prepared.chart, err = helm.chooseSubcharts(loaded, prepared.values)
	return prepared, err
}

// values adds the last good revision's values where the release asks for them.
func (r Request) values(helm library, loaded *chart.Chart) (map[string]any, error) {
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
		if loaded.Values, err = helm.withDefaults(last.Chart, last.Values); err != nil {
			return nil, err
		}
	}
	// Merging alters its arguments, and one request may be rendered twice.
	return helm.mergeValues(charts.CloneValues(r.Inputs.Values), charts.CloneValues(last.Values)), nil
}

// clusterWithCRDs adds the kinds of crds/. Helm installs those before it renders, so templates count on seeing them.
func (r Request) clusterWithCRDs(loaded *chart.Chart) (Cluster, error) {
	cluster := *r.Cluster
	if !r.Options.WritesCRDs(r.Install) {
		return cluster, nil
	}
	defined, err := DefinedBy(cluster.Objects.Parser(cluster.APIs, r.ID.Namespace), joinCRDs(loaded.CRDObjects()))
	cluster.APIs = cluster.APIs.With(defined)
	return cluster, err
}

// finish patches and sorts the rendered files.
func (r Request) finish(ctx context.Context, helm library, done executed) (*Rendered, error) {
	notes := done.files[path.Join(done.chart.Name(), "templates", "NOTES.txt")]
	maps.DeleteFunc(done.files, func(name, _ string) bool { return strings.HasSuffix(name, "NOTES.txt") })
	files, err := applyPatches(done.chart, done.files, r.Inputs.Patches)
	if err != nil {
		return nil, err
	}
	var result sorted
	if r.Inputs.Patches.PostRenderer == "" {
		result, err = sortKnowing(helm, files, r.storedManifest())
	} else {
		result, err = helm.postRender(ctx, files, r.Inputs.Patches)
	}
	if err != nil {
		return nil, err
	}
	return &Rendered{
		Install: r.Install, Revision: r.Revision, Manifest: result.manifest, Hooks: result.hooks, Notes: notes,
		CRDs: joinCRDs(done.chart.CRDObjects()), LookedUp: done.lookedUp, Chart: done.chart, Values: done.values,
	}, nil
}

func (r Request) storedManifest() string {
	if r.History == nil {
		return ""
	}
	stored, _ := r.History.Baseline()
	return stored
}

var unknownFunction = regexp.MustCompile(`function "\w+" not defined`)

// needsHelm4 reports whether a failure is Helm 3's: Helm 4 renders the chart, or at least has the missing function.
func (r Request) needsHelm4(ctx context.Context, failure error, slot *cpuSlot) bool {
	if r.Options.Helm4 || errors.Is(failure, errEndlessNesting) {
		return false
	}
	_, err := r.execute(ctx, helm4{}, slot)
	missing := unknownFunction.FindString(failure.Error())
	return err == nil || missing != "" && !strings.Contains(err.Error(), missing)
}

const helm4Advice = "the chart is written for Helm 4: run with --helm 4, or set HELMRIGHT_HELM=4"

// yamlEcho matches the YAML decoder's messages that quote a value, which may be a Secret's.
var yamlEcho = regexp.MustCompile("(?s)(unknown anchor|invalid map key|cannot decode|unsupported map key).*")

func withoutQuotedValues(err error) error {
	return errors.New(yamlEcho.ReplaceAllString(err.Error(), "$1; a value in the template may need `quote`"))
}

// Content is what the record of the render holds.
func (r *Rendered) Content() storage.Content {
	return storage.Content{
		Chart: r.Chart, Values: r.Values, Manifest: r.Manifest, Hooks: r.Hooks, Notes: r.Notes, ComparedCRDs: r.ComparedCRDs,
	}
}

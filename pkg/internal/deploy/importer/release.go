package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/helmright/helmright/pkg/internal/helm/render"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/source/charts"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/internal/ui/diff"
)

// release is the import of one release. Only one goroutine touches it at a time.
type release struct {
	*Importer
	id  spec.ID
	row Row

	apis     *kube.APIs
	revision int
	// deployed is the objects and hooks of that revision.
	deployed []manifest.Object

	// The rest is what reproduces it. repository is nil for the record's own copy of the chart.
	repository *spec.Repository
	chart      *charts.Chart
	values     values
	// private is set if the values go into a Secret.
	private bool
}

func (r *release) warnf(format string, args ...any) {
	r.row.Warnings = append(r.row.Warnings, fmt.Sprintf(format, args...))
}

// examine fills in the release. A reason to leave it out is a warning; the error is for a cluster that cannot be read.
func (r *release) examine(ctx context.Context, repositories []spec.Repository) (err error) {
	if r.apis, err = r.Client.Cluster.APIs(ctx); err != nil {
		return err
	}
	history, err := r.Client.Observe(ctx, r.id)
	if err != nil && !storage.Unreadable(err) {
		return err
	}
	if err == nil {
		err = r.reproduce(ctx, history, repositories)
	}
	if r.row.Imported, r.deployed = err == nil, nil; err != nil {
		r.warnf("left out: %v", err)
	}
	return context.Cause(ctx)
}

func (r *release) reproduce(ctx context.Context, history *storage.History, repositories []spec.Repository) error {
	record := cmp.Or(history.LastGood(), history.Newest())
	if record == nil {
		return errors.New("it was uninstalled meanwhile")
	}
	r.revision, r.row.Chart, r.row.Version = record.ID.Revision, record.Chart.Metadata.Name, record.Chart.Metadata.Version
	r.Client.LearnStoredSecrets(history, nil)
	content, err := record.Content()
	if err != nil {
		return err
	}
	if r.deployed, err = r.objectsOf(content); err != nil {
		return err
	}
	spellings, err := spell(content.Values)
	if err != nil {
		return err
	}
	if err := r.findChart(ctx, content, spellings, repositories); err != nil {
		return err
	}
	r.private = r.feedsASecret(ctx)
	if history.Status != spec.Deployed {
		r.warnf("it is %s, so diff counts it as a change and apply will recover it; the file has revision %d", history.Status, r.revision)
	}
	return nil
}

// findChart takes the first chart that gives what is deployed. A name and a version alone do not identify one.
func (r *release) findChart(ctx context.Context, content storage.Content, spellings []values, repositories []spec.Repository) error {
	var mismatch error
	for _, repository := range repositories {
		published, err := r.Charts.Resolve(ctx, spec.ChartRef{
			Name: repository.Name + "/" + r.row.Chart, Version: r.row.Version, Dir: r.Dir, Repositories: []spec.Repository{repository},
		})
		if err != nil || published.Version != r.row.Version {
			r.Log.Debug(fmt.Sprintf("repository %s does not give its chart: %v", repository.Name, err), "release", r.id.String())
			continue
		}
		if err = r.try(ctx, published, spellings); err == nil {
			r.repository = &repository
			return nil
		}
		mismatch = cmp.Or(mismatch,
			fmt.Errorf("%s/%s %s does not give what is deployed, as after a post-renderer: %w", repository.Name, r.row.Chart, r.row.Version, err))
	}
	saved, err := charts.FromRecord(content.Chart)
	if err == nil {
		err = r.try(ctx, saved, spellings)
	}
	switch {
	case err == nil:
		return nil
	case mismatch != nil:
		return mismatch
	case len(content.Chart.Metadata.Dependencies) > 0 || strings.Contains(content.Manifest, "# Source: "+r.row.Chart+"/charts/"):
		err = errors.New("it has subcharts, which Helm does not store")
	}
	return fmt.Errorf("no repository has the chart %s %s, and the record's copy does not give what is deployed: %w; name its repository "+
		"with --repository NAME=URL",
		r.row.Chart, r.row.Version, err)
}

// try keeps the chart, and the first spelling of the values with which it gives what is deployed.
func (r *release) try(ctx context.Context, chart *charts.Chart, spellings []values) (first error) {
	for _, asInstall := range []bool{false, true} {
		for _, spelling := range spellings {
			random, err := r.compare(ctx, chart, spelling, asInstall)
			if err != nil {
				first = cmp.Or(first, err)
				continue
			}
			r.chart, r.values = chart, spelling
			if len(random) > 0 {
				r.warnf("its chart renders differently each time, so apply may change %s; "+
					"unless these are generated passwords, give them fixed values, or list them under ignoreChanges",
					strings.Join(random[:min(len(random), maxFieldsNamed)], ", "))
			}
			if asInstall {
				r.warnf("its chart renders differently for an upgrade than for its install, so diff may show a change")
			}
			return nil
		}
	}
	return first
}

const maxFieldsNamed = 5

// compare fails unless a render differs from what is deployed only where two renders differ. It names those fields.
func (r *release) compare(ctx context.Context, chart *charts.Chart, spelling values, asInstall bool) (random []string, err error) {
	rendered, err := r.render(ctx, chart, spelling.typed, asInstall)
	if err != nil {
		return nil, err
	}
	changes := diff.Compare(r.deployed, rendered)
	if len(changes) == 0 {
		return nil, nil
	}
	mismatch := fmt.Errorf("%s %s differs", changes[0].Kind, changes[0].Name)
	again, err := r.render(ctx, chart, spelling.typed, asInstall)
	if err != nil || len(again) != len(rendered) || len(rendered) != len(r.deployed) {
		return nil, mismatch
	}
	// Objects are told by their position, as their names may be random too.
	for i, object := range rendered {
		unstable := diff.Paths(object, again[i])
		for _, path := range diff.Paths(r.deployed[i], object) {
			if !slices.Contains(unstable, path) {
				return nil, fmt.Errorf("%s %s differs in %s", object.Kind, object.Name, path)
			}
			random = append(random, object.Kind+" "+r.deployed[i].Name+" "+path)
		}
	}
	return random, nil
}

func (r *release) render(ctx context.Context, chart *charts.Chart, values map[string]any, asInstall bool) ([]manifest.Object, error) {
	rendered, err := r.Client.Render(ctx, r.apis, render.Request{
		ID: r.id, Chart: chart, Inputs: spec.Inputs{Values: values}, Revision: r.revision, Install: asInstall,
	})
	if err != nil {
		return nil, err
	}
	return r.objectsOf(rendered.Content())
}

// objectsOf also has the Secrets among them masked.
func (r *release) objectsOf(content storage.Content) ([]manifest.Object, error) {
	objects, err := r.Client.Parser(r.apis, r.id.Namespace).Stored(content.Manifest + "\n" + content.Hooks.Stream(storage.EveryHook))
	return kube.Manifests(objects), err
}

// feedsASecret reports whether the release's Secrets may depend on its values. A template may have encoded or hashed one.
func (r *release) feedsASecret(ctx context.Context) bool {
	secrets := func(objects []manifest.Object) []manifest.Object {
		return slices.DeleteFunc(slices.Clone(objects), func(object manifest.Object) bool { return object.Kind != "Secret" })
	}
	deployed := secrets(r.deployed)
	if len(deployed) == 0 || len(r.values.typed) == 0 {
		return false
	}
	bare, err := r.render(ctx, r.chart, map[string]any{}, false)
	return err != nil || len(diff.Compare(deployed, secrets(bare))) > 0
}

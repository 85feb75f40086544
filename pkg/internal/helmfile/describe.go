package helmfile

import (
	"context"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/helmright/helmright/pkg/internal/helmfile/gotmpl"
	"github.com/helmright/helmright/pkg/internal/helmfile/selector"
	"github.com/helmright/helmright/pkg/internal/helmfile/values"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// WrittenChart returns a release's chart as its file names it, whatever --chart says.
func (r *Result) WrittenChart(release *spec.Release) string { return r.declared[release].written.Chart }

// UnitTests returns a release's `unitTests`.
func (r *Result) UnitTests(release *spec.Release) []string {
	return r.declared[release].written.UnitTests
}

// Stack returns the layers of a release's values, each with where it came from.
func (r *Result) Stack(ctx context.Context, release *spec.Release) (values.Stack, error) {
	d := r.declared[release]
	return d.stack(d.inCluster(ctx), d.file.releaseData(&d.written))
}

// ValuesFile returns what write-values writes: the release's values and secrets with helmfile's
// types, under those of the command line. As in helmfile, the release's set items are not part of it.
func (r *Result) ValuesFile(ctx context.Context, release *spec.Release) (map[string]any, error) {
	d := r.declared[release]
	if len(d.written.Set)+len(d.written.SetString)+len(d.written.Env) > 0 {
		d.file.notes.warn("%s: as in helmfile, the values file of %s leaves out its `set` items. `helmright explain` shows them.", d.Source, d.ID)
	}
	layers, err := d.ownLayers(d.inCluster(ctx), lenientTyping, d.file.releaseData(&d.written))
	if err != nil {
		return nil, err
	}
	stack := values.Stack{Layers: layers, Files: d.file.run.Files}
	if err := d.addFlagValues(ctx, &stack, d.file.flags.late, lenientTyping); err != nil {
		return nil, err
	}
	return stack.Merge()
}

// pathData is the dot of --output-dir-template and --output-file-template.
type pathData struct {
	OutputDir   string
	State       struct{ BaseName, Path, AbsPath, AbsPathSHA1 string }
	Release     *release
	Environment environmentData
}

// OutputPath renders the template of a path for a release. As in helmfile, a relative one starts at the folder of the release file.
func (r *Result) OutputPath(ctx context.Context, release *spec.Release, template, outputDir string) (string, error) {
	d := r.declared[release]
	f := d.file
	name := filepath.Base(d.file.place.path)
	sum := sha1.Sum([]byte(f.place.path))
	data := pathData{OutputDir: outputDir, Release: &d.written, Environment: f.finalData().copied().Environment}
	data.State.BaseName = strings.TrimSuffix(name, filepath.Ext(name))
	data.State.Path = name
	data.State.AbsPath = f.place.path
	data.State.AbsPathSHA1 = hex.EncodeToString(sum[:4])
	path, err := f.run.templates.RenderField(ctx, template, f.dir, func(gotmpl.Use) any { return data })
	switch {
	case err != nil:
		return "", err
	case path == "":
		return "", errors.New("it gives an empty path")
	case f.place.remote != "":
		// A remote file's folder is in the cache, where nobody would look for the output.
		return absolute(f.run.workDir, path), nil
	}
	return absolute(f.dir, path), nil
}

// Environment is what print-env tells of one file.
type Environment struct {
	FilePath    string         `yaml:"filePath"`
	KubeContext string         `yaml:"kubeContext,omitempty"`
	Name        string         `yaml:"name"`
	Values      map[string]any `yaml:"values"`
}

// Environments describes the environment of each file that takes part in it.
func (r *Result) Environments() []Environment {
	var all []Environment
	for _, f := range r.files {
		if f.values != nil {
			all = append(all, Environment{FilePath: f.shownPath(), KubeContext: f.scope.kubeContext, Name: r.Environment, Values: f.values})
		}
	}
	return all
}

// Built is one file with its parts, bases and templates worked in. Document is for a YAML encoder.
type Built struct {
	Path     string
	Document any
}

// Build returns each file that takes part in the environment, with its matched releases.
// With embed, the content of values and secrets files takes the place of their paths.
func (r *Result) Build(ctx context.Context, embed bool) ([]Built, error) {
	releases := map[*file][]release{}
	for _, matched := range r.Matched {
		d := r.declared[matched]
		built, err := d.build(ctx, embed)
		if err != nil {
			return nil, fmt.Errorf("release %s: %w", d.ID, err)
		}
		releases[d.file] = append(releases[d.file], built)
	}
	var all []Built
	for _, f := range r.files {
		if f.values != nil {
			doc := f.doc
			doc.FilePath = f.name()
			doc.Releases = releases[f]
			doc.RenderedValues = f.values
			all = append(all, Built{Path: f.shownPath(), Document: doc})
		}
	}
	return all, nil
}

func (d *declared) build(ctx context.Context, embed bool) (release, error) {
	built := d.written
	built.Version = d.Chart.Version
	built.Needs = nil
	for _, need := range d.written.Needs {
		built.Needs = append(built.Needs, word{text: selector.Need(need.text, d.name).String()})
	}
	if !embed {
		return built, nil
	}
	layers, err := d.ownLayers(d.inCluster(ctx), lenientTyping, d.file.releaseData(&d.written))
	built.Values, built.Secrets = nil, nil
	for _, layer := range layers {
		built.Values = append(built.Values, entry{inline: orEmpty(layer.Table)})
	}
	return built, err
}

package inspect

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/helmright/helmright/pkg/internal/helm/render"
	"github.com/helmright/helmright/pkg/internal/helmfile/textfile"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// DefaultOutputDirTemplate is helmfile's folder for a release's rendered files.
const DefaultOutputDirTemplate = "{{ .OutputDir }}/{{ .State.BaseName }}-{{ .State.AbsPathSHA1 }}-{{ .Release.Name }}"

// TemplateOptions says what Template renders, and where it goes.
type TemplateOptions struct {
	IncludeCRDs, SkipTests, IsUpgrade bool
	ShowOnly                          []string
	// With OutputDir or OutputDirTemplate, files are written. ReleaseName adds a folder named after the release.
	OutputDir, OutputDirTemplate string
	ReleaseName                  bool
	Concurrency                  int
	// LiveRender, if set, renders against the release's cluster instead.
	LiveRender func(ctx context.Context, release *spec.Release, asUpgrade bool) (*render.Rendered, error)
}

// Template prints the objects of the releases.
// It prints nothing unless every release renders: half of the objects must not be piped on as if they were all.
func (in *Inspector) Template(ctx context.Context, options TemplateOptions) error {
	releases, err := in.installed()
	if err != nil {
		return err
	}
	requestFor := in.offlineRequests()
	renderOne := func(release *spec.Release) (*render.Rendered, error) {
		if options.LiveRender != nil {
			return options.LiveRender(ctx, release, options.IsUpgrade)
		}
		request, err := requestFor(ctx, release)
		if err != nil {
			return nil, err
		}
		request.Install = !options.IsUpgrade
		return render.Render(ctx, request)
	}
	all, err := forEachRelease(ctx, releases, options.Concurrency, func(release *spec.Release) ([]render.Document, error) {
		rendered, err := renderOne(release)
		if err != nil {
			return nil, err
		}
		return rendered.Documents(render.Selection{
			CRDs: options.IncludeCRDs, Hooks: !release.Options.NoHooks, Tests: !options.SkipTests, Only: options.ShowOnly,
		})
	})
	if err != nil {
		return err
	}
	if options.OutputDir != "" || options.OutputDirTemplate != "" {
		return in.writeTemplates(ctx, releases, all, options)
	}
	if options.ReleaseName {
		in.Log.Warn("--release-name has no effect without --output-dir.")
	}
	out := bufio.NewWriter(in.Out)
	for _, documents := range all {
		for _, document := range documents {
			fmt.Fprintf(out, "---\n%s\n", document.Text)
		}
	}
	return out.Flush()
}

func (in *Inspector) writeTemplates(ctx context.Context, releases []*spec.Release, all [][]render.Document, options TemplateOptions) error {
	var paths []string
	contents := map[string][]byte{}
	owners := map[string]spec.ID{}
	dirs, err := in.outputDirs(ctx, releases, options)
	if err != nil {
		return err
	}
	for i, release := range releases {
		for _, document := range all[i] {
			name := filepath.FromSlash(document.Source)
			if !filepath.IsLocal(name) {
				name = "manifest.yaml"
			}
			path := filepath.Join(dirs[i], name)
			switch owner, taken := owners[path]; {
			case !taken:
				paths = append(paths, path)
				owners[path] = release.ID
			// Applying a file that two releases share would send one's objects to the other's namespace or cluster.
			case owner != release.ID && (owner.Name == release.Name || owner.Context != release.Context):
				return fmt.Errorf("the objects of %s and %s would both go to %s; "+
					"tell them apart in --output-dir-template, such as by {{ .Release.KubeContext }} or {{ .Release.Namespace }}",
					owner, release.ID, textfile.Display(path))
			}
			contents[path] = fmt.Appendf(contents[path], "---\n%s\n", document.Text)
		}
	}
	return in.writeManifests(paths, contents, owners)
}

// writeManifests keeps the files with a secret from other users. One file may copy the Secret of another, so all are read first.
func (in *Inspector) writeManifests(paths []string, contents map[string][]byte, owners map[string]spec.ID) error {
	private := map[string]bool{}
	for _, path := range paths {
		if bytes.Contains(contents[path], []byte("Secret")) {
			objects, err := manifest.Parse(string(contents[path]))
			in.Masker.AddObjects(objects)
			masker := in.Masker.For(owners[path].Name)
			masker.Own(string(contents[path]))
			private[path] = err != nil || masker.Holds(objects)
		}
	}
	for _, path := range paths {
		var err error
		if private[path] || in.Masker.For(owners[path].Name).Holds(contents[path]) {
			err = writePrivateFile(path, contents[path])
		} else {
			err = writeOutputFile(path, contents[path], 0o644)
		}
		if err != nil {
			return err
		}
		in.Log.Info("wrote " + textfile.Display(path))
	}
	return nil
}

// outputDirs names each release's folder. Where the default would give two releases the same, each gets its context and namespace added.
func (in *Inspector) outputDirs(ctx context.Context, releases []*spec.Release, options TemplateOptions) ([]string, error) {
	dirs := make([]string, len(releases))
	users := map[string]int{}
	for i, release := range releases {
		var err error
		dirs[i], err = in.Files.OutputPath(ctx, release, cmp.Or(options.OutputDirTemplate, DefaultOutputDirTemplate), options.OutputDir)
		if err != nil {
			return nil, fmt.Errorf("--output-dir-template: %w", err)
		}
		users[dirs[i]]++
	}
	for i, release := range releases {
		place := strings.Trim(release.Context+"-"+release.Namespace, "-")
		if options.OutputDirTemplate == "" && users[dirs[i]] > 1 && place != "" {
			dirs[i] += "-" + unsafeInName.ReplaceAllString(place, "_")
		}
		if options.ReleaseName {
			dirs[i] = filepath.Join(dirs[i], release.Name)
		}
	}
	return dirs, nil
}

// unsafeInName matches what a context's name may hold, but a folder's should not.
var unsafeInName = regexp.MustCompile(`[^\w.-]`)

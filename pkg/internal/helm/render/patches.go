package render

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"sort"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/releaseutil"

	"github.com/helmright/helmright/pkg/internal/source/patch"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// applyPatches rewrites a rendered release. Patches reach its manifest, its hooks and
// the crds/ files of its chart; the post-renderer, as in Helm 3, sees only the manifest.
func applyPatches(ctx context.Context, rel *release.Release, p spec.Patches) error {
	if p.ForceNamespace != "" || len(p.JSON)+len(p.StrategicMerge)+len(p.Transformers) > 0 {
		patched, err := patch.Apply(renderedFiles(rel), p)
		if err != nil {
			return err
		}
		if err := storePatched(rel, patched); err != nil {
			return err
		}
	}
	if p.PostRenderer == "" {
		return nil
	}
	manifest, err := patch.PostRender(ctx, rel.Manifest, p)
	if err == nil {
		rel.Manifest = manifest
	}
	return err
}

func renderedFiles(rel *release.Release) []patch.File {
	var files []patch.File
	for _, crd := range rel.Chart.CRDObjects() {
		files = append(files, patch.File{Name: filepath.ToSlash(crd.Filename), Text: string(crd.File.Data)})
	}
	documents := releaseutil.SplitManifests(rel.Manifest)
	keys := slices.Collect(maps.Keys(documents))
	sort.Sort(releaseutil.BySplitManifestsOrder(keys))
	for _, key := range keys {
		file := patch.File{Text: documents[key] + "\n"}
		if rest, ok := strings.CutPrefix(file.Text, "# Source: "); ok {
			file.Name, file.Text, _ = strings.Cut(rest, "\n")
		}
		files = append(files, file)
	}
	for _, hook := range rel.Hooks {
		files = append(files, patch.File{Name: hook.Path, Text: hook.Manifest + "\n"})
	}
	return files
}

// storePatched sorts the objects anew, since a patch may add or remove a hook annotation.
func storePatched(rel *release.Release, patched []patch.File) error {
	streams := map[string]string{}
	for _, file := range patched {
		name := cmp.Or(file.Name, path.Join(rel.Chart.Name(), "templates", "patched.yaml"))
		streams[name] += "---\n" + file.Text
	}
	replaceCRDs(rel.Chart, streams)
	hooks, objects, err := releaseutil.SortManifests(streams, nil, releaseutil.InstallOrder)
	if err != nil {
		return fmt.Errorf("the patched objects are not valid: %w", err)
	}
	var manifest strings.Builder
	for _, object := range objects {
		fmt.Fprintf(&manifest, "---\n# Source: %s\n%s\n", object.Name, object.Content)
	}
	rel.Manifest, rel.Hooks = manifest.String(), hooks
	return nil
}

// replaceCRDs moves the streams of crds/ files into the chart. The old files are shared with other releases.
func replaceCRDs(c *chart.Chart, streams map[string]string) {
	replacements := map[*chart.File]*chart.File{}
	for _, crd := range c.CRDObjects() {
		name := filepath.ToSlash(crd.Filename)
		replacements[crd.File] = &chart.File{Name: crd.Name, Data: []byte(strings.TrimPrefix(streams[name], "---\n"))}
		delete(streams, name)
	}
	replaceFiles(c, replacements)
}

func replaceFiles(c *chart.Chart, replacements map[*chart.File]*chart.File) {
	var files []*chart.File
	for _, file := range c.Files {
		if replacement, ok := replacements[file]; !ok {
			files = append(files, file)
		} else if len(replacement.Data) > 0 {
			files = append(files, replacement)
		}
	}
	c.Files = files
	for _, sub := range c.Dependencies() {
		replaceFiles(sub, replacements)
	}
}

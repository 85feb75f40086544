package charts

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"helm.sh/helm/v3/pkg/chart/loader"

	"github.com/helmright/helmright/pkg/internal/source/patch"
	"github.com/helmright/helmright/pkg/internal/spec"
)

const templateEnding = ".gotmpl"

// manifestFolder lists the files of a folder of plain manifests, by their slash paths, sorted.
type manifestFolder struct {
	dir       string
	manifests []string
	others    []string
}

func listManifests(dir string) (manifestFolder, error) {
	folder := manifestFolder{dir: dir}
	if info, err := os.Stat(filepath.Join(dir, "templates")); err == nil && info.IsDir() {
		return folder, fmt.Errorf("%s has a templates folder but no Chart.yaml", dir)
	}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil && isHidden(name):
			return fs.SkipDir
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == ".git" || entry.Name() == ".hg"):
			return fs.SkipDir
		case entry.IsDir():
		case isManifest(name):
			folder.manifests = append(folder.manifests, name)
		default:
			folder.others = append(folder.others, name)
		}
		return nil
	})
	slices.Sort(folder.manifests)
	return folder, err
}

func isHidden(name string) bool { return name != "." && strings.Contains("/"+name, "/.") }

func isManifest(name string) bool {
	ending := path.Ext(strings.TrimSuffix(name, templateEnding))
	return (ending == ".yaml" || ending == ".yml") && !isHidden(name) && path.Base(name)[0] != '_'
}

func isTemplate(name string) bool { return strings.HasSuffix(name, templateEnding) }

func (f manifestFolder) path(name string) string {
	return filepath.Join(f.dir, filepath.FromSlash(name))
}

// readManifests returns the folder's objects, and warns of those that it passes over.
func (r *Resolver) readManifests(ctx context.Context, folder manifestFolder, release *spec.Release) ([]File, error) {
	for _, name := range folder.others {
		if reason := lossOf(folder.path(name)); reason != "" {
			r.Log.Warn(fmt.Sprintf("%s is left out: %s.", folder.path(name), reason))
		}
	}
	var files []File
	for _, name := range folder.manifests {
		if _, replaced := slices.BinarySearch(folder.manifests, name+templateEnding); replaced {
			r.Log.Warn(fmt.Sprintf("%s is left out: %s takes its place.", folder.path(name), path.Base(name)+templateEnding))
			continue
		}
		text, err := readManifest(ctx, folder.path(name), release.Chart)
		if err != nil {
			return nil, err
		}
		if text, err = patch.DefaultNamespace(strings.TrimPrefix(text, "\uFEFF"), release.Namespace); err != nil {
			return nil, fmt.Errorf("%s: %w", folder.path(name), err)
		}
		files = append(files, File{Name: strings.TrimSuffix(name, templateEnding), Data: []byte(text)})
	}
	if len(files) == 0 {
		return nil, errors.New(folder.dir + " holds no Chart.yaml, kustomization or manifests")
	}
	return files, nil
}

func readManifest(ctx context.Context, file string, ref spec.ChartRef) (string, error) {
	if !isTemplate(file) {
		data, err := os.ReadFile(file)
		if err != nil {
			return "", err
		}
		data, _, err = transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), data)
		if err != nil || !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
			return "", fmt.Errorf("%s is not text; save it as UTF-8", file)
		}
		return string(data), nil
	}
	if ref.RenderFile == nil {
		return "", fmt.Errorf("%s is a template, which cannot be rendered here; make the folder a chart, with a Chart.yaml and templates/", file)
	}
	return ref.RenderFile(ctx, file)
}

// These look for an object in text that need not parse, such as a template.
var (
	apiVersionKey = regexp.MustCompile(`apiVersion["']?\s*:`)
	kindKey       = regexp.MustCompile(`kind["']?\s*:`)
)

// lossOf says why a file is not a manifest. It returns nothing if the file does not seem to hold an object.
func lossOf(file string) string {
	info, err := os.Stat(file)
	switch {
	case err != nil:
		return ""
	case info.IsDir():
		return "links to folders are not followed"
	case filepath.Base(file) == "Kustomization":
		return "to build a kustomization, call it kustomization.yaml"
	case !info.Mode().IsRegular() || info.Size() > loader.MaxDecompressedFileSize || filepath.Ext(file) == ".md":
		return ""
	}
	if data, err := os.ReadFile(file); err != nil || !apiVersionKey.Match(data) || !kindKey.Match(data) {
		return ""
	}
	return "a manifest's name ends in .yaml or .yml, starts with neither . nor _, and is in no hidden folder"
}

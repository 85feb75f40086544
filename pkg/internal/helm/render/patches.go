package render

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/helmright/helmright/pkg/internal/source/patch"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// applyPatches returns the rendered files as the release's patches leave them, and patches the chart's crds/ too.
func applyPatches(c *chart.Chart, files map[string]string, p spec.Patches) (map[string]string, error) {
	usesKustomize := len(p.JSON)+len(p.StrategicMerge)+len(p.Transformers) > 0
	if !usesKustomize && p.ForceNamespace == "" {
		return files, nil
	}
	var all []patch.File
	for _, crd := range c.CRDObjects() {
		all = append(all, patch.File{Name: filepath.ToSlash(crd.Filename), Text: string(crd.File.Data)})
	}
	patched, err := patch.Apply(append(all, documentsOf(files)...), p)
	if err != nil {
		return nil, withoutQuotedValues(err)
	}
	objects := map[string][]string{}
	for _, file := range patched {
		if file.Text != "" {
			name := cmp.Or(file.Name, path.Join(c.Name(), "templates", "patched.yaml"))
			objects[name] = append(objects[name], file.Text)
		}
	}
	replaceCRDs(c, objects)
	if usesKustomize {
		if err := storeTemplatedCRDs(c, objects); err != nil {
			return nil, err
		}
	}
	files = map[string]string{}
	for name, texts := range objects {
		files[name] = strings.Join(texts, "---\n")
	}
	return files, nil
}

// documentsOf splits rendered files into their documents, in the order of the files' names.
func documentsOf(files map[string]string) []patch.File {
	var documents []patch.File
	for _, name := range slices.Sorted(maps.Keys(files)) {
		for text := range splitDocuments(files[name]) {
			if !strings.HasSuffix(text, "\n") {
				text += "\n"
			}
			documents = append(documents, patch.File{Name: name, Text: text})
		}
	}
	return documents
}

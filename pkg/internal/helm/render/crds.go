package render

import (
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// templatedFolder is where a patched chart stores the CRDs that its templates made. helmfile keeps
// them under crds/ too; if one tool had them in the manifest, a switch to the other would delete them.
const templatedFolder = "crds/from-templates/"

// IsTemplatedCRD reports whether the object with this source is a CRD of a patched chart's templates.
// It is stored under crds/, and yet every upgrade keeps it up to date.
func IsTemplatedCRD(source string) bool {
	_, inChart, _ := strings.Cut(source, "/")
	return strings.HasPrefix(inChart, templatedFolder)
}

// CRDsToWrite is the part of CRDs that deploying the render touches.
func (r *Rendered) CRDsToWrite(options spec.Options) string {
	if options.WritesCRDs(r.Install) {
		return r.CRDs
	}
	if options.SkipCRDs {
		return ""
	}
	return r.templatedCRDs()
}

func (r *Rendered) templatedCRDs() string {
	if r.Chart == nil {
		return ""
	}
	return joinCRDs(slices.DeleteFunc(r.Chart.CRDObjects(), func(crd chart.CRD) bool { return !IsTemplatedCRD(crd.Filename) }))
}

// joinCRDs makes one stream of files in crds/ folders.
func joinCRDs(files []chart.CRD) string {
	size := 0
	for _, crd := range files {
		size += len(crd.File.Data) + len(crd.Filename) + len("---\n# Source: \n\n")
	}
	var stream strings.Builder
	stream.Grow(size)
	for _, crd := range files {
		manifest.WriteFile(&stream, crd.Filename, crd.File.Data)
	}
	return stream.String()
}

// DefinedBy lists the resources that the CRDs of a stream bring, without parsing their schemas.
func DefinedBy(parser kube.Parser, stream string) ([]kube.Resource, error) {
	crds, err := parser.Wanted(withoutSchemas(stream))
	if err != nil { // a schema may hold an anchor, and an error must name the right line
		crds, err = parser.Wanted(stream)
	}
	return kube.ResourcesDefinedBy(crds), err
}

// withoutSchemas drops the lines below each openAPIV3Schema key. They are nearly all of a CRD, and say nothing of which kinds it brings.
func withoutSchemas(stream string) string {
	var rest strings.Builder
	schemaIndent := -1
	for line := range strings.Lines(stream) {
		content := strings.TrimLeft(line, " ")
		indent := len(line) - len(content)
		content = strings.TrimSpace(content)
		if schemaIndent >= 0 && (indent > schemaIndent || content == "" || content[0] == '#') {
			continue
		}
		schemaIndent = -1
		if content == "openAPIV3Schema:" {
			schemaIndent = indent
		}
		rest.WriteString(line)
	}
	return rest.String()
}

// storeTemplatedCRDs moves the CRDs among the patched objects, which are by template, into the chart.
// As in helmfile, they all stay if the chart has rendered anything from templates/crds/.
func storeTemplatedCRDs(c *chart.Chart, objects map[string][]string) error {
	for name := range objects {
		if strings.HasPrefix(name, path.Join(c.Name(), "templates", "crds")+"/") {
			return nil
		}
	}
	var files []*chart.File
	for name, texts := range objects {
		objects[name] = nil
		for _, text := range texts {
			parsed, err := manifest.Parse(text)
			if err != nil {
				return err
			}
			if len(parsed) == 1 && parsed[0].Kind == "CustomResourceDefinition" {
				files = append(files, &chart.File{Name: templatedFolder + parsed[0].Name + ".yaml", Data: []byte(text)})
			} else {
				objects[name] = append(objects[name], text)
			}
		}
	}
	slices.SortFunc(files, func(a, b *chart.File) int { return strings.Compare(a.Name, b.Name) })
	// They come first, and so win over a file of crds/ that defines the same kind, as a template would.
	c.Files = append(files, c.Files...)
	return nil
}

// replaceCRDs moves the patched objects of crds/ files into the chart. The old files are shared with other releases.
func replaceCRDs(c *chart.Chart, objects map[string][]string) {
	var files []*chart.File
	isCRDFile := map[*chart.File]bool{}
	for _, crd := range c.CRDObjects() {
		isCRDFile[crd.File] = true
	}
	for _, file := range c.Files {
		name := path.Join(c.ChartFullPath(), file.Name)
		if !isCRDFile[file] {
			files = append(files, file)
		} else if texts := objects[name]; len(texts) > 0 {
			files = append(files, &chart.File{Name: file.Name, Data: []byte(strings.Join(texts, "---\n"))})
			delete(objects, name)
		}
	}
	c.Files = files
	for _, sub := range c.Dependencies() {
		replaceCRDs(sub, objects)
	}
}

package charts

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"

	"github.com/helmright/helmright/pkg/internal/dev/testrepo"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// nested wraps a chart in levels of charts, each with width copies of the one below.
func nested(t *testing.T, bottom testrepo.Files, width, levels int) testrepo.Files {
	for level := range levels {
		archive := string(bottom.Archive(t))
		bottom = testrepo.Chart(fmt.Sprint("level", level), "1.0.0")
		for i := range width {
			bottom[fmt.Sprintf("charts/part%d.tgz", i)] = archive
		}
	}
	return bottom
}

func TestNestedArchivesShareOneLimit(t *testing.T) {
	app := testrepo.Chart("app", "1.0.0")
	equal(t, "subcharts", len(subchartsOf(t, resolve(t, newRun(""), inFolder(t, nested(t, app, 1, 5))))), 5)
	wantFailure(t, newRun(""), inFolder(t, nested(t, app, 1, maxNesting+1)), "32 levels")

	bulky := nested(t, app.With("filler", strings.Repeat("x", 6<<20)), 8, 3)
	wantFailure(t, newRun(""), inFolder(t, bulky), "100 MiB")
	dir := testrepo.Files{"bulky.tgz": string(bulky.Archive(t))}.Write(t, t.TempDir())
	wantFailure(t, newRun(""), spec.ChartRef{Name: "./bulky.tgz", Path: filepath.Join(dir, "bulky.tgz")}, "100 MiB")
}

// outline lists all that a render takes from a chart.
func outline(c *chart.Chart) []string {
	lines := []string{fmt.Sprint(c.ChartFullPath(), c.Metadata.Version, c.Values, string(c.Schema))}
	for i, files := range [][]*chart.File{c.Raw, c.Templates, c.Files} {
		for _, file := range files {
			lines = append(lines, fmt.Sprintf("%d %s %q", i, file.Name, file.Data))
		}
	}
	for _, sub := range subcharts(c) {
		lines = append(lines, outline(sub)...)
	}
	return lines
}

func TestFolderLoadsAsInHelm(t *testing.T) {
	files := nested(t, testrepo.Chart("packed", "1.0.0"), 1, 2)
	for name, content := range testrepo.Chart("unpacked", "2.0.0").With("a.prov", "signed").With("values.schema.json", "{}") {
		files["charts/unpacked/"+name] = content
	}
	for _, name := range []string{
		"charts/_off/Chart.yaml", "charts/.hidden", "charts/part0.tgz.prov", "templates/.swap", "docs/a.txt", "x/b.bak", "x.y", "crds/a.yaml",
	} {
		files[name] = "\uFEFFtext"
	}
	dir := files.With(".helmignore", "docs/\n*.bak\n").Write(t, t.TempDir())
	must(t, os.Symlink(filepath.Join(dir, "crds"), filepath.Join(dir, "linked")))
	want, err := loader.LoadDir(dir)
	must(t, err)
	got, err := newRun("").loadFolder(t.Context(), dir)
	must(t, err)
	equal(t, "the chart", outline(got), outline(want))

	must(t, os.Symlink(dir, filepath.Join(dir, "loop")))
	wantFailure(t, newRun(""), spec.ChartRef{Name: "./app", Path: dir}, "loop", "link")
}

func TestManifestInUTF16IsDecoded(t *testing.T) {
	const manifest = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: wide\n"
	wide := strings.Join(strings.Split(manifest, ""), "\x00") + "\x00"
	output := render(t, resolve(t, newRun(""), inFolder(t, testrepo.Files{"a.yaml": "\xff\xfe" + wide})), nil)
	equal(t, "the manifest", output["app/templates/a.yaml"], manifest+"\n")
	wantFailure(t, newRun(""), inFolder(t, testrepo.Files{"a.yaml": wide}), "a.yaml", "UTF-8")
}

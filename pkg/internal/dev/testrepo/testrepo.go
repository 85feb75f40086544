// Package testrepo serves charts to tests on loopback: from a chart repository, an OCI registry or git.
package testrepo

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// Files is a tree of files by their slash paths.
type Files map[string]string

// Chart returns a chart that makes one ConfigMap, named after the release and the chart.
// Its data holds the chart's version and the value greeting. More text may follow in Chart.yaml.
func Chart(name, version string, more ...string) Files {
	metadata := fmt.Sprintf("apiVersion: v2\nname: %s\nversion: %s\n", name, version)
	for _, line := range more {
		metadata += line + "\n"
	}
	return Files{
		"Chart.yaml":  metadata,
		"values.yaml": "greeting: hello\n",
		"templates/config.yaml": `apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-{{ .Chart.Name }}
data:
  version: {{ .Chart.Version | quote }}
  greeting: {{ .Values.greeting | quote }}
`,
	}
}

// With returns the tree with one more file.
func (f Files) With(name, content string) Files {
	tree := maps.Clone(f)
	tree[name] = content
	return tree
}

// Write saves the tree under dir, and returns dir.
func (f Files) Write(t testing.TB, dir string) string {
	t.Helper()
	for name, content := range f {
		path := filepath.Join(dir, filepath.FromSlash(name))
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(content), 0o600))
	}
	return dir
}

// Archive packs the tree as `helm package` would, always to the same bytes.
func (f Files) Archive(t testing.TB) []byte {
	t.Helper()
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	writer := tar.NewWriter(zipped)
	for _, name := range slices.Sorted(maps.Keys(f)) {
		must(t, writer.WriteHeader(&tar.Header{Name: "chart/" + name, Mode: 0o644, Size: int64(len(f[name]))}))
		_, err := writer.Write([]byte(f[name]))
		must(t, err)
	}
	must(t, writer.Close())
	must(t, zipped.Close())
	return archive.Bytes()
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

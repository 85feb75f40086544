package testrepo

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"sigs.k8s.io/yaml"
)

// Repository is a chart repository that answers conditional requests.
type Repository struct {
	*Server
	t       testing.TB
	mu      sync.Mutex
	files   map[string][]byte
	entries map[string][]indexEntry
}

type indexEntry struct {
	APIVersion string   `json:"apiVersion"`
	Name       string   `json:"name"`
	Version    string   `json:"version"`
	Digest     string   `json:"digest"`
	URLs       []string `json:"urls"`
}

type metadata struct{ Name, Version string }

func (f Files) metadata(t testing.TB) (m metadata) {
	must(t, yaml.Unmarshal([]byte(f["Chart.yaml"]), &m))
	return m
}

// NewRepository starts a repository that has the charts.
func NewRepository(t testing.TB, options Options, charts ...Files) *Repository {
	t.Helper()
	r := &Repository{t: t, files: map[string][]byte{}, entries: map[string][]indexEntry{}}
	r.Server = Serve(t, options, http.HandlerFunc(r.serve))
	for _, chart := range charts {
		r.Publish(chart)
	}
	return r
}

func (r *Repository) serve(w http.ResponseWriter, request *http.Request) {
	r.mu.Lock()
	data, ok := r.files[request.URL.Path]
	r.mu.Unlock()
	if !ok {
		http.NotFound(w, request)
		return
	}
	w.Header().Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256(data)))
	http.ServeContent(w, request, "", time.Time{}, bytes.NewReader(data))
}

// Publish adds a chart as <name>-<version>.tgz.
func (r *Repository) Publish(chart Files) { r.PublishAt(chart, "") }

// PublishAt does so too, but has the index name that file under another URL, given with its final slash.
func (r *Repository) PublishAt(chart Files, base string) {
	m, archive := chart.metadata(r.t), chart.Archive(r.t)
	name := m.Name + "-" + m.Version + ".tgz"
	r.entries[m.Name] = append(r.entries[m.Name], indexEntry{
		APIVersion: "v2", Name: m.Name, Version: m.Version, Digest: fmt.Sprintf("%x", sha256.Sum256(archive)), URLs: []string{base + name},
	})
	index, err := yaml.Marshal(map[string]any{"apiVersion": "v1", "entries": r.entries})
	must(r.t, err)
	r.Put("/"+name, archive)
	r.Put("/index.yaml", index)
}

// Put serves data at a path.
func (r *Repository) Put(path string, data []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.files[path] = data
}

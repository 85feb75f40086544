package testrepo

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/registry"
)

// Registry is an OCI registry, which keeps charts as charts/<name>.
type Registry struct {
	*Server
	t       testing.TB
	handler http.Handler
}

// NewRegistry starts a registry that has the charts.
func NewRegistry(t testing.TB, options Options, charts ...Files) *Registry {
	t.Helper()
	r := &Registry{t: t, handler: registry.New(registry.Logger(log.New(io.Discard, "", 0)))}
	r.Server = Serve(t, options, r.handler)
	for _, chart := range charts {
		r.Push(chart, nil)
	}
	return r
}

// Push stores a chart as `helm push` would, with its provenance file if there is one, and returns the manifest's digest.
func (r *Registry) Push(chart Files, provenance []byte) string {
	m := chart.metadata(r.t)
	base := "/v2/charts/" + m.Name
	blob := func(mediaType string, data []byte) map[string]any {
		r.send(http.MethodPost, base+"/blobs/uploads/?digest="+digest(data), "application/octet-stream", data)
		return map[string]any{"mediaType": "application/vnd.cncf.helm." + mediaType, "digest": digest(data), "size": len(data)}
	}
	layers := []any{blob("chart.content.v1.tar+gzip", chart.Archive(r.t))}
	if provenance != nil {
		layers = append(layers, blob("chart.provenance.v1.prov", provenance))
	}
	config := blob("config.v1+json", fmt.Appendf(nil, `{"apiVersion":"v2","name":%q,"version":%q}`, m.Name, m.Version))
	manifest, err := json.Marshal(map[string]any{"schemaVersion": 2, "config": config, "layers": layers})
	must(r.t, err)
	r.send(http.MethodPut, base+"/manifests/"+strings.ReplaceAll(m.Version, "+", "_"), "application/vnd.oci.image.manifest.v1+json", manifest)
	return digest(manifest)
}

func (r *Registry) send(method, path, mediaType string, body []byte) {
	request, response := httptest.NewRequestWithContext(r.t.Context(), method, path, bytes.NewReader(body)), httptest.NewRecorder()
	request.Header.Set("Content-Type", mediaType)
	r.handler.ServeHTTP(response, request)
	if response.Code != http.StatusCreated {
		r.t.Fatalf("%s %s: %d %s", method, path, response.Code, response.Body)
	}
}

func digest(data []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(data)) }

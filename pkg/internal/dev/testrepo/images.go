package testrepo

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
)

// PushImage stores a container image beside the charts of that name.
func (r *Registry) PushImage(name, tag string) {
	config := []byte(`{"os":"linux"}`)
	r.send(http.MethodPost, "/v2/charts/"+name+"/blobs/uploads/?digest="+digest(config), "application/octet-stream", config)
	r.putManifest(name, tag, ocispec.MediaTypeImageManifest, "config", descriptor(ocispec.MediaTypeImageConfig, config))
}

// PushIndex stores an index of what the other tags name now.
func (r *Registry) PushIndex(name, tag string, tags ...string) {
	var entries []any
	for _, listed := range tags {
		response := httptest.NewRecorder()
		r.handler.ServeHTTP(response, httptest.NewRequestWithContext(r.t.Context(), http.MethodGet, "/v2/charts/"+name+"/manifests/"+listed, nil))
		entries = append(entries, descriptor(response.Header().Get("Content-Type"), response.Body.Bytes()))
	}
	r.putManifest(name, tag, ocispec.MediaTypeImageIndex, "manifests", entries)
}

func (r *Registry) putManifest(name, tag, mediaType, field string, content any) {
	body, err := json.Marshal(map[string]any{"schemaVersion": 2, "mediaType": mediaType, field: content})
	must(r.t, err)
	r.send(http.MethodPut, "/v2/charts/"+name+"/manifests/"+tag, mediaType, body)
}

func descriptor(mediaType string, data []byte) map[string]any {
	return map[string]any{"mediaType": mediaType, "digest": digest(data), "size": len(data)}
}

package drift

import (
	"encoding/base64"
	"maps"
	"unicode/utf8"

	"github.com/helmright/helmright/pkg/internal/kube/manifest"
)

func isSecret(object manifest.Object) bool {
	return object.APIVersion == "v1" && object.Kind == "Secret"
}

// withStringData undoes the server's move of a Secret's stringData into its data.
func withStringData(live, wanted map[string]any) map[string]any {
	wantedText, _ := wanted["stringData"].(map[string]any)
	wantedData, _ := wanted["data"].(map[string]any)
	liveData, _ := live["data"].(map[string]any)
	data, text := map[string]any{}, map[string]any{}
	maps.Copy(data, liveData)
	for key := range wantedText {
		if decoded, ok := decode(liveData[key]); ok {
			text[key] = string(decoded)
		}
		// What the chart has under the same key in data never reached the cluster.
		if shadowed, ok := wantedData[key]; ok {
			data[key] = shadowed
		} else {
			delete(data, key)
		}
	}
	undone := map[string]any{}
	maps.Copy(undone, live)
	undone["data"] = data
	undone["stringData"] = text
	return undone
}

// encodeBinary moves to data the live values that stringData cannot hold.
func encodeBinary(body map[string]any) {
	text, _ := body["stringData"].(map[string]any)
	for key, value := range text {
		if content, ok := value.(string); ok && !utf8.ValidString(content) {
			data := map[string]any{}
			existing, _ := body["data"].(map[string]any)
			maps.Copy(data, existing)
			data[key] = base64.StdEncoding.EncodeToString([]byte(content))
			body["data"] = data
			delete(text, key)
		}
	}
}

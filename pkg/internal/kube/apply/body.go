package apply

import (
	"encoding/base64"
	"maps"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/helmright/helmright/pkg/internal/kube"
)

// Body is the object as it is sent.
func Body(object kube.Object) *unstructured.Unstructured {
	body := &unstructured.Unstructured{Object: runtime.DeepCopyJSON(object.Body)}
	body.SetNamespace(object.Namespace)
	foldStringData(body.Object)
	return body
}

// BodyWith is Body with more labels and annotations. Those of a wrong type stay, for the server to refuse.
func BodyWith(object kube.Object, labels, annotations map[string]any) *unstructured.Unstructured {
	body := Body(object)
	metadata, _ := body.Object["metadata"].(map[string]any)
	for field, more := range map[string]map[string]any{"labels": labels, "annotations": annotations} {
		if entries, ok := metadata[field].(map[string]any); ok {
			maps.Copy(entries, more)
		} else if metadata != nil && metadata[field] == nil && more != nil {
			metadata[field] = more
		}
	}
	return body
}

// foldStringData moves a Secret's stringData into its data, as the server does.
// A patch could not otherwise remove a key, nor tell that nothing changed.
func foldStringData(body map[string]any) {
	plain, ok := body["stringData"].(map[string]any)
	data, isMap := body["data"].(map[string]any)
	if !ok || body["kind"] != "Secret" || body["apiVersion"] != "v1" || !isMap && body["data"] != nil {
		return
	}
	if data == nil {
		data = map[string]any{}
	}
	for key, value := range plain {
		// Any other type stays, for the server to refuse.
		if text, isText := value.(string); isText || value == nil {
			data[key] = base64.StdEncoding.EncodeToString([]byte(text))
			delete(plain, key)
		}
	}
	if len(data) > 0 {
		body["data"] = data
	}
	if len(plain) == 0 {
		delete(body, "stringData")
	}
}

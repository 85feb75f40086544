package apply

import (
	"maps"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/helmright/helmright/pkg/internal/kube"
)

// Body is the object as it is sent.
func Body(object kube.Object) *unstructured.Unstructured {
	body := &unstructured.Unstructured{Object: runtime.DeepCopyJSON(object.Body)}
	body.SetNamespace(object.Namespace)
	// A manifest that was exported from a cluster has these, and the server would take them for preconditions.
	for _, field := range []string{"resourceVersion", "uid", "creationTimestamp", "generation", "managedFields"} {
		unstructured.RemoveNestedField(body.Object, "metadata", field)
	}
	return body
}

// BodyWith is Body with more labels and annotations. Those of a wrong type stay, for the server to refuse.
// One without a value becomes empty, since a patch would take null for a removal.
func BodyWith(object kube.Object, labels, annotations map[string]any) *unstructured.Unstructured {
	body := Body(object)
	metadata, _ := body.Object["metadata"].(map[string]any)
	for field, more := range map[string]map[string]any{"labels": labels, "annotations": annotations} {
		entries, ok := metadata[field].(map[string]any)
		for name, value := range entries {
			if value == nil {
				entries[name] = ""
			}
		}
		if ok {
			maps.Copy(entries, more)
		} else if metadata != nil && metadata[field] == nil && more != nil {
			metadata[field] = more
		}
	}
	return body
}

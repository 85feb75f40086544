package compare

import (
	"reflect"

	"github.com/helmright/helmright/pkg/internal/kube/manifest"
)

// randomMark stands for what a chart makes anew at each render, such as a random password.
const randomMark = "(differs at each render)"

// WithoutRandomFields returns the objects of a render without what would tell any two renders apart: what differs in
// a second render of the same input, and the release's own namespace. It changes the objects' bodies.
func WithoutRandomFields(objects, again []manifest.Object, namespace string) []manifest.Object {
	steady := make([]manifest.Object, len(objects))
	for i, object := range objects {
		if len(again) == len(objects) {
			blankDifferences(object.Body, again[i].Body)
		}
		metadata, _ := object.Body["metadata"].(map[string]any)
		if object.Namespace == namespace {
			delete(metadata, "namespace")
			object.Namespace = ""
		}
		if metadata["name"] == randomMark {
			object.Name = randomMark
		}
		steady[i] = object
	}
	return steady
}

func blankDifferences(node, other any) any {
	switch node := node.(type) {
	case map[string]any:
		others, _ := other.(map[string]any)
		for key, value := range node {
			node[key] = blankDifferences(value, others[key])
		}
		return node
	case []any:
		if others, _ := other.([]any); len(others) == len(node) {
			for i, item := range node {
				node[i] = blankDifferences(item, others[i])
			}
			return node
		}
	}
	if reflect.DeepEqual(node, other) {
		return node
	}
	return randomMark
}

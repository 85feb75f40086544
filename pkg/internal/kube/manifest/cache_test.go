package manifest

import (
	"testing"
)

func TestCachedObjectsShareNothing(t *testing.T) {
	var cache Cache
	for _, want := range []string{"one", "one", "two"} {
		objects, err := cache.Parse("kind: ConfigMap\nmetadata: {name: a, labels: {version: " + want + "}}\n")
		if err != nil || objects[0].Label("version") != want {
			t.Fatalf("want version %s, got %v, %v", want, objects, err)
		}
		clear(objects[0].Body["metadata"].(map[string]any))
	}
}

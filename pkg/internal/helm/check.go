package helm

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"helm.sh/helm/v3/pkg/release"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmright/helmright/pkg/internal/kube"
)

// CheckObject refuses an object that Helm refuses before it stores a revision.
// With such an object in a record, Helm could neither upgrade nor uninstall the release.
func CheckObject(object kube.Object) error {
	source := cmp.Or(object.Source, "the chart")
	if field := mistypedMetadata(object); field != "" {
		return fmt.Errorf("%s renders %s with a value of the wrong type in %s; a number or a boolean needs quotes there, as `| quote` adds",
			source, object.Key(), field)
	}
	_, isHook := object.DocumentAnnotation(release.HookAnnotation)
	if object.Name == "" && !isHook {
		return fmt.Errorf("%s renders a %s with generateName, which no upgrade or uninstall could find again; give it a name, or make it a hook",
			source, object.Kind)
	}
	return nil
}

// mistypedMetadata names a field of the metadata that Kubernetes cannot decode, or gives "". The decoder's own words may quote a value.
func mistypedMetadata(object kube.Object) string {
	metadata, _ := object.Body["metadata"].(map[string]any)
	for _, field := range []string{"labels", "annotations"} {
		entries, _ := metadata[field].(map[string]any)
		for _, name := range slices.Sorted(maps.Keys(entries)) {
			if _, isText := entries[name].(string); !isText && entries[name] != nil {
				return "metadata." + field + "." + name
			}
		}
	}
	encoded, err := json.Marshal(metadata)
	if err == nil {
		err = json.Unmarshal(encoded, &metav1.ObjectMeta{})
	}
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return "metadata." + mistyped.Field
	} else if err != nil {
		return "metadata"
	}
	return ""
}

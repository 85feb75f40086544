package drift

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/helmright/helmright/pkg/internal/kube/managed"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/phrase"
)

// Deleted stands in for Authors where the whole object is missing.
const Deleted = "deleted; Kubernetes does not record by whom"

// Authors says which field managers hold the drifted fields of an object, and when each of them last changed it.
// seen is what Compare made of wanted and live.
func Authors(wanted, seen manifest.Object, live map[string]any) string {
	entries := managed.Entries(live)
	held := fieldpath.NewSet()
	for _, entry := range entries {
		held = held.Union(managed.Fields(entry))
	}
	// The manager that created a mapping still owns it after others have taken over all its keys.
	held = held.Leaves()
	var parts []string
	for _, entry := range entries {
		var names []string
		for path := range managed.Fields(entry).Intersection(held).All() {
			if differsAt(wanted, seen, path) {
				names = append(names, strings.TrimPrefix(path.String(), "."))
			}
		}
		if len(names) > 0 {
			parts = append(parts, fmt.Sprintf("%s changed by %s", phrase.List(names, shownNames), author(entry)))
		}
	}
	if len(parts) == 0 {
		return "no field manager holds the drifted fields; Kubernetes does not record who removes one"
	}
	return strings.Join(parts, "; ")
}

func differsAt(wanted, seen manifest.Object, path fieldpath.Path) bool {
	paths := []fieldpath.Path{path}
	if isSecret(wanted) && path[0].FieldName != nil && *path[0].FieldName == "data" {
		paths = append(paths, slices.Concat(fieldpath.MakePathOrDie("stringData"), path[1:]))
	}
	return slices.ContainsFunc(paths, func(path fieldpath.Path) bool {
		is, found := managed.Lookup(seen.Body, path)
		was, _ := managed.Lookup(wanted.Body, path)
		return found && !reflect.DeepEqual(is, was)
	})
}

// shownNames is how many fields or managers a message names.
const shownNames = 3

func author(entry metav1.ManagedFieldsEntry) string {
	// The server keeps no time for a write through a subresource such as scale.
	if entry.Time == nil {
		return entry.Manager
	}
	return entry.Manager + " at " + entry.Time.UTC().Format("2006-01-02 15:04:05 MST")
}

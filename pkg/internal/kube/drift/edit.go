package drift

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/helmright/helmright/pkg/internal/kube/managed"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// Edit is a field that somebody has changed, added or removed in the cluster.
type Edit struct {
	Path fieldpath.Path
	// Live is nil for a field that was removed, and Wanted for one that the release does not set.
	Live, Wanted any
	// Manager is the field manager that holds the live value, and Author is its name with the time. A removal has neither.
	Manager, Author string
}

// Field gives the path as messages have it.
func (e Edit) Field() string { return strings.TrimPrefix(e.Path.String(), ".") }

// WithEdits returns an object with the live side of each edit. The result shares unchanged parts with the arguments.
func WithEdits(object manifest.Object, edits []Edit) manifest.Object {
	body := object.Body
	for _, edit := range edits {
		body = asMapping(withValue(body, edit.Path, edit.Live))
	}
	return withBody(object, body)
}

// withValue returns a copy of node that has value at the path, or nothing there if value is nil.
func withValue(node any, path fieldpath.Path, value any) any {
	if len(path) == 0 {
		return value
	}
	if name := path[0].FieldName; name != nil {
		fields := map[string]any{}
		maps.Copy(fields, asMapping(node))
		fields[*name] = withValue(fields[*name], path[1:], value)
		if fields[*name] == nil {
			delete(fields, *name)
		}
		return fields
	}
	items := slices.Clone(asList(node))
	at := slices.IndexFunc(items, func(item any) bool {
		_, selected := managed.Lookup([]any{item}, path[:1])
		return selected
	})
	if at < 0 {
		at = len(items)
		items = append(items, keyFields(path[0]))
	}
	items[at] = withValue(items[at], path[1:], value)
	return slices.DeleteFunc(items, func(item any) bool { return item == nil })
}

func keyFields(step fieldpath.PathElement) map[string]any {
	fields := map[string]any{}
	for _, field := range *step.Key {
		fields[field.Name] = field.Value.Unstructured()
	}
	return fields
}

func asMapping(node any) map[string]any {
	fields, _ := node.(map[string]any)
	return fields
}

func asList(node any) []any {
	items, _ := node.([]any)
	return items
}

// heldPlace is a place in a live object, with its path and its field managers.
type heldPlace struct {
	place
	path    fieldpath.Path
	holders managed.Holders
}

// restartedAt is the annotation by which `kubectl rollout restart` replaces a workload's pods.
var restartedAt = path{{text: "spec"}, {text: "template"}, {text: "metadata"}, {text: "annotations"}, {text: manifest.RestartedAt}}

func heldRoot(object manifest.Object, live map[string]any, rules []spec.DriftRule) heldPlace {
	root := place{shape: shapeOf(object), ignored: append(ignoredPaths(object, rules), restartedAt), unmanaged: unmanagedFields(object)}
	return heldPlace{place: root, holders: managed.HoldersOf(live)}
}

func (p heldPlace) intoField(key string) heldPlace {
	return heldPlace{p.field(key), append(slices.Clip(p.path), fieldpath.PathElement{FieldName: &key}), p.holders.Field(key)}
}

func (p heldPlace) intoItem(key string, index int, item any) heldPlace {
	return heldPlace{p.item(index, item), append(slices.Clip(p.path), itemStep(key, item)), p.holders.Item(item)}
}

// managedKeys lists the keys of the mappings in order, without those that the server or Helm sets.
func (p heldPlace) managedKeys(mappings ...map[string]any) []string {
	var keys []string
	for _, mapping := range mappings {
		keys = slices.AppendSeq(keys, maps.Keys(mapping))
	}
	slices.Sort(keys)
	return slices.DeleteFunc(slices.Compact(keys), func(key string) bool {
		within, listed := p.unmanaged[key]
		return listed && within == nil
	})
}

func (p heldPlace) editBy(holder managed.Holder, live, wanted any) Edit {
	return Edit{Path: p.path, Live: live, Wanted: wanted, Manager: holder.Manager, Author: author(holder.ManagedFieldsEntry)}
}

// itemStep names an item of a list by its key. One port may serve both TCP and UDP.
func itemStep(key string, item any) fieldpath.PathElement {
	identity := []any{key, fieldOf(item, key)}
	if protocol := fieldOf(item, "protocol"); protocol != nil && protocol != "TCP" && key != "name" {
		identity = append(identity, "protocol", protocol)
	}
	return fieldpath.PathElement{Key: fieldpath.KeyByFields(identity...)}
}

func identityOf(key string, item any) string { return fmt.Sprint(itemStep(key, item)) }

func byIdentity(key string, items []any) map[string]any {
	found := make(map[string]any, len(items))
	for _, item := range items {
		found[identityOf(key, item)] = item
	}
	return found
}

// hasMoreItems reports whether a list in live, at any depth, is longer than the one that wanted has in its place.
func hasMoreItems(wanted, live any) bool {
	for key, value := range asMapping(wanted) {
		if hasMoreItems(value, fieldOf(live, key)) {
			return true
		}
	}
	wantedItems, isList := wanted.([]any)
	for i, item := range asList(live) {
		if isList && (i >= len(wantedItems) || hasMoreItems(wantedItems[i], item)) {
			return true
		}
	}
	return false
}

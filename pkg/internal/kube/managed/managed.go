// Package managed reads an object's metadata.managedFields, in which the API server notes which
// field manager has set each field. It talks to no cluster.
package managed

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/value"
)

// Entries lists the field managers of a live object.
func Entries(live map[string]any) []metav1.ManagedFieldsEntry {
	return (&unstructured.Unstructured{Object: live}).GetManagedFields()
}

// Fields returns the fields of an entry. One that cannot be decoded has none, as it has for the server.
func Fields(entry metav1.ManagedFieldsEntry) *fieldpath.Set {
	set := fieldpath.NewSet()
	if entry.FieldsV1 == nil || set.FromJSON(entry.FieldsV1.GetRawReader()) != nil {
		return fieldpath.NewSet()
	}
	return set
}

// Filter takes from an entry the fields that keep does not want.
func Filter(entry *metav1.ManagedFieldsEntry, keep func(fieldpath.Path) bool) error {
	all, kept := Fields(*entry), fieldpath.NewSet()
	for path := range all.All() {
		if keep(path) {
			kept.Insert(path.Copy())
		}
	}
	if kept.Equals(all) {
		return nil
	}
	return setFields(entry, kept)
}

// Union gives the first entry the fields of all.
func Union(entries []metav1.ManagedFieldsEntry) (metav1.ManagedFieldsEntry, error) {
	all := fieldpath.NewSet()
	for _, entry := range entries {
		all = all.Union(Fields(entry))
	}
	united := entries[0]
	err := setFields(&united, all)
	return united, err
}

func setFields(entry *metav1.ManagedFieldsEntry, fields *fieldpath.Set) error {
	raw, err := fields.ToJSON()
	entry.FieldsV1 = &metav1.FieldsV1{}
	entry.FieldsV1.SetRawBytes(raw)
	return err
}

// Paths gives the fields that any manager holds in a live object, by their names in the server's messages.
func Paths(live map[string]any) map[string]fieldpath.Path {
	paths := map[string]fieldpath.Path{}
	for _, entry := range Entries(live) {
		for path := range Fields(entry).All() {
			paths[strings.TrimPrefix(path.String(), ".")] = path.Copy()
		}
	}
	return paths
}

// HeldOnlyBy reports whether the manager holds a field of a live object, and no other does.
func HeldOnlyBy(live map[string]any, manager string, path ...string) bool {
	others, all := Others(live, manager), Others(live, "")
	for _, name := range path {
		others, all = others.Field(name), all.Field(name)
	}
	return all.Held && !others.Held
}

// Lookup finds a field in a document, which may be a manifest that leaves out the server's defaults.
func Lookup(document any, path fieldpath.Path) (field any, found bool) {
	for _, step := range path {
		if step.FieldName != nil {
			fields, _ := document.(map[string]any)
			document, found = fields[*step.FieldName]
			if !found {
				return nil, false
			}
			continue
		}
		items, _ := document.([]any)
		at := slices.IndexFunc(items, func(item any) bool { return selects(step, item) })
		if at < 0 {
			return nil, false
		}
		document = items[at]
	}
	return document, true
}

func selects(step fieldpath.PathElement, item any) bool {
	if step.Key == nil {
		return step.Value != nil && fmt.Sprint((*step.Value).Unstructured()) == fmt.Sprint(item)
	}
	fields, _ := item.(map[string]any)
	return !slices.ContainsFunc(*step.Key, func(key value.Field) bool {
		given := fields[key.Name]
		if given == nil && key.Name == "protocol" {
			given = "TCP"
		}
		// A part of the key that is left out has a default.
		return given != nil && fmt.Sprint(given) != fmt.Sprint(key.Value.Unstructured())
	})
}

// Place is what some managers hold at one place in an object. The zero Place holds nothing.
type Place struct {
	// Held is set if they hold the place, or anything in it.
	Held  bool
	below *fieldpath.Set
}

// Others returns the top of a live object, as held by all managers but the given one.
func Others(live map[string]any, manager string) Place {
	set := fieldpath.NewSet()
	for _, entry := range Entries(live) {
		if entry.Manager != manager && entry.Subresource != "status" {
			set = set.Union(Fields(entry))
		}
	}
	return Place{Held: !set.Empty(), below: set}
}

// Field goes into a field of a mapping.
func (p Place) Field(name string) Place {
	return p.enter(fieldpath.PathElement{FieldName: &name})
}

// Item goes into an item of a list.
func (p Place) Item(item any) Place {
	if p.below == nil {
		return Place{}
	}
	for _, step := range slices.AppendSeq(slices.Collect(p.below.Members.All()), p.below.Children.All()) {
		if selects(step, item) {
			return p.enter(step)
		}
	}
	return Place{}
}

func (p Place) enter(step fieldpath.PathElement) Place {
	if p.below == nil {
		return Place{}
	}
	below, entered := p.below.Children.Get(step)
	return Place{Held: entered || p.below.Members.Has(step), below: below}
}

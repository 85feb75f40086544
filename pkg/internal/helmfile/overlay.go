package helmfile

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/helmright/helmright/pkg/internal/spec"
)

// overlay lays one piece of a release file over another. As in helmfile, an empty text or list overrides nothing.
// Unlike there, a false or 0 does. It changes no map or slice in place.
type overlay struct {
	// appendLists joins lists. Otherwise the upper list replaces the lower.
	appendLists bool
}

// keyOrder lists the keys of a schema type in the order of its fields.
var keyOrder = memoize(func(t reflect.Type) []key {
	return slices.SortedFunc(maps.Values(keysOf(t)), func(a, b key) int { return slices.Compare(a.index, b.index) })
})

// mergeOver merges upper into lower.
func mergeOver[T any](o overlay, lower, upper *T) {
	o.layStruct(reflect.ValueOf(lower).Elem(), reflect.ValueOf(upper).Elem())
}

func (o overlay) layStruct(lower, upper reflect.Value) {
	var at spec.Position
	if thing, ok := upper.Addr().Interface().(interface{ position() spec.Position }); ok {
		at = thing.position()
	}
	for _, k := range keyOrder(lower.Type()) {
		if top := upper.FieldByIndex(k.index); !top.IsZero() {
			o.layField(lower.FieldByIndex(k.index), top)
		}
	}
	if thing, ok := lower.Addr().Interface().(interface{ place(spec.Position) }); ok && at.File != "" {
		thing.place(at)
	}
	if r, ok := upper.Addr().Interface().(*release); ok && r.Version != "" {
		into, _ := lower.Addr().Interface().(*release)
		into.versionNode = r.versionNode
	}
}

func (o overlay) layField(lower, upper reflect.Value) {
	kind := upper.Kind()
	switch {
	case kind == reflect.Struct:
		o.layStruct(lower, upper)
	case lower.IsZero():
		lower.Set(upper)
	case kind == reflect.Map:
		merged := reflect.MakeMap(lower.Type())
		for _, source := range []reflect.Value{lower, upper} {
			for key, value := range source.Seq2() {
				merged.SetMapIndex(key, value)
			}
		}
		lower.Set(merged)
	case kind == reflect.Slice && o.appendLists:
		lower.Set(reflect.AppendSlice(lower.Slice3(0, lower.Len(), lower.Len()), upper))
	case !isUnset(upper):
		lower.Set(upper)
	}
}

// isBlank tells whether a field is unset, false, zero or empty.
func isBlank(field reflect.Value) bool {
	switch field.Kind() {
	case reflect.Pointer, reflect.Interface:
		return field.IsNil() || field.Elem().IsZero()
	case reflect.Slice, reflect.Map:
		return field.Len() == 0
	}
	return field.IsZero()
}

// mergeBase merges a base, or the part that names it, into the bases before it.
// Here alone, an environment that both define gets the values of both.
func mergeBase(lower, upper *document) {
	o := overlay{appendLists: true}
	earlier := lower.Environments
	mergeOver(o, lower, upper)
	for name, later := range upper.Environments {
		if merged, ok := earlier[name]; ok {
			mergeOver(o, &merged, &later)
			if merged.firstWins() {
				merged.Values = slices.Concat(later.Values, earlier[name].Values)
			}
			lower.Environments[name] = merged
		}
	}
}

// mergePart merges a part of a file into the parts before it.
func mergePart(notes *notes, lower, upper *document) {
	err := errors.Join(checkKept("releases", lower.Releases, upper.Releases), checkKept("helmfiles", lower.Helmfiles, upper.Helmfiles),
		checkKept("hooks", lower.Hooks, upper.Hooks))
	if err != nil {
		notes.refuse("%w", err)
	}
	// A release that needs a dropped repository says so itself.
	if err := checkKept("repositories", lower.Repositories, upper.Repositories); err != nil {
		notes.warn("%v.", err)
	}
	mergeOver(overlay{}, lower, upper)
}

// checkKept finds an item that a later part's list drops. A base that two parts name brings the same items twice.
func checkKept[T any, P interface {
	*T
	position() spec.Position
}](name string, lower, upper []T) error {
	kept := map[spec.Position]bool{}
	for i := range upper {
		kept[P(&upper[i]).position()] = true
	}
	for i := range lower {
		if at := P(&lower[i]).position(); len(upper) > 0 && !kept[at] {
			return fmt.Errorf("%s: this `%s` list replaces the one at %s, as it is in a later part; join the two, or remove the earlier one",
				P(&upper[0]).position(), name, at)
		}
	}
	return nil
}

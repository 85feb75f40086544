package helmfile

import (
	"maps"
	"reflect"
	"slices"

	"github.com/helmright/helmright/pkg/internal/spec"
)

// overlay lays one piece of a release file over another as helmfile does: whatever is
// false, zero or empty in the upper one overrides nothing. It changes no map or slice in place.
type overlay struct {
	notes *notes
	// appendLists joins lists. Otherwise the upper list replaces the lower.
	appendLists bool
	// lower names what is overridden, for a warning.
	lower string
	// leaked, if set, makes a leaky key be overridden in place, and records that one was. See templateSet.
	leaked *bool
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
			o.layField(lower.FieldByIndex(k.index), top, k, at)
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

func (o overlay) layField(lower, upper reflect.Value, k key, at spec.Position) {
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
	case kind == reflect.Pointer && !isBlank(upper) && o.leaked != nil && k.field.Tag.Get("leak") != "no":
		*o.leaked = *o.leaked || !lower.Elem().Equal(upper.Elem())
		lower.Elem().Set(upper.Elem())
	case !isBlank(upper):
		lower.Set(upper)
	case kind == reflect.Pointer && !isBlank(lower):
		o.notes.warn("%s: `%s: %v` is ignored, and `%v` from %s stands. As in helmfile, false and 0 override nothing: take the key out of %[5]s.",
			at, k.name, upper.Elem(), lower.Elem(), o.lower)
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
func mergeBase(notes *notes, lower, upper *document) {
	o := overlay{notes: notes, appendLists: true, lower: "the base"}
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
	warnReplaced(notes, "releases", lower.Releases, upper.Releases)
	warnReplaced(notes, "helmfiles", lower.Helmfiles, upper.Helmfiles)
	warnReplaced(notes, "repositories", lower.Repositories, upper.Repositories)
	warnReplaced(notes, "hooks", lower.Hooks, upper.Hooks)
	mergeOver(overlay{notes: notes, lower: "the earlier part"}, lower, upper)
}

func warnReplaced[T any, P interface {
	*T
	position() spec.Position
}](notes *notes, name string, lower, upper []T) {
	if len(lower) == 0 || len(upper) == 0 {
		return
	}
	// A base that two parts name brings the same list twice.
	if dropped, kept := P(&lower[0]).position(), P(&upper[0]).position(); dropped != kept {
		notes.warn("%s: this `%s` list replaces the one at %s. As in helmfile, a later part drops an earlier part's list: "+
			"join the two to keep both.",
			kept, name, dropped)
	}
}

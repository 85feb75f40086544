package drift

import (
	"maps"
	"slices"

	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// Covers reports whether any of the rules is about the object.
func Covers(object manifest.Object, rules []spec.DriftRule) bool {
	return slices.ContainsFunc(rules, func(rule spec.DriftRule) bool { return applies(rule, object) })
}

// AsStored returns a rendered object with the fields that the rules name exactly as a stored one has them, or lacks them.
// The two are then equal unless they differ elsewhere. The result shares parts with the arguments.
func AsStored(rendered manifest.Object, stored map[string]any, rules []spec.DriftRule) manifest.Object {
	return overlay{adds: true, removes: true}.object(rendered, stored, rules)
}

// WithKeptValues returns a rendered object with the live value, or else the stored one, in the fields that the rules name.
// A field that has neither keeps its rendered value. stored and live may be nil. The result shares parts with the arguments.
func WithKeptValues(rendered manifest.Object, stored, live map[string]any, rules []spec.DriftRule) manifest.Object {
	rendered = overlay{adds: true}.object(rendered, stored, rules)
	if !isSecret(rendered) || live == nil {
		return overlay{}.object(rendered, live, rules)
	}
	rendered = overlay{}.object(rendered, withStringData(live, rendered.Body), rules)
	encodeBinary(rendered.Body)
	return withBody(rendered, rendered.Body)
}

// overlay copies the ignored fields of a source onto a target.
type overlay struct {
	// adds copies those that only the source has, and removes drops those that only the target has.
	adds, removes bool
}

func (o overlay) object(target manifest.Object, source map[string]any, rules []spec.DriftRule) manifest.Object {
	if source == nil {
		return target
	}
	root := place{shape: shapeOf(target), ignored: ignoredPaths(target, rules), unmanaged: serverFields}
	if Ignored(target, rules) {
		root.ignored = []path{{}}
	}
	return withBody(target, o.mapping(root, target.Body, source))
}

// value returns nil for none.
func (o overlay) value(at place, target, source any) any {
	targetFields, targetIsMap := target.(map[string]any)
	sourceFields, sourceIsMap := source.(map[string]any)
	targetItems, targetIsList := target.([]any)
	sourceItems, sourceIsList := source.([]any)
	switch {
	case len(at.ignored) == 0, source == nil && !o.removes, target == nil && !o.adds:
		return target
	case at.isIgnored() && (o.removes || !targetIsMap || !sourceIsMap):
		return source
	case targetIsMap || target == nil && sourceIsMap:
		result := o.mapping(at, targetFields, sourceFields)
		return unlessEmptied(result, len(result), len(targetFields), target, source)
	case targetIsList || target == nil && sourceIsList:
		result := o.list(at, targetItems, sourceItems)
		return unlessEmptied(result, len(result), len(targetItems), target, source)
	}
	return target
}

// unlessEmptied keeps a mapping or a list from being left, or added, only to hold ignored fields that are not there.
func unlessEmptied(result any, size, sizeBefore int, target, source any) any {
	if size == 0 && (target == nil || source == nil && sizeBefore > 0) {
		return nil
	}
	return result
}

func (o overlay) mapping(at place, target, source map[string]any) map[string]any {
	result := map[string]any{}
	maps.Copy(result, target)
	either := maps.Clone(result)
	maps.Copy(either, source)
	for key := range either {
		if within, listed := at.unmanaged[key]; listed && within == nil {
			continue
		}
		inner := at.field(key)
		if at.isIgnored() {
			inner.ignored = []path{{}}
		}
		if value := o.value(inner, target[key], source[key]); value != nil {
			result[key] = value
		} else if target[key] != nil {
			delete(result, key)
		}
	}
	return result
}

// list pairs items by their key, or else by their position.
func (o overlay) list(at place, target, source []any) []any {
	key := mergeKey(at.shape, slices.Concat(target, source))
	keys := matcher{key: key}
	free := map[string][]int{}
	for j, item := range source {
		free[keys.keyOf(item)] = append(free[keys.keyOf(item)], j)
	}
	result := []any{}
	paired := make([]bool, len(source))
	for i, item := range target {
		inner := at.item(i, item)
		partner := any(nil)
		if candidates := free[keys.keyOf(item)]; len(candidates) > 0 {
			partner, paired[candidates[0]], free[keys.keyOf(item)] = source[candidates[0]], true, candidates[1:]
		}
		if value := o.value(inner, item, partner); value != nil || item == nil {
			result = append(result, value)
		}
	}
	for j, item := range source {
		if o.adds && !paired[j] && at.item(j, item).isIgnored() {
			result = slices.Insert(result, min(j, len(result)), item)
		}
	}
	return result
}

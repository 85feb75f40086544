package apply

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/kubernetes/scheme"
)

// Merge is all that goes into the update of one object.
type Merge struct {
	// Good is the object as it was last written with success, or nil. Tried is it in each later attempt.
	Good   map[string]any
	Tried  []map[string]any
	Wanted map[string]any
	Live   map[string]any
	// TwoWay leaves a custom resource's fields alone unless Wanted changes them.
	TwoWay bool
	// Replace sends Wanted whole, instead of a patch.
	Replace bool

	kind schema.GroupVersionKind
	// wholeLists replaces lists where a strategic patch would merge their items.
	wholeLists bool
}

// patch returns nil if there is nothing to change.
func (m Merge) patch() (types.PatchType, []byte, error) {
	typed, err := scheme.Scheme.New(m.kind)
	builtIn := err == nil
	base := m.base(typed)
	live := m.Live
	if !builtIn && m.TwoWay && m.Good != nil {
		live = base
	}
	var documents [3][]byte
	for i, body := range []map[string]any{base, m.Wanted, live} {
		if documents[i], err = json.Marshal(body); err != nil {
			return "", nil, err
		}
	}
	kind := types.StrategicMergePatchType
	var patch []byte
	strategic := builtIn && !m.wholeLists && !repeatsAPort(m.Wanted) && !repeatsAPort(m.Live)
	if strategic {
		patch, err = strategicPatch(documents, typed)
	}
	// A failed revision may hold what the schema cannot describe, and must not block its own repair.
	if !strategic || err != nil {
		kind = types.MergePatchType
		patch, err = jsonmergepatch.CreateThreeWayJSONMergePatch(documents[0], documents[1], documents[2])
	}
	if string(patch) == "{}" {
		patch = nil
	}
	return kind, patch, err
}

// base holds every field that a revision has put on the live object, so that those
// which are no longer wanted are removed.
func (m Merge) base(typed runtime.Object) map[string]any {
	base := map[string]any{}
	maps.Copy(base, m.Good)
	for _, tried := range m.Tried {
		arrived, _ := landed(tried, m.Live)
		if fields, ok := arrived.(map[string]any); ok {
			base = widen(base, fields, typed)
		}
	}
	// The chart may have moved to another version of the API.
	base["apiVersion"], base["kind"] = m.Wanted["apiVersion"], m.Wanted["kind"]
	return base
}

// landed keeps what a failed revision really wrote. Removing a field that the server refused
// or never saw would remove the server's own value, which may be immutable.
func landed(tried, live any) (any, bool) {
	switch tried := tried.(type) {
	case map[string]any:
		liveFields, ok := live.(map[string]any)
		kept := map[string]any{}
		for name, value := range tried {
			if arrived, ok := landed(value, liveFields[name]); ok {
				kept[name] = arrived
			}
		}
		return kept, ok && (len(kept) > 0 || len(tried) == 0 && len(liveFields) == 0)
	case []any:
		liveItems, _ := live.([]any)
		// Items stay whole, since their keys are needed to remove them.
		kept := slices.DeleteFunc(slices.Clone(tried), func(item any) bool {
			return !slices.ContainsFunc(liveItems, func(liveItem any) bool {
				_, ok := landed(item, liveItem)
				return ok
			})
		})
		return kept, len(kept) > 0
	case nil:
		return nil, false
	}
	return tried, live != nil && sameScalar(fmt.Sprint(tried), fmt.Sprint(live))
}

func sameScalar(a, b string) bool {
	if a == b {
		return true
	}
	// Parsing a long exponent takes very long, and no real quantity has one.
	if !plainQuantity.MatchString(a) || !plainQuantity.MatchString(b) {
		return false
	}
	first, firstErr := resource.ParseQuantity(a)
	second, secondErr := resource.ParseQuantity(b)
	return firstErr == nil && secondErr == nil && first.Equal(second)
}

var plainQuantity = regexp.MustCompile(`^[+-]?[0-9.]{1,30}([eE][+-]?[0-9]{1,2}|[a-zA-Z]{0,2})$`)

// widen returns the fields of both. Lists of a built-in kind are joined by their keys.
func widen(base, more map[string]any, typed runtime.Object) map[string]any {
	if typed != nil {
		var joined map[string]any
		err := catchPanic(func() (err error) {
			joined, err = strategicpatch.StrategicMergeMapPatch(runtime.DeepCopyJSON(base), runtime.DeepCopyJSON(more), typed)
			return err
		})
		if err == nil {
			return joined
		}
	}
	joined := maps.Clone(base)
	for name, value := range more {
		inner, isMap := joined[name].(map[string]any)
		if moreInner, ok := value.(map[string]any); ok && isMap {
			joined[name] = widen(inner, moreInner, nil)
		} else if !isMap {
			joined[name] = value
		}
	}
	return joined
}

func strategicPatch(documents [3][]byte, typed runtime.Object) (patch []byte, err error) {
	metadata, err := strategicpatch.NewPatchMetaFromStruct(typed)
	if err != nil {
		return nil, err
	}
	err = catchPanic(func() (err error) {
		patch, err = strategicpatch.CreateThreeWayMergePatch(documents[0], documents[1], documents[2], metadata, true)
		return err
	})
	return patch, err
}

// repeatsAPort finds one port number with two protocols. A strategic patch tells ports by number alone, and would lose one.
func repeatsAPort(value any) bool {
	switch value := value.(type) {
	case []any:
		return slices.ContainsFunc(value, repeatsAPort)
	case map[string]any:
		ports, _ := value["ports"].([]any)
		numbers := map[string]bool{}
		for _, port := range ports {
			fields, _ := port.(map[string]any)
			numbers[fmt.Sprint(fields["port"], fields["containerPort"])] = true
		}
		return len(numbers) < len(ports) || slices.ContainsFunc(slices.Collect(maps.Values(value)), repeatsAPort)
	}
	return false
}

// catchPanic is for strategicpatch, which panics on a merge key that is itself a map or a list.
func catchPanic(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	return work()
}

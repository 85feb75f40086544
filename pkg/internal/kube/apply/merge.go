package apply

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	kubejson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
)

// Merge is all that goes into the update of one object.
type Merge struct {
	// Good is the object as it was last written with success, or nil. Tried is it in each later attempt.
	Good   map[string]any
	Tried  []map[string]any
	Wanted map[string]any
	Live   map[string]any
	// Complete is set if Wanted has every field that the caller manages. Only then can it be applied server-side.
	Complete bool
	// TwoWay leaves a custom resource's fields alone unless Wanted changes them.
	TwoWay bool
	// Drifted and Repaired are the two sides of the drift that was shown. A server-side apply forces the fields in which they differ.
	Drifted, Repaired map[string]any
	// Ignoring is Wanted with the ignored fields as Live has them, or nil. A server-side apply meets no conflict over those.
	Ignoring map[string]any
	// Replace sends Wanted whole, instead of a patch.
	Replace bool

	// goType is nil for a custom resource.
	goType reflect.Type
	// clearsRuledOut removes the live fields that are invalid beside those of Wanted.
	clearsRuledOut bool
	// wholeLists replaces lists where a strategic patch would merge their items.
	wholeLists bool
}

// patch returns the client-side patch, which is "{}" if there is nothing to change.
func (m Merge) patch() (types.PatchType, []byte, error) {
	m = m.withSecretData()
	m.Wanted = m.keepingFilledIn(false)
	base := map[string]any{}
	maps.Copy(base, m.Good)
	// The chart may have moved to another version of the API.
	base["apiVersion"], base["kind"] = m.Wanted["apiVersion"], m.Wanted["kind"]
	if m.goType == nil && m.TwoWay && m.Good != nil {
		patch, err := difference(base, m.Wanted)
		return types.MergePatchType, patch, err
	}
	var root layout
	if m.goType != nil {
		root.types = strategicpatch.PatchMetaFromStruct{T: m.goType}
	}
	cleaned := m.withoutLeftovers(root)
	if m.clearsRuledOut {
		cleaned = asMap(root.withoutRuledOut("", cleaned, m.Wanted))
	}
	if m.goType != nil && !m.wholeLists {
		// A revision may hold what the schema cannot describe, and must not block its own repair.
		if kind, patch, err := m.strategicPatch(root, base, cleaned); err == nil {
			return kind, patch, nil
		}
	}
	patch, err := m.mergePatch(base, cleaned)
	return types.MergePatchType, patch, err
}

// strategicPatch is Helm's patch for a built-in kind if a strategic patch can express the change.
// Otherwise the same merge is carried out here, and its result is sent.
func (m Merge) strategicPatch(root layout, base, cleaned map[string]any) (_ types.PatchType, _ []byte, err error) {
	defer func() {
		// The library panics on a merge key that is itself a map or a list.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	base, wanted := asMap(root.within(base, cleaned)), m.Wanted
	local := !reflect.DeepEqual(cleaned, m.Live) || root.repeatsAKey(wanted) || root.repeatsAKey(cleaned)
	keys := map[string]any{}
	if local {
		for _, body := range []*map[string]any{&base, &wanted, &cleaned} {
			*body = runtime.DeepCopyJSON(*body)
			root.makeKeysUnique(*body, keys)
		}
	}
	documents, err := encode(base, wanted, cleaned)
	if err != nil {
		return "", nil, err
	}
	patch, err := strategicpatch.CreateThreeWayMergePatch(documents[0], documents[1], documents[2], root.types, true)
	if err != nil || !local {
		return types.StrategicMergePatchType, patch, err
	}
	merged, err := strategicpatch.StrategicMergePatchUsingLookupPatchMeta(documents[2], patch, root.types)
	if err != nil {
		return "", nil, err
	}
	var result map[string]any
	if err := kubejson.Unmarshal(merged, &result); err != nil {
		return "", nil, err
	}
	root.restoreKeys(result, keys)
	patch, err = difference(m.Live, result)
	if err != nil || string(patch) == "{}" {
		return types.MergePatchType, patch, err
	}
	// This patch has whole lists, so it must fail if somebody has added to one meanwhile.
	patch, err = unlessChanged(m.Live, patch)
	return types.MergePatchType, patch, err
}

// mergePatch is a three-way JSON merge patch, which replaces lists whole.
func (m Merge) mergePatch(base, cleaned map[string]any) ([]byte, error) {
	documents, err := encode(base, m.Wanted, cleaned, m.Live)
	if err != nil {
		return nil, err
	}
	patch, err := jsonmergepatch.CreateThreeWayJSONMergePatch(documents[0], documents[1], documents[2])
	if err != nil || len(m.Tried) == 0 && !m.clearsRuledOut {
		return patch, err
	}
	merged, err := jsonpatch.MergePatch(documents[2], patch)
	if err != nil {
		return nil, err
	}
	return jsonpatch.CreateMergePatch(documents[3], merged)
}

// difference is the JSON merge patch that leads from one object to another.
func difference(from, to map[string]any) ([]byte, error) {
	documents, err := encode(from, to)
	if err != nil {
		return nil, err
	}
	return jsonpatch.CreateMergePatch(documents[0], documents[1])
}

// unlessChanged makes a JSON merge patch end in a conflict if the live object has changed since it was read.
func unlessChanged(live map[string]any, patch []byte) ([]byte, error) {
	version := (&unstructured.Unstructured{Object: live}).GetResourceVersion()
	if version == "" {
		return patch, nil
	}
	return jsonpatch.MergeMergePatches(patch, fmt.Appendf(nil, `{"metadata":{"resourceVersion":%q}}`, version))
}

func encode(bodies ...map[string]any) (documents [][]byte, err error) {
	documents = make([][]byte, len(bodies))
	for i, body := range bodies {
		if documents[i], err = json.Marshal(body); err != nil {
			return nil, err
		}
	}
	return documents, nil
}

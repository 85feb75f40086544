package gate

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/helmright/helmright/pkg/internal/kube/manifest"
)

func isStatefulSet(object manifest.Object) bool {
	key := object.Key()
	return key.Group == "apps" && key.Kind == "StatefulSet"
}

// retention reads whenDeleted or whenScaled, which operators' look-alikes of a StatefulSet have too.
func retention(object manifest.Object, when string) string {
	policy, _, _ := unstructured.NestedString(object.Body, "spec", "persistentVolumeClaimRetentionPolicy", when)
	return policy
}

// isClaimOf reports whether the StatefulSet's controller would take a PersistentVolumeClaim of this name for its own.
func isClaimOf(set manifest.Object, name string) bool {
	found, _, _ := unstructured.NestedFieldNoCopy(set.Body, "spec", "volumeClaimTemplates")
	templates, _ := found.([]any)
	return slices.ContainsFunc(templates, func(template any) bool {
		fields, _ := template.(map[string]any)
		prefix, _, _ := unstructured.NestedString(fields, "metadata", "name")
		return HasOrdinal(name, prefix+"-"+set.Name)
	})
}

// HasOrdinal reports whether a name is the prefix and a number, as those of a StatefulSet's pods and claims are.
func HasOrdinal(name, prefix string) bool {
	ordinal, matches := strings.CutPrefix(name, prefix+"-")
	_, err := strconv.ParseUint(ordinal, 10, 32)
	return matches && err == nil
}

// ScalesClaimsAway reports whether writing wanted would have a StatefulSet delete PersistentVolumeClaims as it drops pods.
// before is what the release last wrote, or nil, and live what is there now.
func ScalesClaimsAway(before *manifest.Object, wanted manifest.Object, live map[string]any) bool {
	if !isStatefulSet(wanted) {
		return false
	}
	// A field that the chart leaves out keeps its live value, unless the chart had it before.
	after := func(fallback any, path ...string) any {
		if value, _, _ := unstructured.NestedFieldNoCopy(wanted.Body, path...); value != nil {
			return value
		}
		if before != nil {
			if value, _, _ := unstructured.NestedFieldNoCopy(before.Body, path...); value != nil {
				return fallback
			}
		}
		value, _, _ := unstructured.NestedFieldNoCopy(live, path...)
		return cmp.Or(value, fallback)
	}
	if after("Retain", "spec", "persistentVolumeClaimRetentionPolicy", "whenScaled") != "Delete" {
		return false
	}
	oldCount, found, _ := unstructured.NestedInt64(live, "spec", "replicas")
	if !found {
		oldCount = 1
	}
	oldStart, _, _ := unstructured.NestedInt64(live, "spec", "ordinals", "start")
	count, _ := after(int64(1), "spec", "replicas").(int64)
	start, _ := after(int64(0), "spec", "ordinals", "start").(int64)
	return oldCount > 0 && (start > oldStart || start+count < oldStart+oldCount)
}

// MayScaleClaimsAway reports whether a change is worth asking ScalesClaimsAway about, which needs the live object.
func MayScaleClaimsAway(before, wanted manifest.Object) bool {
	if !isStatefulSet(wanted) {
		return false
	}
	return retention(wanted, "whenScaled") == "Delete" || ScalesClaimsAway(&before, wanted, withDeletePolicy(before))
}

// withDeletePolicy is the object as it would be if somebody had set whenScaled: Delete on it.
func withDeletePolicy(set manifest.Object) map[string]any {
	body := runtime.DeepCopyJSON(set.Body)
	// It fails only for a spec that is no mapping, and that scales nothing.
	_ = unstructured.SetNestedField(body, "Delete", "spec", "persistentVolumeClaimRetentionPolicy", "whenScaled")
	return body
}

package drift

import (
	"reflect"
	"slices"
	"strings"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/helmright/helmright/pkg/internal/kube/managed"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// IsPerson reports whether a field manager is a program that people edit objects with. A browser's name is Mozilla.
func IsPerson(manager string) bool {
	return strings.HasPrefix(manager, "kubectl") || slices.Contains([]string{"k9s", "Mozilla"}, manager)
}

// Addition is a field that a person has added to an object.
// If it has a Wanted value, it is a list that can only be written whole, and the person has added items.
type Addition struct {
	Edit
	// IsDrift is set if it is in a workload's spec, where a repair removes it.
	IsDrift bool
}

// Additions lists what people have added to the live object, beyond what the release sets.
func Additions(stored manifest.Object, live map[string]any, rules []spec.DriftRule) []Addition {
	if Ignored(stored, rules) || !hasManager(live, IsPerson) {
		return nil
	}
	root := heldRoot(stored, live, rules)
	root.ignored = append(root.ignored, path{{text: "spec"}, {text: "replicas"}})
	if isSecret(stored) {
		live = withStringData(live, stored.Body)
	}
	var additions []Addition
	for _, edit := range addedFields(root, stored.Body, live) {
		additions = append(additions, Addition{Edit: edit, IsDrift: isWorkload(stored) && isRemovable(edit.Path)})
	}
	return additions
}

// hasManager looks only at the names of the field managers, which for nearly every object saves decoding their fields.
func hasManager(live map[string]any, matches func(manager string) bool) bool {
	return slices.ContainsFunc(asList(fieldOf(live["metadata"], "managedFields")), func(entry any) bool {
		manager, _ := fieldOf(entry, "manager").(string)
		return fieldOf(entry, "subresource") != "status" && matches(manager)
	})
}

// AddedDrift picks the additions that are drift.
func AddedDrift(additions []Addition) []Edit {
	var edits []Edit
	for _, addition := range additions {
		if addition.IsDrift {
			edits = append(edits, addition.Edit)
		}
	}
	return edits
}

func isWorkload(object manifest.Object) bool {
	return object.HasRollingPods() || object.Key().Group == "batch" && object.Kind == "CronJob"
}

// fixedFields are those of a workload's spec that cannot be changed in place.
var fixedFields = []string{"selector", "serviceName", "podManagementPolicy", "volumeClaimTemplates"}

func isRemovable(path fieldpath.Path) bool {
	return len(path) > 1 && *path[0].FieldName == "spec" && !slices.Contains(fixedFields, *path[1].FieldName)
}

func added(at heldPlace, stored, live any) []Edit {
	person := slices.IndexFunc(at.holders, func(holder managed.Holder) bool { return IsPerson(holder.Manager) })
	if person < 0 || at.isIgnored() || stored == nil && isDefault(at.key, live) {
		return nil
	}
	shared := slices.ContainsFunc(at.holders, func(holder managed.Holder) bool { return !IsPerson(holder.Manager) })
	theirs := stored == nil && !shared
	// The entries of labels or data are named one by one, and a probe or a volume as a whole.
	hasEntries := at.shape.kind() == reflect.Map || at.key == "metadata"
	switch {
	case asMapping(live) != nil && (hasEntries || !theirs):
		return addedFields(at, asMapping(stored), asMapping(live))
	case asList(live) != nil && at.holders.Split():
		return addedItems(at, asList(stored), asList(live))
	case theirs, hasMoreItems(stored, live):
		return []Edit{at.editBy(at.holders[person], live, stored)}
	}
	return nil
}

// aliases holds the fields that the server copies from each other.
var aliases = map[string]string{"serviceAccount": "serviceAccountName", "serviceAccountName": "serviceAccount"}

func addedFields(at heldPlace, stored, live map[string]any) []Edit {
	var edits []Edit
	for _, key := range at.managedKeys(live) {
		if stored[aliases[key]] == nil {
			edits = append(edits, added(at.intoField(key), stored[key], live[key])...)
		}
	}
	return edits
}

func addedItems(at heldPlace, stored, live []any) []Edit {
	key := mergeKey(at.shape, live)
	if key == "" {
		return nil
	}
	storedItems := byIdentity(key, stored)
	var edits []Edit
	for i, item := range live {
		inner := at.intoItem(key, i, item)
		own := storedItems[identityOf(key, item)]
		// An item that a controller has added stays the controller's, whatever a person has done in it.
		if own != nil || !slices.ContainsFunc(inner.holders, func(holder managed.Holder) bool { return !IsPerson(holder.Manager) }) {
			edits = append(edits, added(inner, own, item)...)
		}
	}
	return edits
}

// Removing returns the two sides of a three-way merge that also removes the additions, and nothing beside them.
func Removing(additions []Edit, stored, wanted map[string]any) (withAdditions, withParents map[string]any) {
	withAdditions, withParents = stored, wanted
	for _, addition := range additions {
		withAdditions = asMapping(withValue(withAdditions, addition.Path, addition.Live))
		// A merge would remove a mapping or a list whole, with what others have in it, if only the first side had it.
		for length := 1; length < len(addition.Path); length++ {
			parent := addition.Path[:length]
			if isSet(withParents, parent) {
				continue
			}
			if isSet(stored, parent) {
				break // the release itself removes it
			}
			withParents = asMapping(withValue(withParents, parent, emptyParentOf(addition.Path[length])))
		}
	}
	return withAdditions, withParents
}

func isSet(body map[string]any, path fieldpath.Path) bool {
	value, _ := managed.Lookup(body, path)
	return value != nil
}

func emptyParentOf(step fieldpath.PathElement) any {
	if step.FieldName != nil {
		return map[string]any{}
	}
	return []any{}
}

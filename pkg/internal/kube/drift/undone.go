package drift

import (
	"reflect"
	"slices"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/helmright/helmright/pkg/internal/kube/managed"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// Write is the update of one object. A Secret must have all its keys under data.
type Write struct {
	// Stored is what was last written, under the name Manager. Wanted is what is written now.
	Stored, Wanted manifest.Object
	Manager        string
	Rules          []spec.DriftRule
	// Partial is set if Stored may not have reached the cluster whole, so that a missing field proves nothing.
	Partial bool

	// TwoWay leaves a field alone unless Wanted changes it.
	TwoWay bool
	// ServerSide is set for an apply, and YieldsToOthers if a conflict then fails it.
	ServerSide, YieldsToOthers bool
	// Replaces sends Wanted whole.
	Replaces bool
	// Repairs removes what people have added to a workload.
	Repairs bool
}

// MayHaveEdits is a quick look. It is false for an object that is as it was stored, and that only manager has written.
func MayHaveEdits(stored manifest.Object, live map[string]any, manager string) bool {
	if hasManager(live, func(other string) bool { return other != manager }) {
		return true
	}
	_, drifted := walker{purpose: showDrift, untouched: isUntouched(live)}.object(stored, live, nil)
	return drifted
}

// Undone lists the edits to a live object that a write would undo.
//
// A value that the writer's own field manager holds is no edit, however it differs: a webhook has changed it, and will again.
func Undone(write Write, live map[string]any) []Edit {
	if Ignored(write.Wanted, write.Rules) {
		return nil
	}
	u := undoing{Write: write, walker: walker{purpose: showDrift, untouched: isUntouched(live)}}
	root := heldRoot(write.Wanted, live, write.Rules)
	u.unrecorded = len(root.holders) == 0
	u.visit(root, write.Stored.Body, write.Wanted.Body, live)
	for _, addition := range Additions(write.Stored, live, write.Rules) {
		if addition.Wanted == nil && u.removes(addition) {
			u.edits = append(u.edits, addition.Edit)
		}
	}
	return u.edits
}

// undoing goes through the fields that a write sets or removes.
type undoing struct {
	Write
	walker
	// unrecorded is set for an object that has no managedFields.
	unrecorded bool
	edits      []Edit
}

func (u *undoing) visit(at heldPlace, stored, wanted, live any) {
	switch {
	case at.isIgnored(), stored == nil && wanted == nil, u.TwoWay && reflect.DeepEqual(stored, wanted):
	case u.ServerSide && wanted == nil: // an apply removes nothing that another manager holds
	case asMapping(live) != nil && (asMapping(wanted) != nil || wanted == nil):
		for _, key := range at.managedKeys(asMapping(stored), asMapping(wanted)) {
			u.visit(at.intoField(key), fieldOf(stored, key), fieldOf(wanted, key), fieldOf(live, key))
		}
	case asList(live) != nil && (at.shape.merged || u.ServerSide && at.holders.Split()):
		u.visitItems(at, asList(stored), asList(wanted), asList(live))
	default:
		u.visitValue(at, stored, wanted, live)
	}
}

func (u *undoing) visitItems(at heldPlace, stored, wanted, live []any) {
	either := slices.Concat(wanted, stored)
	key := mergeKey(at.shape, either)
	if key == "" {
		return // a set of plain values, such as finalizers
	}
	storedItems, wantedItems, liveItems := byIdentity(key, stored), byIdentity(key, wanted), byIdentity(key, live)
	visited := map[string]bool{}
	for i, item := range either {
		identity := identityOf(key, item)
		if item != nil && !visited[identity] {
			visited[identity] = true
			u.visit(at.intoItem(key, i, item), storedItems[identity], wantedItems[identity], liveItems[identity])
		}
	}
}

// visitValue judges a value that is written whole.
func (u *undoing) visitValue(at heldPlace, stored, wanted, live any) {
	if u.isAsIn(at, stored, live) || u.isAsIn(at, wanted, live) {
		return
	}
	other := slices.IndexFunc(at.holders, func(holder managed.Holder) bool { return holder.Manager != u.Manager })
	switch {
	case live == nil:
		if stored != nil && wanted != nil && u.wasRemoved(at) {
			u.edits = append(u.edits, Edit{Path: at.path, Wanted: wanted})
		}
	case stored == nil && (u.unrecorded || isDefault(at.key, live)):
	case u.unrecorded:
		u.edits = append(u.edits, Edit{Path: at.path, Live: live, Wanted: wanted})
	case other >= 0 && !u.YieldsToOthers:
		u.edits = append(u.edits, at.editBy(at.holders[other], live, wanted))
	}
}

func (u *undoing) isAsIn(at heldPlace, declared, live any) bool {
	if declared == nil {
		return false
	}
	_, drifted := u.value(at.place, declared, live)
	return !drifted && !hasMoreItems(declared, live)
}

// wasRemoved tells a field that somebody has removed from one that the server or a webhook has dropped, which stays its writer's.
// The schema of a custom resource drops a field without that trace.
func (u *undoing) wasRemoved(at heldPlace) bool {
	stillOurs := slices.ContainsFunc(at.holders, func(holder managed.Holder) bool { return holder.Manager == u.Manager && !holder.Inherited })
	return !stillOurs && !u.Partial && u.Wanted.BuiltInType() != nil
}

// removes reports whether the write takes away something that a person has added and the release does not set.
func (u *undoing) removes(addition Addition) bool {
	if wanted, _ := managed.Lookup(u.Wanted.Body, addition.Path); wanted != nil {
		return false
	}
	return u.Replaces || u.Repairs && addition.IsDrift || !u.ServerSide && !u.TwoWay && u.patchesToNull(addition.Path)
}

// patchesToNull reports whether Wanted has an explicit null on the way to a field. A patch removes all that is there.
func (u *undoing) patchesToNull(path fieldpath.Path) bool {
	for length := range len(path) {
		if wanted, found := managed.Lookup(u.Wanted.Body, path[:length+1]); found && wanted == nil {
			return true
		}
	}
	return false
}

// Package diff finds the objects that differ between two manifests, and prints how.
// It returns text, and never reaches a cluster.
package diff

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/redact"
	"github.com/helmright/helmright/pkg/report"
)

// Change is an object that differs. Before is nil if it is added, and After if it is removed.
type Change struct {
	report.Change
	Before, After *manifest.Object
}

// object is the newest version of what changed.
func (c Change) object() *manifest.Object { return cmp.Or(c.After, c.Before) }

// Compare returns the objects whose content differs, ordered by namespace, name and kind.
// Comments, layout and the order of keys and of objects do not count. Secrets are compared as they are.
func Compare(before, after []manifest.Object) []Change {
	// Several objects may share a key, as hooks for different events do.
	unmatched := map[manifest.Key][]*manifest.Object{}
	for i := range before {
		key := before[i].Key()
		unmatched[key] = append(unmatched[key], &before[i])
	}
	var differing []*manifest.Object
	for i := range after {
		key := after[i].Key()
		same := slices.IndexFunc(unmatched[key], func(old *manifest.Object) bool { return reflect.DeepEqual(old.Body, after[i].Body) })
		if same < 0 {
			differing = append(differing, &after[i])
		} else {
			unmatched[key] = slices.Delete(unmatched[key], same, same+1)
		}
	}
	var changes []Change
	for _, object := range differing {
		key := object.Key()
		if olds := unmatched[key]; len(olds) > 0 {
			changes, unmatched[key] = append(changes, newChange(report.Modify, olds[0], object)), olds[1:]
		} else {
			changes = append(changes, newChange(report.Add, nil, object))
		}
	}
	for _, old := range slices.Concat(slices.Collect(maps.Values(unmatched))...) {
		changes = append(changes, newChange(report.Remove, old, nil))
	}
	slices.SortStableFunc(changes, func(a, b Change) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind),
			cmp.Compare(a.object().Key().Group, b.object().Key().Group))
	})
	return changes
}

func newChange(how report.ChangeType, before, after *manifest.Object) Change {
	object := cmp.Or(after, before)
	return Change{
		Change: report.Change{Kind: object.Kind, Namespace: object.Namespace, Name: object.Name, Change: how},
		Before: before, After: after,
	}
}

// LearnFormerSecrets has masker hide what stood where the changed objects now have a secret.
func LearnFormerSecrets(masker *redact.Masker, changes []Change) {
	for _, change := range changes {
		masker.AddFormer(bodyOf(change.Before), bodyOf(change.After))
	}
}

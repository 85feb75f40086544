package apply

import (
	"context"
	"encoding/json"
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/managed"
)

// migrateManagedFields puts all of our field manager's fields under one operation, and returns the live object. To the server,
// one name with two operations is two managers: they conflict, and an apply does not remove what the other one holds.
func (c *Client) migrateManagedFields(
	ctx context.Context, object kube.Object, m Merge, to metav1.ManagedFieldsOperationType,
) (map[string]any, error) {
	if c.DryRun {
		return m.Live, nil // the next request would not see it
	}
	return c.patch(ctx, object, m, func(m Merge) (types.PatchType, []byte, error) {
		entries, err := m.managersFor(to)
		if err != nil || reflect.DeepEqual(entries, managed.Entries(m.Live)) {
			return "", nil, err
		}
		patch, err := json.Marshal(map[string]any{"metadata": map[string]any{"managedFields": entries}})
		if err == nil {
			patch, err = unlessChanged(m.Live, patch)
		}
		return types.MergePatchType, patch, err
	})
}

func isOurs(entry metav1.ManagedFieldsEntry) bool {
	return entry.Manager == kube.FieldManager && entry.Subresource == ""
}

// managersFor returns the live object's managedFields with ours in one entry.
func (m Merge) managersFor(to metav1.ManagedFieldsOperationType) ([]metav1.ManagedFieldsEntry, error) {
	entries := managed.Entries(m.Live)
	for i, entry := range entries {
		if isOurs(entry) && to == metav1.ManagedFieldsOperationApply && (entry.Operation != to || isSecret(m.Wanted)) {
			if err := managed.Filter(&entries[i], func(path fieldpath.Path) bool { return m.applyMayRemove(entry, path) }); err != nil {
				return nil, err
			}
		}
	}
	if !slices.ContainsFunc(entries, func(entry metav1.ManagedFieldsEntry) bool { return isOurs(entry) && entry.Operation != to }) {
		return entries, nil
	}
	// Client-side writes have an entry for each version of the API. The fields are best understood in the one that was written last.
	ours := slices.DeleteFunc(slices.Clone(entries), func(entry metav1.ManagedFieldsEntry) bool { return !isOurs(entry) })
	if last := slices.IndexFunc(ours,
		func(entry metav1.ManagedFieldsEntry) bool { return entry.APIVersion == m.Good["apiVersion"] }); last > 0 {
		ours[0], ours[last] = ours[last], ours[0]
	}
	united, err := managed.Union(ours)
	united.Operation = to
	return append(slices.DeleteFunc(entries, isOurs), united), err
}

// applyMayRemove reports whether an apply should hold one of our fields, and so remove it once it is not wanted.
func (m Merge) applyMayRemove(entry metav1.ManagedFieldsEntry, path fieldpath.Path) bool {
	has := func(body map[string]any) bool {
		_, found := managed.Lookup(body, path)
		return found
	}
	if isSecret(m.Wanted) && path[0].FieldName != nil && *path[0].FieldName == "data" {
		// An apply that drops the last key it holds removes the whole of data, with the keys that stringData wrote.
		return has(m.Wanted)
	}
	// A client-side write also holds the server's defaults, and whatever was written beside the manifests.
	return entry.Operation == metav1.ManagedFieldsOperationApply || has(m.Wanted) || has(m.Good) || slices.ContainsFunc(m.Tried, has)
}

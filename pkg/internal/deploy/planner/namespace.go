package planner

import (
	"context"
	"fmt"
	"maps"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// liveNamespace is the answer to one read. Both fields are nil for a namespace that does not exist.
type liveNamespace struct {
	object *unstructured.Unstructured
	err    error
}

// readNamespaces reads each namespace that a release is wanted in, once.
func readNamespaces(ctx context.Context, drafts []draft, mode plan.Mode) map[plan.Ref]liveNamespace {
	var readers []draft
	namespaces := map[plan.Ref]liveNamespace{}
	for _, d := range drafts {
		if _, known := namespaces[d.Ref().Place()]; !known && d.err == nil && !mode.Removes(d.Step) {
			namespaces[d.Ref().Place()] = liveNamespace{}
			readers = append(readers, d)
		}
	}
	answers := make([]liveNamespace, len(readers))
	kube.Parallel(len(readers), func(i int) {
		answers[i].object, answers[i].err = readers[i].cluster.Objects.Get(ctx, kube.NamespaceObject(readers[i].ID.Namespace))
	})
	for i, d := range readers {
		namespaces[d.Ref().Place()] = answers[i]
	}
	return namespaces
}

func hasEntries(metadata spec.Metadata) bool {
	return len(metadata.Labels)+len(metadata.Annotations) > 0
}

// withNamespace returns the draft with what its namespace shows. A tenant may not read its own, which matters only for namespaceMetadata.
func (p *Planner) withNamespace(d draft, live liveNamespace) draft {
	if d.failed() {
		return d
	}
	if live.object != nil && live.object.GetDeletionTimestamp() != nil {
		d.Facts.NamespaceTerminating = true
		d.judge(p.Settings)
	}
	wanted := d.Options.NamespaceMetadata
	switch {
	case !hasEntries(wanted) || !p.Settings.Mode.FollowsFiles() || !d.Installed || d.Decision.Suspended:
	case live.err != nil:
		d.fail(fmt.Errorf("namespaceMetadata: %w", live.err))
	default:
		d.NamespaceChanges = d.changes(change.Namespace, liveMetadata(live.object, wanted), namespaceWith(d.ID.Namespace, wanted))
	}
	return d
}

// liveMetadata has only the wanted keys, so that those of others are neither shown nor counted.
func liveMetadata(live *unstructured.Unstructured, wanted spec.Metadata) []manifest.Object {
	if live == nil {
		return nil
	}
	return namespaceWith(live.GetName(), spec.Metadata{
		Labels: sharedKeys(live.GetLabels(), wanted.Labels), Annotations: sharedKeys(live.GetAnnotations(), wanted.Annotations),
	})
}

func sharedKeys(live, wanted map[string]string) map[string]string {
	maps.DeleteFunc(live, func(key, _ string) bool {
		_, isWanted := wanted[key]
		return !isWanted
	})
	return live
}

func namespaceWith(name string, metadata spec.Metadata) []manifest.Object {
	namespace := unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "Namespace"}}
	namespace.SetName(name)
	if len(metadata.Labels) > 0 {
		namespace.SetLabels(metadata.Labels)
	}
	if len(metadata.Annotations) > 0 {
		namespace.SetAnnotations(metadata.Annotations)
	}
	return []manifest.Object{manifest.FromBody(namespace.Object)}
}

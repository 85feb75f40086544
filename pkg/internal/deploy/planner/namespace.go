package planner

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// wantedNamespaces names, for each cluster, the namespaces that a release is wanted in.
func wantedNamespaces(drafts []draft, mode plan.Mode) map[*Cluster][]string {
	names := map[*Cluster][]string{}
	for _, d := range drafts {
		if d.err == nil && !mode.Removes(d.Step) {
			names[d.cluster] = append(names[d.cluster], d.ID.Namespace)
		}
	}
	for cluster, repeated := range names {
		slices.Sort(repeated)
		names[cluster] = slices.Compact(repeated)
	}
	return names
}

// place is a namespace as one context reaches it.
type place struct {
	cluster   *Cluster
	namespace string
}

func readNamespaces(ctx context.Context, names map[*Cluster][]string) map[place]kube.Reading {
	clusters := slices.Collect(maps.Keys(names))
	readings := make([][]kube.Reading, len(clusters))
	kube.Parallel(len(clusters), func(i int) { readings[i] = clusters[i].Objects.ReadNamespaces(ctx, names[clusters[i]]) })
	namespaces := map[place]kube.Reading{}
	for i, cluster := range clusters {
		for n, name := range names[cluster] {
			namespaces[place{cluster, name}] = readings[i][n]
		}
	}
	return namespaces
}

func hasEntries(metadata spec.Metadata) bool {
	return len(metadata.Labels)+len(metadata.Annotations) > 0
}

// withNamespace returns the draft with what its namespace shows. A tenant may not read its own, which matters only for namespaceMetadata.
func (p *Planner) withNamespace(d draft, reading kube.Reading) draft {
	if d.failed() {
		return d
	}
	if reading.Live != nil && reading.Live.GetDeletionTimestamp() != nil {
		d.Facts.NamespaceTerminating = true
		d.judge(p.Settings)
	}
	wanted := d.Options.NamespaceMetadata
	switch {
	case !hasEntries(wanted) || !p.Settings.Mode.FollowsFiles() || !d.Installed || d.Decision.Suspended:
	case reading.Err != nil:
		d.fail(fmt.Errorf("namespaceMetadata: %w", reading.Err))
	default:
		d.NamespaceChanges = d.changes(change.Namespace, liveMetadata(reading.Live, wanted), namespaceWith(d.ID.Namespace, wanted))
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

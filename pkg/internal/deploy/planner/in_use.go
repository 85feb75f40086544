package planner

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/deploy/objects"
	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// holdingsInUse finds the Namespaces and CRDs that a release drops while the run wants something in them or of them.
// It parses nothing unless one is dropped.
func holdingsInUse(drafts []draft, mode plan.Mode) []objects.Holding {
	var holdings []objects.Holding
	var users map[clusterKey]spec.ID
	for _, d := range drafts {
		for _, c := range d.Changes {
			content, isContainer := contentOf(c)
			// A release that stays has its own rule for its own namespace.
			if !isContainer || !mode.Removes(d.Step) && change.IsNamespaceOf(d.ID, c.Key) {
				continue
			}
			if users == nil {
				users = usersOf(drafts, mode)
			}
			if user, used := users[clusterKey{d.Cluster, content}]; used {
				entry := objects.Entry{Key: c.Key, Place: objects.InUse}
				holdings = append(holdings, objects.Holding{Cluster: d.Cluster, Release: user, After: []objects.Entry{entry}, Implied: true})
			}
		}
	}
	return holdings
}

// contentOf describes what goes with the removal of a Namespace or a CRD, by a key that has only a namespace or only a kind.
func contentOf(c change.Change) (manifest.Key, bool) {
	if c.After != nil || c.Origin != change.Chart {
		return manifest.Key{}, false
	}
	switch (manifest.Key{Group: c.Key.Group, Kind: c.Key.Kind}) {
	case manifest.Key{Kind: "Namespace"}:
		return manifest.Key{Namespace: c.Key.Name}, true
	case manifest.Key{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}:
		group, _, _ := unstructured.NestedString(c.Before.Body, "spec", "group")
		kind, _, _ := unstructured.NestedString(c.Before.Body, "spec", "names", "kind")
		return manifest.Key{Group: group, Kind: kind}, kind != ""
	}
	return manifest.Key{}, false
}

// usersOf names a release for each namespace and each kind that the run wants something in or of, by the keys that contentOf gives.
func usersOf(drafts []draft, mode plan.Mode) map[clusterKey]spec.ID {
	users := map[clusterKey]spec.ID{}
	for _, d := range drafts {
		if mode.Removes(d.Step) {
			continue
		}
		user := spec.ID{Namespace: d.ID.Namespace, Name: d.ID.Name}
		users[clusterKey{d.Cluster, manifest.Key{Namespace: d.ID.Namespace}}] = user
		if d.contents == nil {
			continue
		}
		// What cannot be parsed is an error where it is written.
		wanted, _ := d.contents.parser.Wanted(d.contents.after[objects.Manifest] + "\n" + d.contents.after[objects.Hook])
		for _, object := range wanted {
			key := object.Key()
			users[clusterKey{d.Cluster, manifest.Key{Namespace: key.Namespace}}] = user
			users[clusterKey{d.Cluster, manifest.Key{Group: key.Group, Kind: key.Kind}}] = user
		}
	}
	return users
}

// Package drift compares an object of a release with the same object in the cluster.
// Only the fields that the release sets are compared.
package drift

import (
	"maps"
	"slices"

	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// Compare reports whether live has drifted from wanted. If so, seen is wanted with the live
// value, or no value, in each field that has, so a diff of the two shows the drift alone.
// The results share unchanged parts with the arguments.
//
// A field that the spec has lacked ever since Helm created it is taken for one that the server cannot store.
func Compare(wanted manifest.Object, live map[string]any, rules []spec.DriftRule) (seen manifest.Object, drifted bool) {
	return walker{purpose: showDrift, untouched: isUntouched(live)}.compare(wanted, live, rules)
}

// CompareStorable is Compare for an object whose fields the server can all store, such as one that Storable has returned.
func CompareStorable(wanted manifest.Object, live map[string]any, rules []spec.DriftRule) (seen manifest.Object, drifted bool) {
	return walker{purpose: showDrift}.compare(wanted, live, rules)
}

func (w walker) compare(wanted manifest.Object, live map[string]any, rules []spec.DriftRule) (seen manifest.Object, drifted bool) {
	if Ignored(wanted, rules) {
		return wanted, false
	}
	body, drifted := w.object(wanted, live, rules)
	if !drifted {
		return wanted, false
	}
	return withBody(wanted, body), true
}

// KeepIgnored returns wanted with the live value in each field that a rule
// ignores. Applying the result repairs the drift and leaves those fields alone.
func KeepIgnored(wanted manifest.Object, live map[string]any, rules []spec.DriftRule) manifest.Object {
	if live == nil || !Covers(wanted, rules) {
		return wanted
	}
	purpose := keepIgnored
	if Ignored(wanted, rules) {
		purpose = showDrift
		rules = nil
	}
	body, _ := walker{purpose: purpose, untouched: isUntouched(live)}.object(wanted, live, rules)
	if isSecret(wanted) {
		encodeBinary(body)
	}
	return withBody(wanted, body)
}

func (w walker) object(wanted manifest.Object, live map[string]any, rules []spec.DriftRule) (map[string]any, bool) {
	root := place{shape: shapeOf(wanted), ignored: ignoredPaths(wanted, rules), unmanaged: unmanagedFields(wanted)}
	if isSecret(wanted) {
		live = withStringData(live, wanted.Body)
	}
	return w.mapping(root, wanted.Body, live)
}

func withBody(object manifest.Object, body map[string]any) manifest.Object {
	changed := manifest.FromBody(body)
	object.Body = changed.Body
	object.Text = changed.Text
	return object
}

// fields is a set of fields. An entry that is nil stands for the whole field.
type fields map[string]fields

// serverFields holds what the server or Helm sets, whatever the chart says.
var serverFields = fields{
	"apiVersion": nil, "kind": nil, "status": nil,
	"metadata": {
		"name": nil, "generateName": nil, "namespace": nil, "uid": nil, "selfLink": nil, "resourceVersion": nil,
		"generation": nil, "creationTimestamp": nil, "managedFields": nil,
		"labels": {"app.kubernetes.io/managed-by": nil},
		"annotations": {
			"meta.helm.sh/release-name": nil, "meta.helm.sh/release-namespace": nil,
			"deployment.kubernetes.io/revision": nil, "deprecated.daemonset.template.generation": nil,
			"kubectl.kubernetes.io/last-applied-configuration": nil,
		},
	},
}

func unmanagedFields(object manifest.Object) fields {
	unmanaged := maps.Clone(serverFields)
	switch {
	case object.Kind == "ClusterRole" && object.Body["aggregationRule"] != nil:
		// A controller writes the rules of an aggregated role.
		unmanaged["rules"] = nil
	case object.Kind == "Service" && fieldOf(object.Body["spec"], "sessionAffinity") != "ClientIP":
		// The server drops the settings of an affinity that is off.
		unmanaged["spec"] = fields{"sessionAffinityConfig": nil}
	}
	return unmanaged
}

// isUntouched reports whether Helm created the object and its spec has not changed since.
func isUntouched(live map[string]any) bool {
	metadata, _ := live["metadata"].(map[string]any)
	managers, _ := metadata["managedFields"].([]any)
	return metadata["generation"] == int64(1) && slices.ContainsFunc(managers, func(entry any) bool {
		manager, _ := entry.(map[string]any)
		owned, _ := manager["fieldsV1"].(map[string]any)
		return manager["manager"] == "helm" && owned["f:spec"] != nil
	})
}

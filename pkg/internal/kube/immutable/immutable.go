// Package immutable knows which fields of Kubernetes' own kinds cannot be changed in place. It does no I/O.
package immutable

import (
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/kube/manifest"
)

// fields lists a kind's paths that never change, and those that sometimes may.
type fields struct{ never, sometimes string }

var byKind = map[string]fields{
	"apps/Deployment": {never: "spec.selector"},
	"apps/DaemonSet":  {never: "spec.selector"},
	"apps/ReplicaSet": {never: "spec.selector"},
	"apps/StatefulSet": {
		never:     "spec.selector spec.serviceName spec.volumeClaimTemplates",
		sometimes: "spec.podManagementPolicy spec.revisionHistoryLimit",
	},
	"batch/Job": {
		never:     "spec.selector spec.template spec.podFailurePolicy spec.successPolicy",
		sometimes: "spec.completions spec.completionMode spec.backoffLimitPerIndex spec.managedBy",
	},
	"/Pod": {sometimes: "spec"},
	"/PersistentVolumeClaim": {
		never:     "spec.storageClassName spec.accessModes spec.selector spec.dataSource spec.dataSourceRef",
		sometimes: "spec.volumeMode spec.volumeName spec.resources",
	},
	"/PersistentVolume": {sometimes: "spec"},
	"/Service":          {sometimes: "spec.clusterIP spec.clusterIPs spec.ipFamilies spec.healthCheckNodePort spec.loadBalancerClass"},
	"/Secret":           {sometimes: "type"},
	"/ResourceQuota":    {never: "spec.scopes"},

	"rbac.authorization.k8s.io/RoleBinding":         {never: "roleRef.kind roleRef.name"},
	"rbac.authorization.k8s.io/ClusterRoleBinding":  {never: "roleRef.kind roleRef.name"},
	"storage.k8s.io/StorageClass":                   {never: "provisioner parameters", sometimes: "reclaimPolicy volumeBindingMode"},
	"storage.k8s.io/CSIDriver":                      {sometimes: "spec"},
	"scheduling.k8s.io/PriorityClass":               {never: "value", sometimes: "preemptionPolicy"},
	"networking.k8s.io/IngressClass":                {never: "spec.controller"},
	"node.k8s.io/RuntimeClass":                      {never: "handler"},
	"apiextensions.k8s.io/CustomResourceDefinition": {never: "spec.scope spec.names.kind"},

	"resource.k8s.io/ResourceClaim":          {never: "spec"},
	"resource.k8s.io/ResourceClaimTemplate":  {never: "spec"},
	"resource.k8s.io/ResourceSlice":          {never: "spec.driver spec.pool.name spec.nodeName"},
	"storage.k8s.io/VolumeAttributesClass":   {never: "driverName parameters"},
	"storage.k8s.io/CSIStorageCapacity":      {never: "storageClassName nodeTopology"},
	"networking.k8s.io/ServiceCIDR":          {sometimes: "spec.cidrs"},
	"networking.k8s.io/IPAddress":            {never: "spec.parentRef"},
	"discovery.k8s.io/EndpointSlice":         {never: "addressType"},
	"certificates.k8s.io/ClusterTrustBundle": {never: "spec.signerName"},
	"gateway.networking.k8s.io/GatewayClass": {sometimes: "spec.controllerName"},
	"snapshot.storage.k8s.io/VolumeSnapshot": {sometimes: "spec.source"},
}

// Suspects lists the paths at which the change may be refused. certain is set if one of them surely is.
// Only the API server can tell about the others, and about custom resources.
func Suspects(before, after manifest.Object) (paths []string, certain bool) {
	key := after.Key()
	known := byKind[key.Group+"/"+key.Kind]
	if key.Group == "" && before.Body["immutable"] == true {
		known.never += " data binaryData stringData immutable"
	}
	// Parts of a suspended Job's template may change.
	mayYield := key.Kind == "Job" && fieldAt(before, "spec.suspend") == true
	never := strings.Fields(known.never)
	for _, path := range slices.Concat(never, strings.Fields(known.sometimes)) {
		was, is := fieldAt(before, path), fieldAt(after, path)
		if !reflect.DeepEqual(was, is) {
			paths = append(paths, path)
			certain = certain || !mayYield && slices.Contains(never, path) && surelyDiffer(path, was, is)
		}
	}
	return paths, certain
}

func fieldAt(object manifest.Object, path string) any {
	value, _, _ := unstructured.NestedFieldNoCopy(object.Body, strings.Split(path, ".")...)
	return value
}

// withoutDefaults names the mappings in which the server fills in no entry.
var withoutDefaults = []string{"matchLabels", "labels", "annotations", "parameters"}

// surelyDiffer reports whether two values still differ once the server has read them.
// A field that only one has may hold the default, and a quantity can be written in several ways.
func surelyDiffer(name string, was, is any) bool {
	wasFields, wasMapping := was.(map[string]any)
	isFields, isMapping := is.(map[string]any)
	wasItems, wasList := was.([]any)
	isItems, isList := is.([]any)
	switch {
	case wasMapping || isMapping:
		if slices.Contains(withoutDefaults, name) && len(wasFields)+len(isFields) > 0 {
			return !reflect.DeepEqual(wasFields, isFields)
		}
		for field, value := range isFields {
			if surelyDiffer(field, wasFields[field], value) {
				return true
			}
		}
		return false
	case wasList || isList:
		return !slices.EqualFunc(wasItems, isItems, func(a, b any) bool { return !surelyDiffer("", a, b) })
	}
	return was != nil && is != nil && was != "" && is != "" && !manifest.SameScalar(was, is)
}

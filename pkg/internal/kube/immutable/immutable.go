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
}

// Suspects lists the paths at which the change may be refused. certain is set if one of them surely is.
// Only the API server can tell about the others, and about custom resources.
func Suspects(before, after manifest.Object) (paths []string, certain bool) {
	key := after.Key()
	known := byKind[key.Group+"/"+key.Kind]
	if key.Group == "" && before.Body["immutable"] == true {
		known.never += " data binaryData stringData immutable"
	}
	differing := func(list string) []string {
		return slices.DeleteFunc(strings.Fields(list), func(path string) bool {
			was, _, _ := unstructured.NestedFieldNoCopy(before.Body, strings.Split(path, ".")...)
			is, _, _ := unstructured.NestedFieldNoCopy(after.Body, strings.Split(path, ".")...)
			return reflect.DeepEqual(was, is)
		})
	}
	paths = differing(known.never)
	return append(paths, differing(known.sometimes)...), len(paths) > 0
}

package drift

import (
	"fmt"
	"slices"
)

// defaults holds what the API server fills in, by the field's name. Whoever creates an object becomes the manager of these too,
// so one that was made with kubectl and then adopted seems full of additions that no repair could remove.
var defaults = map[string][]string{
	// Workloads.
	"progressDeadlineSeconds": {"600"}, "revisionHistoryLimit": {"10"}, "podManagementPolicy": {"OrderedReady"},
	"maxSurge": {"25%", "0"}, "maxUnavailable": {"25%", "1"}, "partition": {"0"}, "whenDeleted": {"Retain"}, "whenScaled": {"Retain"},
	"concurrencyPolicy": {"Allow"}, "suspend": {"false"}, "successfulJobsHistoryLimit": {"3"}, "failedJobsHistoryLimit": {"1"},
	// Pods.
	"dnsPolicy": {"ClusterFirst"}, "restartPolicy": {"Always"}, "schedulerName": {"default-scheduler"},
	"terminationGracePeriodSeconds": {"30"}, "imagePullPolicy": {"IfNotPresent", "Always"},
	"terminationMessagePath": {"/dev/termination-log"}, "terminationMessagePolicy": {"File"}, "protocol": {"TCP"},
	"timeoutSeconds": {"1"}, "periodSeconds": {"10"}, "successThreshold": {"1"}, "failureThreshold": {"3"},
	"scheme": {"HTTP"}, "path": {"/"}, "service": {""}, "apiVersion": {"v1"}, "divisor": {"0"},
	"defaultMode": {"420"}, "expirationSeconds": {"3600"}, "volumeMode": {"Filesystem"},
	// Services, and fields that several kinds have.
	"sessionAffinity": {"None"}, "internalTrafficPolicy": {"Cluster"}, "externalTrafficPolicy": {"Cluster"},
	"type": {"RollingUpdate", "ClusterIP", "Opaque", ""},
}

// isDefault reports whether a field holds nothing but what the server fills in.
func isDefault(key string, live any) bool {
	switch live := live.(type) {
	case nil:
		return true
	case []any:
		return len(live) == 0
	case map[string]any:
		for inner, value := range live {
			if !isDefault(inner, value) {
				return false
			}
		}
		return key != "emptyDir"
	}
	return slices.Contains(defaults[key], fmt.Sprint(live))
}

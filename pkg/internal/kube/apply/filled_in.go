package apply

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/managed"
)

// leftToCluster lists the fields that Wanted leaves to the cluster, and that must not be emptied once they are filled in.
func (m Merge) leftToCluster() (paths [][]string) {
	if m.Wanted["kind"] == "ClusterRole" && m.Wanted["aggregationRule"] != nil {
		return [][]string{{"rules"}}
	}
	if !isCore(m.Wanted, "PersistentVolumeClaim") {
		return nil
	}
	spec := asMap(m.Wanted["spec"])
	if spec["volumeName"] == nil || spec["volumeName"] == "" {
		paths = append(paths, []string{"spec", "volumeName"})
	}
	// A chart that drops a class which it has named asks for another one.
	if spec["storageClassName"] == nil && asMap(m.Good["spec"])["storageClassName"] == nil {
		paths = append(paths, []string{"spec", "storageClassName"})
	}
	return paths
}

// keepingFilledIn returns Wanted as it has to be sent for those fields to stay as they are.
func (m Merge) keepingFilledIn(serverSide bool) map[string]any {
	paths := m.leftToCluster()
	if len(paths) == 0 {
		return m.Wanted
	}
	wanted := runtime.DeepCopyJSON(m.Wanted)
	for _, path := range paths {
		value, _, _ := unstructured.NestedFieldNoCopy(m.Live, path...)
		switch {
		case value == nil:
		case serverSide && !managed.HeldOnlyBy(m.Live, kube.FieldManager, path...):
			unstructured.RemoveNestedField(wanted, path...)
		default:
			// It fails only for a spec that is no mapping, which the server refuses.
			_ = unstructured.SetNestedField(wanted, value, path...)
		}
	}
	return wanted
}

var handlers = []string{"exec", "httpGet", "tcpSocket", "grpc", "sleep"}

// alternatives gives, by the name of a mapping, those of its fields of which it may have only one.
var alternatives = map[string][]string{
	"env":           {"value", "valueFrom"},
	"valueFrom":     {"fieldRef", "resourceFieldRef", "configMapKeyRef", "secretKeyRef", "fileKeyRef"},
	"livenessProbe": handlers, "readinessProbe": handlers, "startupProbe": handlers, "postStart": handlers, "preStop": handlers,
	"spec":           {"minAvailable", "maxUnavailable"},
	"defaultBackend": {"service", "resource"},
	"port":           {"name", "number"},
}

// onlyWithType gives the fields that are valid only beside one value of the field "type".
var onlyWithType = map[string]string{"rollingUpdate": "RollingUpdate", "localhostProfile": "Localhost"}

// isRuledOut reports whether a wanted mapping is invalid together with a field that it lacks.
func isRuledOut(mapping string, wanted map[string]any, field string) bool {
	if wanted[field] != nil {
		return false
	}
	if needed, listed := onlyWithType[field]; listed {
		return wanted["type"] != nil && wanted["type"] != needed
	}
	choices := alternatives[mapping]
	return slices.Contains(choices, field) && slices.ContainsFunc(choices, func(other string) bool { return wanted[other] != nil })
}

// withoutRuledOut returns a live value without what the server or a person has filled in, and the wanted one rules out.
// name is that of the field which holds the value, or the list that it is in.
func (l layout) withoutRuledOut(name string, live, wanted any) any {
	switch live := live.(type) {
	case map[string]any:
		kept := make(map[string]any, len(live))
		for field, value := range live {
			if !isRuledOut(name, asMap(wanted), field) {
				kept[field] = l.field(field, value).withoutRuledOut(field, value, asMap(wanted)[field])
			}
		}
		return kept
	case []any:
		if !l.merged {
			return live
		}
		kept, wantedItems := make([]any, len(live)), l.index(wanted)
		for i, identity := range l.identities(live) {
			kept[i] = l.item().withoutRuledOut(name, live[i], wantedItems[identity])
		}
		return kept
	}
	return live
}

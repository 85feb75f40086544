package wait

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/helmright/helmright/pkg/internal/kube/waitrule"
)

func decode[T any](object *unstructured.Unstructured) (*T, error) {
	typed := new(T)
	return typed, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, typed)
}

// selectorOf returns the label selector of a workload. The server has validated it.
func selectorOf(workload *unstructured.Unstructured) labels.Selector {
	if workload.GetKind() == "ReplicationController" {
		set, _, _ := unstructured.NestedStringMap(workload.Object, "spec", "selector")
		return labels.SelectorFromSet(set)
	}
	raw, _, _ := unstructured.NestedMap(workload.Object, "spec", "selector")
	written, _ := decode[metav1.LabelSelector](&unstructured.Unstructured{Object: raw})
	selector, err := metav1.LabelSelectorAsSelector(written)
	if err != nil {
		return labels.Nothing()
	}
	return selector
}

func selectedBy(workload *unstructured.Unstructured) func(*unstructured.Unstructured) bool {
	selector := selectorOf(workload)
	return func(object *unstructured.Unstructured) bool { return selector.Matches(labels.Set(object.GetLabels())) }
}

func isOwnedBy(object, owner metav1.Object) bool {
	return slices.ContainsFunc(object.GetOwnerReferences(), func(ref metav1.OwnerReference) bool { return ref.UID == owner.GetUID() })
}

func statusCount(object *unstructured.Unstructured, field string) int64 {
	n, _, _ := unstructured.NestedInt64(object.Object, "status", field)
	return n
}

// readyPods and wantedPods add the fields of a DaemonSet to those of the other workloads.
func readyPods(workload *unstructured.Unstructured) int64 {
	return statusCount(workload, "readyReplicas") + statusCount(workload, "numberReady")
}

func wantedPods(workload *unstructured.Unstructured) int64 {
	replicas, _, _ := unstructured.NestedInt64(workload.Object, "spec", "replicas")
	return replicas + statusCount(workload, "desiredNumberScheduled")
}

// trueCondition finds a condition that holds, and is not about an earlier generation.
func trueCondition(object *unstructured.Unstructured, conditionType string) (waitrule.StatusCondition, bool) {
	condition, _ := waitrule.ConditionOf(object, conditionType)
	return condition, condition.Status == "True" && !condition.Stale
}

// joinReasons joins those parts that are not empty, as in "failed: Evicted: out of memory".
func joinReasons(parts ...string) string {
	var texts []string
	for _, part := range parts {
		part = strings.TrimSpace(part)
		if part != "" {
			texts = append(texts, part)
		}
	}
	return strings.Join(texts, ": ")
}

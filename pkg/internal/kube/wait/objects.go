package wait

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
)

func decode[T any](object *unstructured.Unstructured) (*T, error) {
	typed := new(T)
	return typed, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, typed)
}

// selectorOf returns the label selector of a workload, as a query.
func selectorOf(workload *unstructured.Unstructured) (string, error) {
	if workload.GetKind() == "ReplicationController" {
		controller, err := decode[corev1.ReplicationController](workload)
		return labels.SelectorFromSet(controller.Spec.Selector).String(), err
	}
	selecting, err := decode[struct {
		Spec struct {
			Selector *metav1.LabelSelector `json:"selector"`
		} `json:"spec"`
	}](workload)
	if err != nil {
		return "", err
	}
	selector, err := metav1.LabelSelectorAsSelector(selecting.Spec.Selector)
	if err != nil {
		return "", err
	}
	return selector.String(), nil
}

// condition is what the status conditions of all kinds have in common.
type condition struct {
	Type    string `json:"type"`
	Status  string `json:"status"`
	Reason  string `json:"reason"`
	Message string `json:"message"`
}

// conditionsOf returns none for an object whose status has another shape.
func conditionsOf(object *unstructured.Unstructured) []condition {
	decoded, err := decode[struct {
		Status struct {
			Conditions []condition `json:"conditions"`
		} `json:"status"`
	}](object)
	if err != nil {
		return nil
	}
	return decoded.Status.Conditions
}

// explained joins those parts that are not empty, as in "failed: Evicted: out of memory".
func explained(parts ...string) string {
	var said []string
	for _, part := range parts {
		if part = strings.TrimSpace(part); part != "" {
			said = append(said, part)
		}
	}
	return strings.Join(said, ": ")
}

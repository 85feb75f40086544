package wait

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// RunningPod returns the name of a pod of a hook Job, or of the hook Pod, that has a running container.
// It returns "" if there is none: also if the hook is gone or of another kind, or if its pod cannot start.
// For a user who may not list pods, the Job's own count of ready pods decides, and the name is a pattern.
func (w Waiter) RunningPod(ctx context.Context, hook Target) (string, error) {
	if _, runs := hookRules[hook.groupKind()]; !runs {
		return "", nil
	}
	object, err := w.get(ctx, hook)
	if apierrors.IsNotFound(err) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	candidates := []*unstructured.Unstructured{object}
	if hook.isJob() {
		candidates, err = w.owned(ctx, object, pods)
	}
	if apierrors.IsForbidden(err) && statusCount(object, "ready") > 0 {
		return hook.Name + "-*", nil
	}
	if err != nil {
		return "", err
	}
	for _, candidate := range candidates {
		pod, err := decode[corev1.Pod](candidate)
		if err != nil {
			return "", err
		}
		if isRunning(pod) {
			return pod.Name, nil
		}
	}
	return "", nil
}

func (w Waiter) get(ctx context.Context, t Target) (*unstructured.Unstructured, error) {
	return w.Dynamic.Resource(t.Resource).Namespace(t.Namespace).Get(ctx, t.Name, metav1.GetOptions{})
}

// owned lists the objects that a workload owns, newest first. Labels alone would also match those of a predecessor.
func (w Waiter) owned(
	ctx context.Context, owner *unstructured.Unstructured, resource schema.GroupVersionResource,
) ([]*unstructured.Unstructured, error) {
	options := metav1.ListOptions{LabelSelector: selectorOf(owner).String()}
	list, err := w.Dynamic.Resource(resource).Namespace(owner.GetNamespace()).List(ctx, options)
	if err != nil {
		return nil, err
	}
	var owned []*unstructured.Unstructured
	for i := range list.Items {
		if isOwnedBy(&list.Items[i], owner) {
			owned = append(owned, &list.Items[i])
		}
	}
	slices.SortStableFunc(owned, func(a, b *unstructured.Unstructured) int {
		return b.GetCreationTimestamp().Compare(a.GetCreationTimestamp().Time)
	})
	return owned, nil
}

func containersOf(pod *corev1.Pod) []corev1.ContainerStatus {
	return slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
}

func hasEnded(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

// isRunning trusts the phase first: a pod that was lost with its node keeps its last container states.
// A sidecar does not count, because it runs for ever beside a container that cannot start.
func isRunning(pod *corev1.Pod) bool {
	return !hasEnded(pod) && slices.ContainsFunc(withoutSidecars(pod), func(c corev1.ContainerStatus) bool { return c.State.Running != nil })
}

func isPodReady(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

// podState is the one word that says most about a pod, such as ImagePullBackOff.
func podState(pod *corev1.Pod) string {
	if fault := whyStopped(pod); fault.class != unknown {
		return fault.reason
	}
	for _, c := range containersToJudge(pod) {
		if waiting := c.State.Waiting; waiting != nil && waiting.Reason != "" && waiting.Reason != "PodInitializing" {
			return waiting.Reason
		}
		if ended := c.State.Terminated; ended != nil && ended.ExitCode != 0 {
			return cmp.Or(ended.Reason, "Error")
		}
	}
	for _, c := range pod.Status.Conditions {
		if c.Type == corev1.PodScheduled && c.Status == corev1.ConditionFalse && c.Reason != "" {
			return c.Reason
		}
	}
	return cmp.Or(pod.Status.Reason, string(pod.Status.Phase))
}

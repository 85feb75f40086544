package wait

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// class is a kind of cause. A later one is more likely to be the root: pods crash for want of a database that cannot start.
type class int

const (
	unknown class = iota
	// warned is a warning event, which may well pass.
	warned
	crashing
	unschedulable
	cannotStart
	cannotPull
	// cannotCreate is a pod that the API server refuses, or a volume that cannot be provisioned.
	cannotCreate
)

// cause is what the cluster gives as the reason why a target is not ready.
type cause struct {
	class class
	// reason is Kubernetes' own word, such as ImagePullBackOff.
	reason, detail string
	// pod and container are set if the cause is one that failAfter times.
	pod, container string
	// restarted is set while a container that has crashed runs again, and may yet become ready.
	restarted bool
}

func (c cause) String() string { return joinReasons(c.reason, c.detail) }

var waitingClasses = map[string]class{
	"ErrImagePull": cannotPull, "ImagePullBackOff": cannotPull, "InvalidImageName": cannotPull, "ErrImageNeverPull": cannotPull,
	"ImageInspectError": cannotPull, "RegistryUnavailable": cannotPull, "SignatureValidationFailed": cannotPull,

	"CreateContainerConfigError": cannotStart, "CreateContainerError": cannotStart, "RunContainerError": cannotStart,
	"PreCreateHookError": cannotStart, "PreStartHookError": cannotStart, "PostStartHookError": cannotStart,
}

// faultsOf lists what keeps a pod from running. One that is being deleted has none: its containers are meant to exit.
func faultsOf(pod *corev1.Pod) []cause {
	if pod.DeletionTimestamp != nil || pod.Status.Phase == corev1.PodSucceeded {
		return nil
	}
	var faults []cause
	for _, c := range pod.Status.Conditions {
		if c.Type == corev1.PodScheduled && c.Status == corev1.ConditionFalse && c.Reason == corev1.PodReasonUnschedulable {
			// The scheduler goes on to say that preemption does not help either.
			message, _, _ := strings.Cut(c.Message, " preemption:")
			faults = append(faults, cause{class: unschedulable, reason: c.Reason, detail: message, pod: pod.Name})
		}
	}
	for _, container := range containersOf(pod) {
		if fault := faultOf(container); fault.class != unknown {
			// failAfter does not time a pod that has ended: its controller makes another or gives up.
			if pod.Status.Phase != corev1.PodFailed {
				fault.pod = pod.Name
				fault.container = container.Name
			}
			faults = append(faults, fault)
		}
	}
	return faults
}

func faultOf(c corev1.ContainerStatus) cause {
	crash := func(reason string, exit *corev1.ContainerStateTerminated) cause {
		fault := cause{class: crashing, reason: reason}
		if exit != nil {
			fault.detail = fmt.Sprintf("container %s exited with code %d", c.Name, exit.ExitCode)
			if exit.Reason != "" && !slices.Contains([]string{reason, "Error", "Completed"}, exit.Reason) {
				fault.detail += ", " + exit.Reason
			}
		}
		return fault
	}
	waiting := c.State.Waiting
	ended := c.State.Terminated
	last := c.LastTerminationState.Terminated
	switch {
	case waiting != nil && waiting.Reason == "CrashLoopBackOff":
		return crash(waiting.Reason, last)
	case waiting != nil:
		return cause{class: waitingClasses[waiting.Reason], reason: waiting.Reason, detail: waiting.Message}
	case ended != nil && ended.ExitCode != 0:
		return crash(cmp.Or(ended.Reason, "Error"), ended)
	case ended == nil && last != nil:
		fault := crash("Restarted", last)
		fault.restarted = true
		return fault
	}
	return cause{}
}

// relatedObjects are the objects that can explain why a target is not ready. Each map is by name, and nil if unknown.
type relatedObjects struct {
	sets, pods, events map[string]*unstructured.Unstructured
}

// podsOf returns a target's pods in the order of their names, those of its present revision apart from the others.
// Unless all is set, it leaves out those that are ready.
func (s relatedObjects) podsOf(target Target, object *unstructured.Unstructured, all bool) (current, old []*corev1.Pod) {
	if target.groupKind() == podKind {
		pod, _ := decode[corev1.Pod](object)
		return []*corev1.Pod{pod}, nil
	}
	isCurrent := s.currentRevision(target, object)
	for _, name := range slices.Sorted(maps.Keys(s.pods)) {
		raw := s.pods[name]
		if _, ready := trueCondition(raw, "Ready"); ready && !all || !s.belongs(raw, object) {
			continue
		}
		if pod, err := decode[corev1.Pod](raw); err == nil && isCurrent(pod) {
			current = append(current, pod)
		} else if err == nil {
			old = append(old, pod)
		}
	}
	return current, old
}

func (s relatedObjects) belongs(pod, workload *unstructured.Unstructured) bool {
	for _, owner := range pod.GetOwnerReferences() {
		if set := s.sets[owner.Name]; owner.UID == workload.GetUID() || set != nil && isOwnedBy(set, workload) {
			return true
		}
	}
	return false
}

// currentRevision tells the pods that were made from a workload's present template.
func (s relatedObjects) currentRevision(target Target, object *unstructured.Unstructured) func(*corev1.Pod) bool {
	switch target.groupKind() {
	case deploymentKind:
		deployment, _ := decode[appsv1.Deployment](object)
		set := currentReplicaSet(deployment, view{dependents: s.sets})
		return func(pod *corev1.Pod) bool { return set != nil && isOwnedBy(pod, set) }
	case statefulSetKind:
		set, _ := decode[appsv1.StatefulSet](object)
		return func(pod *corev1.Pod) bool {
			return set.Status.ObservedGeneration == set.Generation && pod.Labels[appsv1.ControllerRevisionHashLabelKey] == set.Status.UpdateRevision
		}
	case daemonSetKind:
		generation := object.GetAnnotations()[appsv1.DeprecatedTemplateGeneration]
		return func(pod *corev1.Pod) bool { return pod.Labels["pod-template-generation"] == generation }
	}
	return func(*corev1.Pod) bool { return true }
}

// causeOf returns the likeliest reason why a target is not ready, given the pods that count. Events from before since do not.
func (s relatedObjects) causeOf(target Target, object *unstructured.Unstructured, pods []*corev1.Pod, since time.Time) cause {
	var found []cause
	if c, failing := trueCondition(object, "ReplicaFailure"); failing {
		found = append(found, cause{class: cannotCreate, reason: c.Reason, detail: c.Message})
	}
	for _, pod := range pods {
		found = append(found, faultsOf(pod)...)
		if pod.DeletionTimestamp == nil && !isPodReady(pod) {
			found = append(found, s.warning(string(pod.UID), since))
		}
	}
	own := s.warning(string(object.GetUID()), since)
	switch {
	case own.class == unknown || !target.hasPods() && target.groupKind() != claimKind:
	case target.groupKind() == claimKind, own.reason == "FailedCreate" && len(pods) == 0:
		own.class = cannotCreate
	default:
		own = cause{} // A workload's other events repeat its conditions.
	}
	return slices.MaxFunc(append(found, own), func(a, b cause) int { return cmp.Compare(a.class, b.class) })
}

// warning returns the latest warning event about the object with a UID.
func (s relatedObjects) warning(uid string, since time.Time) (latest cause) {
	for _, name := range slices.Sorted(maps.Keys(s.events)) {
		if about, _, _ := unstructured.NestedString(s.events[name].Object, "involvedObject", "uid"); about != uid {
			continue
		}
		if event, err := decode[corev1.Event](s.events[name]); err == nil && !lastSeen(*event).Before(since) {
			latest = cause{class: warned, reason: event.Reason, detail: event.Message}
			since = lastSeen(*event)
		}
	}
	return latest
}

// blockingPod finds the broken pod of an earlier revision that a StatefulSet's controller is stuck on.
func blockingPod(target Target, object *unstructured.Unstructured, old []*corev1.Pod) (*corev1.Pod, cause) {
	if target.groupKind() != statefulSetKind {
		return nil, cause{}
	}
	set, _ := decode[appsv1.StatefulSet](object)
	if set.Status.ObservedGeneration != set.Generation || set.Spec.PodManagementPolicy == appsv1.ParallelPodManagement {
		return nil, cause{}
	}
	for _, pod := range old {
		ordinal, _ := strconv.ParseInt(strings.TrimPrefix(pod.Name, set.Name+"-"), 10, 32)
		if isPodReady(pod) || pod.DeletionTimestamp != nil || int32(ordinal) < partitionOf(set) {
			continue
		}
		blocked := cause{class: warned, reason: "NotReady"}
		if faults := faultsOf(pod); len(faults) > 0 {
			blocked = cause{class: faults[0].class, reason: faults[0].reason}
		}
		blocked.reason += " in its old pod " + pod.Name
		return pod, blocked
	}
	return nil, cause{}
}

// withCause adds the cause to a verdict, and advice if running again would not help.
func (s relatedObjects) withCause(
	goal Goal, object *unstructured.Unstructured, result verdict, current, old []*corev1.Pod, since time.Time,
) verdict {
	result.cause = s.causeOf(goal.Target, object, current, since)
	if pod, blocked := blockingPod(goal.Target, object, old); pod != nil && result.cause.class <= warned {
		result.cause = blocked
		result.advice = fmt.Sprintf("a StatefulSet does not replace a pod that is not ready, "+
			"so delete it (kubectl delete pod -n %s %s) and run again", pod.Namespace, pod.Name)
	}
	if result.state == failed && !goal.hook && (goal.isJob() || goal.groupKind() == podKind) {
		result.advice = fmt.Sprintf("a retry does not run it again, so delete it (kubectl delete %s -n %s %s) or rename it in the chart",
			strings.ToLower(goal.Kind), goal.Namespace, goal.Name)
	}
	return result
}

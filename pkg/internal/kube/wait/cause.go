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
	"k8s.io/apimachinery/pkg/types"
)

// class is a kind of cause. A later one is more likely to be the root: pods crash for want of a database that cannot start.
type class int

const (
	unknown class = iota
	// warned is a warning event, which may well pass.
	warned
	// stopped is a pod that was ended from outside, as by an eviction.
	stopped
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
// A pod that has ended is the cause only if no other gives one, as it has been replaced.
func (s relatedObjects) causeOf(target Target, object *unstructured.Unstructured, pods []*corev1.Pod, since time.Time) cause {
	var found []cause
	if c, failing := trueCondition(object, "ReplicaFailure"); failing {
		found = append(found, cause{class: cannotCreate, reason: c.Reason, detail: c.Message})
	}
	live := slices.DeleteFunc(slices.Clone(pods), hasEnded)
	for _, pod := range live {
		found = append(found, s.faultsOf(pod, since)...)
		if pod.DeletionTimestamp == nil && !isPodReady(pod) {
			found = append(found, s.warning(pod.UID, since))
		}
	}
	own := s.warning(object.GetUID(), since)
	switch {
	case own.class == unknown || !target.hasPods() && target.groupKind() != claimKind:
	case target.groupKind() == claimKind, own.reason == "FailedCreate" && len(live) == 0:
		own.class = cannotCreate
	default:
		own = cause{} // A workload's other events repeat its conditions.
	}
	if present := likeliest(append(found, own)); present.class != unknown {
		return present
	}
	return lastEndedCause(target, pods, since)
}

func likeliest(causes []cause) cause {
	if len(causes) == 0 {
		return cause{}
	}
	return slices.MaxFunc(causes, func(a, b cause) int { return cmp.Compare(a.class, b.class) })
}

// lastEndedCause says why the latest of the failed pods has failed. A workload keeps its evicted pods for days, and old ones do not count.
func lastEndedCause(target Target, pods []*corev1.Pod, since time.Time) (latest cause) {
	if !target.isWorkload() {
		since = time.Time{}
	}
	for _, pod := range pods {
		fault := likeliest(faultsOf(pod))
		if hasEnded(pod) && fault.class != unknown && !lastChanged(pod).Before(since) {
			latest = fault
			since = lastChanged(pod)
		}
	}
	return latest
}

func lastChanged(pod *corev1.Pod) time.Time {
	times := []time.Time{pod.CreationTimestamp.Time}
	for _, c := range pod.Status.Conditions {
		times = append(times, c.LastTransitionTime.Time)
	}
	return slices.MaxFunc(times, time.Time.Compare)
}

// faultsOf lists what keeps a pod from running, by its status and its events.
func (s relatedObjects) faultsOf(pod *corev1.Pod, since time.Time) []cause {
	faults := faultsOf(pod)
	if pod.Status.Phase != corev1.PodPending {
		return faults
	}
	if fault := setupFault(pod, s.eventsOf(pod.UID, since)); fault.class != unknown {
		faults = append(faults, fault)
	}
	return faults
}

// eventsOf returns the events about an object, oldest first.
func (s relatedObjects) eventsOf(uid types.UID, since time.Time) []corev1.Event {
	var events []corev1.Event
	for _, raw := range s.events {
		if about, _, _ := unstructured.NestedString(raw.Object, "involvedObject", "uid"); about != string(uid) {
			continue
		}
		if event, err := decode[corev1.Event](raw); err == nil && !lastSeen(*event).Before(since) {
			events = append(events, *event)
		}
	}
	slices.SortFunc(events, func(a, b corev1.Event) int {
		return cmp.Or(lastSeen(a).Compare(lastSeen(b)), cmp.Compare(a.Name, b.Name))
	})
	return events
}

// warning returns the latest warning event about an object.
func (s relatedObjects) warning(uid types.UID, since time.Time) cause {
	for _, event := range slices.Backward(s.eventsOf(uid, since)) {
		if event.Type == corev1.EventTypeWarning {
			return cause{class: warned, reason: event.Reason, detail: event.Message}
		}
	}
	return cause{}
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
	result.cause = cmp.Or(result.cause, s.causeOf(goal.Target, object, current, since))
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

package wait

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// waitingClass sorts the reasons that a kubelet gives for a container that does not run.
func waitingClass(reason string) class {
	switch {
	case strings.Contains(reason, "Image"), reason == "RegistryUnavailable", reason == "SignatureValidationFailed":
		return cannotPull
	case strings.Contains(reason, "Err"), strings.HasSuffix(reason, "BackOff"), strings.HasSuffix(reason, "Rejected"):
		return cannotStart
	}
	return unknown
}

// faultsOf lists what keeps a pod from running, by its status. One that is being deleted has none: its containers are meant to exit.
func faultsOf(pod *corev1.Pod) []cause {
	if fault := whyStopped(pod); fault.class != unknown {
		return []cause{fault}
	}
	if pod.DeletionTimestamp != nil || pod.Status.Phase == corev1.PodSucceeded {
		return nil
	}
	faults := conditionFaults(pod)
	for _, container := range containersToJudge(pod) {
		if fault := faultOf(pod, container); fault.class != unknown {
			// failAfter does not time a pod that has ended: its controller makes another or gives up.
			if !hasEnded(pod) {
				fault.pod = pod.Name
				fault.container = container.Name
			}
			faults = append(faults, fault)
		}
	}
	return faults
}

// whyStopped names what has ended a pod from outside: an eviction, a preemption, a deadline, or a node that refused it or shut down.
// Its containers then show only the signal that they got.
func whyStopped(pod *corev1.Pod) cause {
	if pod.Status.Phase != corev1.PodFailed {
		return cause{}
	}
	if pod.Status.Reason != "" {
		return cause{class: stopped, reason: pod.Status.Reason, detail: pod.Status.Message}
	}
	for _, c := range pod.Status.Conditions {
		if c.Type == corev1.DisruptionTarget && c.Status == corev1.ConditionTrue {
			return cause{class: stopped, reason: c.Reason, detail: c.Message}
		}
	}
	return cause{}
}

func conditionFaults(pod *corev1.Pod) []cause {
	var faults []cause
	for _, c := range pod.Status.Conditions {
		switch {
		case c.Status != corev1.ConditionFalse:
		case c.Type == corev1.PodScheduled && c.Reason == corev1.PodReasonUnschedulable:
			// The scheduler goes on to say that preemption does not help either.
			message, _, _ := strings.Cut(c.Message, " preemption:")
			faults = append(faults, cause{class: unschedulable, reason: c.Reason, detail: message, pod: pod.Name})
		case c.Type == corev1.PodScheduled && c.Reason != "", c.Type == corev1.PodReady && c.Reason == "ReadinessGatesNotReady":
			// A gate holds the pod back on purpose, so failAfter does not time it.
			faults = append(faults, cause{class: warned, reason: c.Reason, detail: c.Message})
		}
	}
	return faults
}

func faultOf(pod *corev1.Pod, c corev1.ContainerStatus) cause {
	waiting := c.State.Waiting
	ended := c.State.Terminated
	last := c.LastTerminationState.Terminated
	switch {
	case waiting != nil && (waiting.Reason == "CrashLoopBackOff" || waiting.Reason == "RestartingAllContainers"):
		return crash(c.Name, waiting.Reason, last)
	case waiting != nil && waitingClass(waiting.Reason) != unknown:
		return cause{class: waitingClass(waiting.Reason), reason: waiting.Reason, detail: waiting.Message}
	case ended != nil && ended.ExitCode != 0:
		return crash(c.Name, cmp.Or(ended.Reason, "Error"), ended)
	case ended != nil && mustKeepRunning(pod, c.Name):
		return crash(c.Name, "Completed", ended)
	case ended == nil && last != nil:
		fault := crash(c.Name, "Restarted", last)
		fault.restarted = true
		return fault
	}
	return cause{}
}

func crash(container, reason string, exit *corev1.ContainerStateTerminated) cause {
	fault := cause{class: crashing, reason: reason}
	if exit == nil {
		return fault
	}
	fault.detail = fmt.Sprintf("container %s exited with code %d", container, exit.ExitCode)
	if exit.Reason != "" && !slices.Contains([]string{reason, "Error", "Completed"}, exit.Reason) {
		fault.detail += ", " + exit.Reason
	}
	// A command that could not be started leaves no log.
	if exit.Reason == "StartError" || exit.Reason == "ContainerCannotRun" {
		fault.detail = joinReasons(fault.detail, exit.Message)
	}
	return fault
}

// mustKeepRunning reports whether the kubelet starts a container again even after it has exited with 0.
func mustKeepRunning(pod *corev1.Pod, name string) bool {
	at := slices.IndexFunc(pod.Spec.Containers, func(c corev1.Container) bool { return c.Name == name })
	switch {
	case at < 0:
		return isSidecar(pod, name)
	case pod.Spec.Containers[at].RestartPolicy != nil:
		return *pod.Spec.Containers[at].RestartPolicy == corev1.ContainerRestartPolicyAlways
	}
	return pod.Spec.RestartPolicy == corev1.RestartPolicyAlways
}

// isSidecar reports whether a container is a native sidecar: an init container that runs for as long as the others do.
func isSidecar(pod *corev1.Pod, name string) bool {
	return slices.ContainsFunc(pod.Spec.InitContainers, func(c corev1.Container) bool {
		return c.Name == name && c.RestartPolicy != nil && *c.RestartPolicy == corev1.ContainerRestartPolicyAlways
	})
}

// containersToJudge leaves out the sidecars once the pod's work is over, since the kubelet then stops them.
func containersToJudge(pod *corev1.Pod) []corev1.ContainerStatus {
	mains := pod.Status.ContainerStatuses
	goesOn := len(mains) == 0 || slices.ContainsFunc(mains, func(c corev1.ContainerStatus) bool { return c.State.Terminated == nil })
	if goesOn && !hasEnded(pod) {
		return containersOf(pod)
	}
	return withoutSidecars(pod)
}

func withoutSidecars(pod *corev1.Pod) []corev1.ContainerStatus {
	return slices.DeleteFunc(containersOf(pod), func(c corev1.ContainerStatus) bool { return isSidecar(pod, c.Name) })
}

var (
	// setupFailures are the events about a pod's volumes, devices and network. The pod's status shows only ContainerCreating for them.
	setupFailures = []string{
		"FailedMount", "FailedAttachVolume", "FailedMapVolume", "FailedPrepareDynamicResources",
		"FailedCreatePodSandBox", "FailedCreatePodContainer", "NetworkNotReady",
	}
	// setupProgress are the events that show that a pod has got past those.
	setupProgress = []string{"SuccessfulAttachVolume", "Pulling", "Pulled", "Created", "Started"}
)

// setupFault finds what keeps the kubelet from getting as far as a pod's first container. events are the pod's, oldest first.
func setupFault(pod *corev1.Pod, events []corev1.Event) cause {
	hasBegun := slices.ContainsFunc(containersOf(pod), func(c corev1.ContainerStatus) bool {
		return c.State.Waiting == nil || waitingClass(c.State.Waiting.Reason) != unknown || c.LastTerminationState.Terminated != nil
	})
	hasSandbox := slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReadyToStartContainers && c.Status == corev1.ConditionTrue
	})
	if pod.Status.Phase != corev1.PodPending || pod.DeletionTimestamp != nil || hasBegun || hasSandbox {
		return cause{}
	}
	for _, event := range slices.Backward(events) {
		if !slices.Contains(setupFailures, event.Reason) {
			continue
		}
		// Events have whole seconds, so progress in the same second counts as later.
		passed := slices.ContainsFunc(events, func(other corev1.Event) bool {
			return slices.Contains(setupProgress, other.Reason) && !lastSeen(other).Before(lastSeen(event))
		})
		if passed {
			break
		}
		return cause{class: cannotStart, reason: event.Reason, detail: event.Message, pod: pod.Name}
	}
	return cause{}
}

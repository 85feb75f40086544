package testnode

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// simulatedPod is what the node knows of a pod beyond the API's object.
type simulatedPod struct {
	uid types.UID
	// containers holds the init containers, and then the others.
	containers []*container
	inits      int
	// working says that the pod is one of those in which Only works.
	working bool
}

func newSimulatedPod(pod *corev1.Pod) *simulatedPod {
	p := &simulatedPod{uid: pod.UID, inits: len(pod.Spec.InitContainers)}
	for i, spec := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		sidecar := spec.RestartPolicy != nil && *spec.RestartPolicy == corev1.ContainerRestartPolicyAlways
		p.containers = append(p.containers, &container{
			finite:   !sidecar && (i < p.inits || pod.Spec.RestartPolicy != corev1.RestartPolicyAlways),
			restarts: sidecar || pod.Spec.RestartPolicy != corev1.RestartPolicyNever,
			status:   corev1.ContainerStatus{Name: spec.Name, State: waiting("PodInitializing", "")},
		})
	}
	return p
}

// advance moves the containers on, and returns the time of the next change, or zero.
func (p *simulatedPod) advance(pod *corev1.Pod, now time.Time, behaviour func(image string) Behaviour) (next time.Time) {
	for i, spec := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		c := p.containers[i]
		c.status.Image = spec.Image
		switch wanted := behaviour(spec.Image); {
		case c.ended():
		case pod.DeletionTimestamp != nil:
			c.restarts = false
			c.exit(143, now)
		case !p.initialized(min(i, p.inits)):
		case wanted != c.behaviour:
			c.behaviour = wanted
			c.start(now)
		default:
			c.advance(now)
		}
		if !c.deadline.IsZero() && (next.IsZero() || c.deadline.Before(next)) {
			next = c.deadline
		}
	}
	return next
}

// initialized reports whether the first n init containers let the next container start.
func (p *simulatedPod) initialized(n int) bool {
	return all(p.containers[:n], func(c *container) bool { return c.succeeded() || !c.finite && c.status.Ready })
}

func all(containers []*container, holds func(*container) bool) bool {
	return !slices.ContainsFunc(containers, func(c *container) bool { return !holds(c) })
}

func (p *simulatedPod) phase() corev1.PodPhase {
	inits, mains := p.containers[:p.inits], p.containers[p.inits:]
	switch {
	case all(mains, (*container).succeeded):
		return corev1.PodSucceeded
	case all(mains, (*container).ended), !all(inits, func(c *container) bool { return !c.ended() || c.succeeded() }):
		return corev1.PodFailed
	case all(mains, func(c *container) bool {
		return c.status.State.Waiting == nil || c.status.LastTerminationState.Terminated != nil
	}):
		return corev1.PodRunning
	}
	return corev1.PodPending
}

// report writes the pod's state into status, and keeps the conditions that others have set.
func (p *simulatedPod) report(status *corev1.PodStatus, now time.Time) {
	status.Phase, status.InitContainerStatuses, status.ContainerStatuses = p.phase(), nil, nil
	if status.StartTime == nil {
		status.StartTime = new(metav1.NewTime(now))
	}
	for i, c := range p.containers {
		each := *c.status.DeepCopy()
		if i < p.inits {
			each.Ready = each.Ready || c.succeeded()
			status.InitContainerStatuses = append(status.InitContainerStatuses, each)
		} else {
			status.ContainerStatuses = append(status.ContainerStatuses, each)
		}
	}
	ready := all(p.containers[p.inits:], func(c *container) bool { return c.status.Ready })
	reason := "ContainersNotReady"
	switch status.Phase {
	case corev1.PodSucceeded:
		reason = "PodCompleted"
	case corev1.PodFailed:
		reason = "PodFailed"
	}
	setCondition(status, corev1.PodInitialized, p.initialized(p.inits), "ContainersNotInitialized", now)
	setCondition(status, corev1.ContainersReady, ready, reason, now)
	setCondition(status, corev1.PodReady, ready, reason, now)
}

func setCondition(status *corev1.PodStatus, kind corev1.PodConditionType, holds bool, reasonIfNot string, now time.Time) {
	condition := corev1.PodCondition{Type: kind, Status: corev1.ConditionTrue, LastTransitionTime: metav1.NewTime(now)}
	if !holds {
		condition.Status, condition.Reason = corev1.ConditionFalse, reasonIfNot
	}
	switch i := slices.IndexFunc(status.Conditions, func(c corev1.PodCondition) bool { return c.Type == kind }); {
	case i < 0:
		status.Conditions = append(status.Conditions, condition)
	case status.Conditions[i].Status == condition.Status:
		status.Conditions[i].Reason = condition.Reason
	default:
		status.Conditions[i] = condition
	}
}

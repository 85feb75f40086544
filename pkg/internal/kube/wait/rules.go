package wait

import (
	"fmt"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmright/helmright/pkg/internal/kube/waitrule"
	"github.com/helmright/helmright/pkg/report"
)

type state int

const (
	unseen state = iota
	pending
	met
	failed
)

// verdict is a rule's opinion of a view. The reason continues a sentence that begins with the target.
type verdict struct {
	state  state
	reason string
	// grace is how long to keep waiting if the target had this failure before the wait began.
	grace time.Duration
	// tolerated is set if the target is pending only so that a failure would be seen. The wait does not last for its sake.
	tolerated bool
	// restarted is the pod whose restart has ended a soak.
	restarted *corev1.Pod

	// The rest is filled in from the target's pods and events.
	cause cause
	// limit names the setting that has turned a pending verdict into a failure. advice says what would help.
	limit, advice string
	// absent and faulty are set by a check: the target does not exist, or one of its pods keeps failing.
	absent, faulty bool
	// down is set by a check too: the target is not ready, and neither is any pod of its revision.
	down       bool
	failedPods []report.Trouble
}

var done = verdict{state: met}

func waiting(format string, args ...any) verdict {
	return verdict{state: pending, reason: fmt.Sprintf(format, args...)}
}

func failure(parts ...string) verdict { return verdict{state: failed, reason: joinReasons(parts...)} }

// rule says when the wait for an object is over.
type rule struct {
	judge func(view) verdict
	// dependents is the resource, if any, of the objects under the target's selector that judge needs too.
	dependents schema.GroupVersionResource
}

var (
	podKind         = schema.GroupKind{Kind: "Pod"}
	jobKind         = schema.GroupKind{Group: "batch", Kind: "Job"}
	deploymentKind  = schema.GroupKind{Group: "apps", Kind: "Deployment"}
	statefulSetKind = schema.GroupKind{Group: "apps", Kind: "StatefulSet"}
	daemonSetKind   = schema.GroupKind{Group: "apps", Kind: "DaemonSet"}
	replicaSetKind  = schema.GroupKind{Group: "apps", Kind: "ReplicaSet"}
	controllerKind  = schema.GroupKind{Kind: "ReplicationController"}
	claimKind       = schema.GroupKind{Kind: "PersistentVolumeClaim"}
	serviceKind     = schema.GroupKind{Kind: "Service"}
	definitionKind  = schema.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}

	pods        = corev1.SchemeGroupVersion.WithResource("pods")
	replicaSets = appsv1.SchemeGroupVersion.WithResource("replicasets")
)

// readyRules are those of Helm's kube.ReadyChecker, and a test holds them to it.
// The checker itself fetches an object anew for each verdict, so it cannot use a watch.
var readyRules = map[schema.GroupKind]rule{
	podKind:         {judge: typed(podReady)},
	jobKind:         {judge: typed(jobReady)},
	deploymentKind:  {judge: typed(deploymentReady), dependents: replicaSets},
	statefulSetKind: {judge: typed(statefulSetReady)},
	daemonSetKind:   {judge: typed(daemonSetReady)},
	replicaSetKind:  {judge: typed(replicasReady), dependents: pods},
	controllerKind:  {judge: typed(replicasReady), dependents: pods},
	claimKind:       {judge: typed(claimReady)},
	serviceKind:     {judge: typed(serviceReady)},
	definitionKind:  {judge: typed(definitionReady)},
}

var hookRules = map[schema.GroupKind]rule{
	podKind: {judge: typed(podEnded)},
	jobKind: {judge: typed(jobEnded)},
}

// typed makes a judge of a function on the decoded object, and fails an object that goes before its rule is met.
// Helm counts a hook that is deleted halfway as a success, which it was not.
func typed[T any](judge func(*T, view) verdict) func(view) verdict {
	return func(v view) verdict {
		if v.object == nil {
			return failure("no longer exists")
		}
		object, err := decode[T](v.object)
		if err != nil {
			return failure("cannot be decoded", err.Error())
		}
		result := judge(object, v)
		if v.deleted && result.state == pending {
			return failure("was deleted during the wait")
		}
		return result
	}
}

func gone(v view) verdict {
	if v.object == nil || v.deleted {
		return done
	}
	if finalizers := v.object.GetFinalizers(); len(finalizers) > 0 {
		return waiting("still exists, held by the finalizer %s", strings.Join(finalizers, " and "))
	}
	return waiting("still exists")
}

func jobEnded(job *batchv1.Job, _ view) verdict {
	for _, c := range job.Status.Conditions {
		switch {
		case c.Status != corev1.ConditionTrue:
		case c.Type == batchv1.JobComplete:
			return done
		case c.Type == batchv1.JobFailed:
			return failure("failed", c.Reason, c.Message)
		}
	}
	if s := job.Status; s.Active+s.Succeeded+s.Failed > 0 {
		return waiting("has not finished (pods: %d active, %d succeeded, %d failed)", s.Active, s.Succeeded, s.Failed)
	}
	return waiting("has not finished")
}

// jobReady goes by the Job's conditions first. Helm only counts pods, and so misses a deadline or a failure policy.
func jobReady(job *batchv1.Job, v view) verdict {
	ended := jobEnded(job, v)
	switch {
	case ended.state != pending:
		return ended
	case job.Spec.BackoffLimit != nil && job.Status.Failed > *job.Spec.BackoffLimit:
		return failure("failed", "its pods have failed more often than its backoffLimit allows")
	case job.Spec.Completions == nil || job.Status.Succeeded >= *job.Spec.Completions:
		return done
	}
	return ended
}

// jobNotFailed does not wait for a Job. FailureTarget comes first, and Failed only once the Job's pods have ended.
func jobNotFailed(v view) verdict {
	if v.object == nil {
		return done
	}
	if doomed, is := trueCondition(v.object, string(batchv1.JobFailureTarget)); is {
		return failure("failed", doomed.Reason, doomed.Message)
	}
	job, _ := decode[batchv1.Job](v.object)
	result := jobEnded(job, v)
	result.tolerated = result.state == pending
	return result
}

func podEnded(pod *corev1.Pod, _ view) verdict {
	switch pod.Status.Phase {
	case corev1.PodSucceeded:
		return done
	case corev1.PodFailed:
		return failure("failed", pod.Status.Reason, pod.Status.Message)
	default:
		return waiting("has not finished (%s)", podState(pod))
	}
}

func podReady(pod *corev1.Pod, v view) verdict {
	switch {
	case isPodReady(pod), pod.Status.Phase == corev1.PodSucceeded:
		return done
	case pod.Status.Phase == corev1.PodFailed:
		return podEnded(pod, v)
	}
	return waiting("is not ready (%s)", podState(pod))
}

func claimReady(claim *corev1.PersistentVolumeClaim, _ view) verdict {
	if claim.Status.Phase != corev1.ClaimBound {
		return waiting("is not bound")
	}
	return done
}

func serviceReady(service *corev1.Service, _ view) verdict {
	spec := service.Spec
	switch {
	case spec.Type == corev1.ServiceTypeExternalName:
	case spec.ClusterIP == "":
		return waiting("has no cluster IP")
	case spec.Type == corev1.ServiceTypeLoadBalancer && len(spec.ExternalIPs)+len(service.Status.LoadBalancer.Ingress) == 0:
		return waiting("has no load balancer address")
	}
	return done
}

// definitionReady passes a definition whose names were rejected, as Helm does: it will never be established.
func definitionReady(_ *struct{}, v view) verdict {
	for _, c := range waitrule.Conditions(v.object) {
		if c.Type == "Established" && c.Status == "True" || c.Type == "NamesAccepted" && c.Status == "False" {
			return done
		}
	}
	return waiting("is not established")
}

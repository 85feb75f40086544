package wait

import (
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
)

// longestGrace bounds the second chance of a Deployment that was past its progress deadline before the wait.
const longestGrace = 20 * time.Second

// rolloutRules count pods as kstatus does, and a test holds them to it. kstatus itself would hang on a paused
// Deployment and on a DaemonSet with OnDelete, and would pass a StatefulSet whose pods are ready but not yet available.
var rolloutRules = map[schema.GroupKind]rule{
	deploymentKind:  {judge: typed(deploymentRolledOut)},
	statefulSetKind: {judge: typed(statefulSetRolledOut)},
	daemonSetKind:   {judge: typed(daemonSetRolledOut)},
	replicaSetKind:  {judge: typed(replicasAvailable)},
	controllerKind:  {judge: typed(replicasAvailable)},
	// Helm 3 passes a Job at once if it has no `completions`, which is so when it sets `parallelism`.
	jobKind: {judge: typed(jobEnded)},
}

// replicasAvailable goes by counts, because the pods that an admission controller has refused are in no list.
func replicasAvailable(set *replicated, v view) verdict {
	wanted := wantedPods(v.object)
	available := statusCount(v.object, "availableReplicas")
	switch existing := statusCount(v.object, "replicas"); {
	case set.Status.ObservedGeneration < v.object.GetGeneration():
		return unobserved
	case available < wanted:
		return waiting("has %d of %d pods available", available, wanted)
	case existing > wanted:
		return waiting("is scaling down from %d to %d pods", existing, wanted)
	}
	return done
}

func deploymentRolledOut(deployment *appsv1.Deployment, _ view) verdict {
	replicas := ptr.Deref(deployment.Spec.Replicas, 1)
	status := deployment.Status
	timedOut := slices.ContainsFunc(status.Conditions, func(c appsv1.DeploymentCondition) bool {
		return c.Type == appsv1.DeploymentProgressing && c.Reason == "ProgressDeadlineExceeded"
	})
	switch {
	case deployment.Spec.Paused:
		return done
	case timedOut:
		// The condition of an earlier rollout stays until the controller sees progress, and this write may bring that.
		result := failure("has stopped rolling out", "ProgressDeadlineExceeded")
		result.grace = min(time.Duration(ptr.Deref(deployment.Spec.ProgressDeadlineSeconds, 600))*time.Second, longestGrace)
		if status.ObservedGeneration < deployment.Generation {
			result.state = pending
			result.reason = unobserved.reason
		}
		return result
	case status.ObservedGeneration < deployment.Generation:
		return unobserved
	case status.UpdatedReplicas < replicas:
		return waiting("has %d of %d pods updated", status.UpdatedReplicas, replicas)
	case status.Replicas > status.UpdatedReplicas:
		return waiting("has not replaced %d of its old pods", status.Replicas-status.UpdatedReplicas)
	case status.Replicas > replicas:
		return waiting("is scaling down from %d to %d pods", status.Replicas, replicas)
	case status.AvailableReplicas < status.UpdatedReplicas:
		return waiting("has %d of %d pods available", status.AvailableReplicas, status.UpdatedReplicas)
	}
	return done
}

func partitionOf(set *appsv1.StatefulSet) int32 {
	if rolling := set.Spec.UpdateStrategy.RollingUpdate; rolling != nil {
		return ptr.Deref(rolling.Partition, 0)
	}
	return 0
}

func statefulSetRolledOut(set *appsv1.StatefulSet, v view) verdict {
	result := statefulSetReady(set, v)
	replicas := ptr.Deref(set.Spec.Replicas, 1)
	available := set.Status.AvailableReplicas
	if result.state == met && set.Spec.UpdateStrategy.Type == appsv1.RollingUpdateStatefulSetStrategyType && available < replicas {
		return waiting("has %d of %d pods available", available, replicas)
	}
	return result
}

func daemonSetRolledOut(set *appsv1.DaemonSet, _ view) verdict {
	status := set.Status
	wanted := set.Status.DesiredNumberScheduled
	switch {
	case status.ObservedGeneration < set.Generation:
		return unobserved
	case set.Spec.UpdateStrategy.Type != appsv1.RollingUpdateDaemonSetStrategyType:
	case status.UpdatedNumberScheduled < wanted:
		return waiting("has %d of %d pods updated", status.UpdatedNumberScheduled, wanted)
	case status.NumberAvailable < wanted:
		return waiting("has %d of %d pods available", status.NumberAvailable, wanted)
	}
	return done
}

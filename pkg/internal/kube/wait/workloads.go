package wait

import (
	"cmp"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
)

var unobserved = waiting("has not started its rollout yet")

func deploymentReady(deployment *appsv1.Deployment, v view) verdict {
	if deployment.Spec.Paused {
		return done
	}
	replicas := ptr.Deref(deployment.Spec.Replicas, 1)
	current := currentReplicaSet(deployment, v)
	switch {
	case current == nil:
		return waiting("has no ReplicaSet for its pod template")
	case deployment.Status.ObservedGeneration != deployment.Generation, current.Status.ObservedGeneration != current.Generation:
		return unobserved
	case current.Status.ReadyReplicas < replicas-mayBeUnavailable(deployment.Spec.Strategy, replicas):
		return waiting("has %d of %d pods ready", current.Status.ReadyReplicas, replicas)
	}
	return done
}

// currentReplicaSet picks as the Deployment controller does: the oldest of its own that has its pod template.
func currentReplicaSet(deployment *appsv1.Deployment, v view) *appsv1.ReplicaSet {
	delete(deployment.Spec.Template.Labels, appsv1.DefaultDeploymentUniqueLabelKey)
	var matching []*appsv1.ReplicaSet
	for _, dependent := range v.dependents {
		set, err := decode[appsv1.ReplicaSet](dependent)
		if err != nil || !metav1.IsControlledBy(set, deployment) {
			continue
		}
		delete(set.Spec.Template.Labels, appsv1.DefaultDeploymentUniqueLabelKey)
		if equality.Semantic.DeepEqual(set.Spec.Template, deployment.Spec.Template) {
			matching = append(matching, set)
		}
	}
	if len(matching) == 0 {
		return nil
	}
	return slices.MinFunc(matching, func(a, b *appsv1.ReplicaSet) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	})
}

func mayBeUnavailable(strategy appsv1.DeploymentStrategy, replicas int32) int32 {
	if strategy.RollingUpdate == nil {
		return 0
	}
	unavailable := share(strategy.RollingUpdate.MaxUnavailable, replicas, false)
	if unavailable == 0 && share(strategy.RollingUpdate.MaxSurge, replicas, true) == 0 {
		return 1 // Or the rollout could never begin.
	}
	return unavailable
}

// share resolves a number or a percentage. The server has validated it, so only an unset one is an error, and is 0.
func share(value *intstr.IntOrString, total int32, roundUp bool) int32 {
	scaled, _ := intstr.GetScaledValueFromIntOrPercent(value, int(total), roundUp)
	return int32(scaled)
}

func statefulSetReady(set *appsv1.StatefulSet, _ view) verdict {
	replicas := ptr.Deref(set.Spec.Replicas, 1)
	partition := partitionOf(set)
	status := set.Status
	switch {
	case status.ObservedGeneration != set.Generation:
		return unobserved
	case set.Spec.UpdateStrategy.Type != appsv1.RollingUpdateStatefulSetStrategyType:
	case status.UpdatedReplicas < replicas-partition:
		return waiting("has %d of %d pods updated", status.UpdatedReplicas, replicas-partition)
	case status.ReadyReplicas != replicas:
		return waiting("has %d of %d pods ready", status.ReadyReplicas, replicas)
	case partition == 0 && status.CurrentRevision != status.UpdateRevision:
		return waiting("is still rolling out")
	}
	return done
}

func daemonSetReady(set *appsv1.DaemonSet, _ view) verdict {
	status := set.Status
	rolling := set.Spec.UpdateStrategy.RollingUpdate
	wanted := status.DesiredNumberScheduled
	switch {
	case status.ObservedGeneration != set.Generation:
		return unobserved
	case set.Spec.UpdateStrategy.Type != appsv1.RollingUpdateDaemonSetStrategyType || rolling == nil:
	case status.UpdatedNumberScheduled != wanted:
		return waiting("has %d of %d pods updated", status.UpdatedNumberScheduled, wanted)
	case status.NumberReady < wanted-share(rolling.MaxUnavailable, wanted, true):
		return waiting("has %d of %d pods ready", status.NumberReady, wanted)
	}
	return done
}

// replicated is what a ReplicaSet and a ReplicationController have in common.
type replicated struct {
	Status struct {
		ObservedGeneration int64 `json:"observedGeneration"`
	} `json:"status"`
}

func replicasReady(set *replicated, v view) verdict {
	if set.Status.ObservedGeneration != v.object.GetGeneration() {
		return unobserved
	}
	for _, name := range slices.Sorted(maps.Keys(v.dependents)) {
		if pod, err := decode[corev1.Pod](v.dependents[name]); err != nil || !isPodReady(pod) {
			return waiting("has the pod %s not ready (%s)", name, podState(pod))
		}
	}
	return done
}

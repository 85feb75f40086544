package wait

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/helmright/helmright/pkg/internal/kube/waitrule"
)

// holding is the verdict on a target that is doing well so far.
var holding = verdict{state: pending, reason: "is being watched", tolerated: true}

// Soak watches goals that are met. It fails as soon as one no longer is, or a container of their pods restarts.
// A workload may be scaled meanwhile, and its new pods may take their time.
func (w Waiter) Soak(ctx context.Context, goals []Goal, duration time.Duration) error {
	watched := soakGoals(goals)
	_, err := w.awaitAndHold(ctx, watched, duration)
	if err == nil {
		// A watch may lag or have broken, so fresh reads have the last word.
		_, err = w.await(ctx, watched)
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if failed, ok := errors.AsType[*Error](err); ok {
		// A pod that has restarted may be ready again, and then no diagnosis would show its log.
		if root := &failed.unready[0]; root.restarted != nil {
			root.failedPods = append(root.failedPods, w.describeFailedPod(ctx, root.restarted))
		}
	}
	return err
}

// soakGoals returns goals that are never met, and fail when their target gets worse. Their rules remember what they first saw.
func soakGoals(goals []Goal) []Goal {
	var watched []Goal
	counted := map[Target]bool{}
	for _, goal := range goals {
		if goal.isJob() {
			continue
		}
		if goal.hasPods() && !goal.ignoresPods && !counted[goal.Target] {
			counted[goal.Target] = true
			watched = append(watched, Goal{Target: goal.Target, rule: noRestarts(goal.Target)})
		}
		goal.rule.judge = staysMet(goal)
		watched = append(watched, goal)
	}
	return watched
}

func staysMet(goal Goal) func(view) verdict {
	var first *unstructured.Unstructured
	// leastPods is how many pods must stay ready. It falls when the workload is scaled down, and never rises.
	var leastPods int64
	return func(v view) verdict {
		if first == nil && v.object != nil {
			first = v.object
			leastPods = readyPods(first)
		}
		result := goal.rule.judge(v)
		switch {
		case result.state == failed:
			result.grace = 0
			return result
		case v.object == nil || v.deleted || goal.ignoresPods:
		case goal.isWorkload():
			leastPods = min(leastPods, wantedPods(v.object))
			result = hasReadyPods(v.object, leastPods)
		case goal.isCustom() && !goal.written:
			result = staysReady(first, v.object)
		}
		if result.state == pending {
			return failure(result.reason)
		}
		return holding
	}
}

func hasReadyPods(workload *unstructured.Unstructured, least int64) verdict {
	if readyPods(workload) < least {
		return waiting("has %d of %d pods ready", readyPods(workload), wantedPods(workload))
	}
	return done
}

// staysReady lets an operator reconcile, which it may do at any time.
func staysReady(first, now *unstructured.Unstructured) verdict {
	_, wasReady := trueCondition(first, "Ready")
	if ready, _ := waitrule.ConditionOf(now, "Ready"); wasReady && ready.Status == "False" {
		return waiting("has %s", ready)
	}
	return done
}

// restartCounts holds how often each container had restarted when a soak began.
type restartCounts map[containerID]int32

type containerID struct {
	pod  types.UID
	name string
}

func noRestarts(target Target) rule {
	var before restartCounts
	watch := rule{judge: func(v view) verdict {
		own := ownPods(target, v)
		if before == nil {
			before = countRestarts(own)
		}
		for _, pod := range own {
			if result := before.judge(pod); result.state == failed {
				return result
			}
		}
		return holding
	}}
	if target.isWorkload() {
		watch.dependents = pods
	}
	return watch
}

func countRestarts(pods []*corev1.Pod) restartCounts {
	counts := restartCounts{}
	for _, pod := range pods {
		for _, c := range containersOf(pod) {
			counts[containerID{pod.UID, c.Name}] = c.RestartCount
		}
	}
	return counts
}

// judge also fails a container that has exited and has yet to be started again.
func (before restartCounts) judge(pod *corev1.Pod) verdict {
	if pod.DeletionTimestamp != nil || hasEnded(pod) {
		return holding
	}
	for _, c := range containersToJudge(pod) {
		fault := faultOf(pod, c)
		exited := fault.class == crashing && !fault.restarted
		if exited || c.RestartCount > before[containerID{pod.UID, c.Name}] {
			result := failure(fmt.Sprintf("has a container that did not keep running, %s in the pod %s", c.Name, pod.Name))
			result.cause = fault
			result.restarted = pod
			return result
		}
	}
	return holding
}

// ownPods leaves out the pods that merely match a workload's selector, as those of a chart's hooks and tests often do.
func ownPods(target Target, v view) []*corev1.Pod {
	if v.object == nil {
		return nil
	}
	if !target.isWorkload() {
		pod, _ := decode[corev1.Pod](v.object)
		return []*corev1.Pod{pod}
	}
	var own []*corev1.Pod
	for _, name := range slices.Sorted(maps.Keys(v.dependents)) {
		pod, err := decode[corev1.Pod](v.dependents[name])
		if err == nil && (isOwnedBy(pod, v.object) || target.groupKind() == deploymentKind && isOfDeployment(pod, target.Name)) {
			own = append(own, pod)
		}
	}
	return own
}

// isOfDeployment goes by the name of the pod's ReplicaSet: the Deployment's, shortened if need be, and the template's hash.
func isOfDeployment(pod *corev1.Pod, deployment string) bool {
	suffix := "-" + pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey]
	set := deployment[:min(len(deployment), validation.DNS1123SubdomainMaxLength-len(suffix))] + suffix
	owner := metav1.GetControllerOf(pod)
	return owner != nil && owner.Kind == replicaSetKind.Kind && owner.Name == set
}

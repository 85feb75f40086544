package wait

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/report"
)

// HealthStatus is how a release's objects are doing at one moment.
type HealthStatus struct {
	Health report.Health
	// Cause is empty if they are ready.
	Cause string
	// Broken lists the targets that serve nobody: unready workloads with no ready pod of their revision, and stalled custom resources.
	Broken []Target
}

// ExistenceGoals returns goals that are met as long as the targets exist.
func ExistenceGoals(targets []Target) []Goal {
	goals := make([]Goal, len(targets))
	for i, target := range targets {
		goals[i] = Goal{Target: target, ignoresPods: true, rule: rule{judge: typed(func(_ *struct{}, _ view) verdict { return done })}}
	}
	return goals
}

// Check judges the goals once, without waiting. What is ready costs one read. The error is a target that could not be read.
func (w Waiter) Check(ctx context.Context, goals []Goal) (HealthStatus, error) {
	verdicts := make([]verdict, len(goals))
	errs := make([]error, len(goals))
	kube.Parallel(len(goals), func(i int) { verdicts[i], errs[i] = w.checkGoal(ctx, goals[i]) })
	if at := slices.IndexFunc(errs, func(err error) bool { return err != nil }); at >= 0 {
		return HealthStatus{}, fmt.Errorf("read %s: %w", goals[at].Target, errs[at])
	}
	unready := unreadyTargets(goals, verdicts)
	if len(unready) == 0 {
		return HealthStatus{Health: report.Ready}, nil
	}
	health := report.Progressing
	if at := slices.IndexFunc(unready, func(h unreadyTarget) bool { return h.absent }); at >= 0 {
		health = report.Missing
		unready = slices.Concat(unready[at:at+1], unready[:at], unready[at+1:])
	} else if slices.ContainsFunc(unready, func(h unreadyTarget) bool { return h.state == failed || h.faulty }) {
		health = report.Degraded
	}
	status := HealthStatus{Health: health, Cause: unready[0].String()}
	for i, v := range verdicts {
		if v.down || v.state == failed && !v.absent && goals[i].isCustom() && !goals[i].written {
			status.Broken = append(status.Broken, goals[i].Target)
		}
	}
	if len(unready) > 1 {
		status.Cause += "; also " + describeAll(unready[1:])
	}
	return status, nil
}

// checkGoal judges one goal as things are. Unlike a wait, it counts the pods of earlier revisions.
func (w Waiter) checkGoal(ctx context.Context, goal Goal) (verdict, error) {
	v, err := w.view(ctx, goal)
	if err != nil {
		return verdict{}, err
	}
	result := goal.rule.judge(v)
	switch {
	case v.object == nil && result.state != met:
		return verdict{state: failed, reason: "does not exist", absent: true}, nil
	case v.object == nil:
		return done, nil
	case result.state == met && v.object.GetDeletionTimestamp() != nil:
		return waiting("is being deleted"), nil
	case goal.ignoresPods || result.state == met && !lacksPods(v.object):
		return result, nil
	}
	related := w.listRelated(ctx, goal.Target, v.object)
	since := time.Now().Add(-recentEvents)
	current, old := related.podsOf(goal.Target, v.object, false)
	all := slices.Concat(current, old)
	faulty := slices.ContainsFunc(all, func(pod *corev1.Pod) bool { return related.keepsFailing(pod, since) })
	down := result.state != met && related.hasNoReadyPod(goal.Target, v.object)
	if result.state == met {
		if !faulty {
			return result, nil
		}
		result = waiting("has a pod that is failing")
	}
	result = related.withCause(goal, v.object, result, all, nil, since)
	result.faulty = faulty
	result.down = down
	return result, nil
}

// keepsFailing does not count a pod that runs again after a single restart.
func (s relatedObjects) keepsFailing(pod *corev1.Pod, since time.Time) bool {
	restartsOften := slices.ContainsFunc(containersOf(pod), func(c corev1.ContainerStatus) bool { return c.RestartCount > 1 })
	return slices.ContainsFunc(s.faultsOf(pod, since), func(fault cause) bool {
		return fault.pod != "" && (!fault.restarted || restartsOften)
	})
}

// hasNoReadyPod reports whether a workload lacks a ready pod of its present revision, or a Pod is not ready.
func (s relatedObjects) hasNoReadyPod(target Target, object *unstructured.Unstructured) bool {
	partition, _, _ := unstructured.NestedInt64(object.Object, "spec", "updateStrategy", "rollingUpdate", "partition")
	switch kind := target.groupKind(); {
	case !target.isWorkload():
		return kind == podKind
	case wantedPods(object) == 0:
		return false
	case readyPods(object) == 0:
		return true
	case partition > 0, kind == replicaSetKind, kind == controllerKind:
		return false // Their old pods are meant to stay.
	case s.pods == nil, kind == deploymentKind && s.sets == nil:
		// Without the permission to list them, only the counts can tell.
		return statusCount(object, "updatedReplicas")+statusCount(object, "updatedNumberScheduled") == 0
	}
	current, _ := s.podsOf(target, object, true)
	return !slices.ContainsFunc(current, isPodReady)
}

// lacksPods reports whether a workload has pods that are not ready, as one may that is paused, or is updated OnDelete.
func lacksPods(workload *unstructured.Unstructured) bool {
	return workload.GroupVersionKind().Group == "apps" &&
		readyPods(workload) < statusCount(workload, "replicas")+statusCount(workload, "desiredNumberScheduled")
}

// recheck updates the verdicts that no follower kept current, because an object that was ready early may have crashed since.
func (w Waiter) recheck(ctx context.Context, goals []Goal, verdicts []verdict) {
	if errors.Is(ctx.Err(), context.Canceled) {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), diagnosisLimit)
	defer cancel()
	kube.Parallel(len(goals), func(i int) {
		goal := goals[i]
		last := verdicts[i]
		if last.state == failed || last.state == pending || last.state == met && (goal.isJob() || goal.ignoresPods) {
			return
		}
		if fresh, err := w.checkGoal(ctx, goal); err == nil && fresh.state != met {
			// It did not end the wait, so it is not the first to be named.
			fresh.state = pending
			verdicts[i] = fresh
		}
	})
}

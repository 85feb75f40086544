package wait

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/report"
)

const (
	// diagnosisDelay spares a short wait the cost of watching pods and events.
	diagnosisDelay = 500 * time.Millisecond
	// recentEvents is how long before a wait an event may have been seen and still count. It also allows for clocks that differ.
	recentEvents = 2 * time.Minute
	// namePrefix is how much of a workload's name is sure to begin the names of its pods.
	namePrefix = 40
)

var warningEvents = corev1.SchemeGroupVersion.WithResource("events")

// diagnoser finds out why one target is not ready, while it is waited for. It changes a verdict only under failAfter.
type diagnoser struct {
	waiter Waiter
	goal   Goal
	wake   chan<- struct{}
	began  time.Time

	sets, pods, events *subscription
	// failing holds since when each fault has been seen.
	failing map[faultKey]time.Time
	// failedPods describes pods as they were when they failed, since they may be gone by the end. captured says which failures those were.
	failedPods []report.Trouble
	captured   map[string]bool
	streams    logStreams
}

type faultKey struct {
	pod, container string
}

func newDiagnoser(w Waiter, goal Goal, wake chan<- struct{}) *diagnoser {
	return &diagnoser{waiter: w, goal: goal, wake: wake, began: time.Now(), captured: map[string]bool{}, streams: logStreams{waiter: w}}
}

// sources returns where a target's ReplicaSets, pods and events are. One that it cannot have is zero.
func (w Waiter) sources(target Target) (sets, ownPods, events source) {
	if target.groupKind() == deploymentKind {
		sets = w.source(replicaSets, target.Namespace)
	}
	if target.hasPods() && target.groupKind() != podKind {
		ownPods = w.source(pods, target.Namespace)
	}
	if target.hasPods() || target.groupKind() == claimKind || target.groupKind() == serviceKind {
		events = w.source(warningEvents, target.Namespace)
	}
	// failAfter needs the other events too: only they show that a volume has been mounted after all.
	if w.Health.FailAfter == 0 {
		events.fields = "type=" + corev1.EventTypeWarning
	}
	return sets, ownPods, events
}

// listRelated reads a target's ReplicaSets, pods and events once. It leaves out what it cannot read.
func (w Waiter) listRelated(ctx context.Context, target Target, object *unstructured.Unstructured) (s relatedObjects) {
	sets, ownPods, events := w.sources(target)
	selector := selectorOf(object).String()
	reads := []struct {
		from     source
		selector string
		into     *map[string]*unstructured.Unstructured
	}{{sets, selector, &s.sets}, {ownPods, selector, &s.pods}, {events, "", &s.events}}
	kube.Parallel(len(reads), func(i int) {
		read := reads[i]
		if read.from.client == nil {
			return
		}
		objects, err := read.from.list(ctx, read.selector)
		w.noteRefusal(err)
		*read.into = objects
	})
	return s
}

func (d *diagnoser) subscribe(object *unstructured.Unstructured) {
	prefix := d.goal.Name[:min(len(d.goal.Name), namePrefix)]
	concerns := func(event *unstructured.Unstructured) bool {
		about, _, _ := unstructured.NestedString(event.Object, "involvedObject", "name")
		return strings.HasPrefix(about, prefix)
	}
	sets, ownPods, events := d.waiter.sources(d.goal.Target)
	if d.sets == nil && sets.client != nil {
		d.sets = subscribe(sets, selectedBy(object), d.wake)
	}
	if d.pods == nil && ownPods.client != nil {
		d.pods = subscribe(ownPods, selectedBy(object), d.wake)
	}
	if d.events == nil && events.client != nil && time.Since(d.began) >= diagnosisDelay {
		d.events = subscribe(events, concerns, d.wake)
	}
}

func (d *diagnoser) relatedObjects() relatedObjects {
	latest := func(s *subscription) map[string]*unstructured.Unstructured {
		if s == nil {
			return nil
		}
		state := s.latest()
		// Missing permissions are reported only after a failure, unless failAfter or the logs need the pods now.
		if s != d.events && (d.waiter.Health.FailAfter > 0 || d.goal.logs != noLogs) {
			d.waiter.noteRefusal(state.err)
		}
		return state.objects
	}
	return relatedObjects{sets: latest(d.sets), pods: latest(d.pods), events: latest(d.events)}
}

// readsLogs reports whether pods have to be seen from the start, and ready ones too.
func (d *diagnoser) readsLogs() bool { return d.goal.isJob() || d.goal.hook || d.goal.logs != noLogs }

// explain adds the cause to a pending verdict, or fails it under failAfter. It also says when to ask again at the latest.
func (d *diagnoser) explain(ctx context.Context, v view, result verdict) (verdict, time.Time) {
	if d.goal.ignoresPods || v.object == nil {
		return result, time.Time{}
	}
	var due time.Time
	if time.Since(d.began) < diagnosisDelay {
		due = d.began.Add(diagnosisDelay)
	}
	if due.IsZero() || d.readsLogs() {
		d.subscribe(v.object)
	}
	related := d.relatedObjects()
	current, old := related.podsOf(d.goal.Target, v.object, d.readsLogs())
	d.readLogs(ctx, current)
	result = related.withCause(d.goal, v.object, result, d.podsToDiagnose(current), old, d.began.Add(-recentEvents))

	fault, since := d.longestFault(related, d.podsToDiagnose(current))
	if limit := d.waiter.Health.FailAfter; limit > 0 && !since.IsZero() && !result.tolerated {
		if time.Since(since) >= limit {
			result.state = failed
			result.cause = fault
			result.reason = fmt.Sprintf("has been failing for %s", limit)
			result.limit = "that is the limit set by failAfter"
		}
		due = earliest(due, since.Add(limit))
	}
	return result, due
}

// podsToDiagnose leaves out the pods that are ready, unless they are meant to end.
func (d *diagnoser) podsToDiagnose(pods []*corev1.Pod) []*corev1.Pod {
	return slices.DeleteFunc(slices.Clone(pods), func(pod *corev1.Pod) bool { return isPodReady(pod) && !d.goal.isJob() && !d.goal.hook })
}

// longestFault returns the present fault that has lasted longest. A crash lasts through restarts until the container is ready.
func (d *diagnoser) longestFault(related relatedObjects, pods []*corev1.Pod) (longest cause, since time.Time) {
	failing := map[faultKey]time.Time{}
	for _, pod := range pods {
		for _, fault := range related.faultsOf(pod, d.began.Add(-recentEvents)) {
			key := faultKey{string(pod.UID), fault.container}
			failing[key] = earliest(d.failing[key], time.Now())
			if fault.pod != "" && !fault.restarted && (since.IsZero() || failing[key].Before(since)) {
				longest = fault
				since = failing[key]
			}
		}
	}
	d.failing = failing
	return longest, since
}

// readLogs streams logs, or reads those of pods that have just failed: a Job's controller may be about to delete them.
func (d *diagnoser) readLogs(ctx context.Context, pods []*corev1.Pod) {
	if d.goal.logs == allLogs {
		d.streams.follow(ctx, pods)
	}
	if !d.goal.isJob() && !d.goal.hook && d.goal.logs != failedLogs {
		return
	}
	for _, pod := range pods {
		failure := lastFailure(pod, d.goal.isJob() || d.goal.hook)
		if failure == "" || d.captured[failure] {
			continue
		}
		d.captured[failure] = true
		trouble := d.waiter.describeFailedPod(ctx, pod)
		if len(trouble.Logs) == 0 {
			continue
		}
		if d.goal.logs == failedLogs && d.waiter.Log != nil {
			d.waiter.Log(fmt.Sprintf("log of the failed pod %s:\n%s", pod.Name, strings.Join(trouble.Logs, "\n")))
		}
		d.failedPods = slices.DeleteFunc(d.failedPods, func(earlier report.Trouble) bool { return earlier.Name == pod.Name })
		d.failedPods = append(d.failedPods[max(0, len(d.failedPods)+1-podsShown):], trouble)
	}
}

// lastFailure identifies the latest bad exit in a pod, or its deletion if it was meant to end by itself. It is empty if there is none.
func lastFailure(pod *corev1.Pod, mustEnd bool) string {
	var exits int32
	for _, c := range containersToJudge(pod) {
		exits += c.RestartCount
		if fault := faultOf(pod, c); fault.class == crashing && !fault.restarted {
			exits++
		}
	}
	deleted := pod.DeletionTimestamp != nil
	switch {
	case deleted && !mustEnd, pod.Status.Phase == corev1.PodSucceeded, exits == 0 && !deleted:
		return ""
	default:
		return fmt.Sprint(pod.UID, exits, deleted)
	}
}

// finish closes the subscriptions. It reads the pods once more if the wait ended before the informers could explain it.
func (d *diagnoser) finish(ctx context.Context, v view, last verdict) verdict {
	for _, s := range []*subscription{d.sets, d.pods, d.events} {
		if s != nil {
			s.close()
		}
	}
	waited := d.pods != nil || d.goal.isJob()
	unexplained := last.state == failed && last.limit == ""
	logsUnread := last.state == met && waited && d.goal.logs != noLogs
	if ctx.Err() == nil && v.object != nil && !d.goal.ignoresPods && (unexplained || logsUnread) {
		bounded, cancel := context.WithTimeout(ctx, diagnosisLimit)
		defer cancel()
		related := d.waiter.listRelated(bounded, d.goal.Target, v.object)
		current, old := related.podsOf(d.goal.Target, v.object, true)
		if d.goal.logs != noLogs {
			d.readLogs(ctx, current)
		}
		if unexplained {
			last = related.withCause(d.goal, v.object, last, d.podsToDiagnose(current), old, d.began.Add(-recentEvents))
		}
	}
	d.streams.stop(ctx)
	last.failedPods = d.failedPods
	return last
}

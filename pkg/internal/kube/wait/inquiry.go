package wait

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/report"
)

const (
	// inquiryDelay spares a short wait the cost of watching pods and events.
	inquiryDelay = 500 * time.Millisecond
	// recentEvents is how long before a wait an event may have been seen and still count. It also allows for clocks that differ.
	recentEvents = 2 * time.Minute
	// namePrefix is how much of a workload's name is sure to begin the names of its pods.
	namePrefix = 40
)

var warningEvents = corev1.SchemeGroupVersion.WithResource("events")

// inquiry finds out why one target is not ready, while it is waited for. It changes a verdict only under failAfter.
type inquiry struct {
	waiter Waiter
	goal   Goal
	wake   chan<- struct{}
	began  time.Time

	sets, pods, events *subscription
	// failing holds since when each fault has been seen.
	failing map[faultKey]time.Time
	// witnessed describes pods as they were when they failed, since they may be gone by the end. captured says which failures those were.
	witnessed []report.Trouble
	captured  map[string]bool
	streams   logStreams
}

type faultKey struct {
	class          class
	pod, container string
}

func newInquiry(w Waiter, goal Goal, wake chan<- struct{}) *inquiry {
	return &inquiry{waiter: w, goal: goal, wake: wake, began: time.Now(), captured: map[string]bool{}, streams: logStreams{waiter: w}}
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
		events.fields = "type=" + corev1.EventTypeWarning
	}
	return sets, ownPods, events
}

// survey reads a target's surroundings once. It leaves out what it cannot read.
func (w Waiter) survey(ctx context.Context, target Target, object *unstructured.Unstructured) (s surroundings) {
	var reads sync.WaitGroup
	read := func(into *map[string]*unstructured.Unstructured, from source, selector string) {
		if from.client != nil {
			reads.Go(func() {
				var err error
				*into, _, err = from.list(ctx, selector)
				w.noteRefusal(err)
			})
		}
	}
	sets, ownPods, events := w.sources(target)
	read(&s.sets, sets, selectorOf(object).String())
	read(&s.pods, ownPods, selectorOf(object).String())
	read(&s.events, events, "")
	reads.Wait()
	return s
}

func (q *inquiry) subscribe(object *unstructured.Unstructured) {
	prefix := q.goal.Name[:min(len(q.goal.Name), namePrefix)]
	concerns := func(event *unstructured.Unstructured) bool {
		about, _, _ := unstructured.NestedString(event.Object, "involvedObject", "name")
		return strings.HasPrefix(about, prefix)
	}
	sets, ownPods, events := q.waiter.sources(q.goal.Target)
	if q.sets == nil && sets.client != nil {
		q.sets = subscribe(sets, selectedBy(object), q.wake)
	}
	if q.pods == nil && ownPods.client != nil {
		q.pods = subscribe(ownPods, selectedBy(object), q.wake)
	}
	if q.events == nil && events.client != nil && time.Since(q.began) >= inquiryDelay {
		q.events = subscribe(events, concerns, q.wake)
	}
}

func (q *inquiry) surroundings() surroundings {
	latest := func(s *subscription) map[string]*unstructured.Unstructured {
		if s == nil {
			return nil
		}
		state := s.latest()
		// The notice waits for a failure, unless the release has asked for something that takes pods.
		if s != q.events && (q.waiter.Health.FailAfter > 0 || q.goal.logs != noLogs) {
			q.waiter.noteRefusal(state.err)
		}
		return state.objects
	}
	return surroundings{sets: latest(q.sets), pods: latest(q.pods), events: latest(q.events)}
}

// readsLogs reports whether pods have to be seen from the start, and ready ones too.
func (q *inquiry) readsLogs() bool { return q.goal.isJob() || q.goal.hook || q.goal.logs != noLogs }

// explain adds the cause to a pending verdict, or fails it under failAfter. It also says when to ask again at the latest.
func (q *inquiry) explain(ctx context.Context, v view, result verdict) (verdict, time.Time) {
	if q.goal.bare || v.object == nil {
		return result, time.Time{}
	}
	var due time.Time
	if time.Since(q.began) < inquiryDelay {
		due = q.began.Add(inquiryDelay)
	}
	if due.IsZero() || q.readsLogs() {
		q.subscribe(v.object)
	}
	near := q.surroundings()
	current, old := near.podsOf(q.goal.Target, v.object, q.readsLogs())
	q.readLogs(ctx, current)
	result = near.account(q.goal, v.object, result, q.suspects(current), old, q.began.Add(-recentEvents))

	fault, since := q.longestFault(q.suspects(current))
	if limit := q.waiter.Health.FailAfter; limit > 0 && !since.IsZero() {
		if time.Since(since) >= limit {
			result.state, result.cause = failed, fault
			result.reason = fmt.Sprintf("has been failing for %s", limit)
			result.limit = "that is the limit set by failAfter"
		}
		due = earliest(due, since.Add(limit))
	}
	return result, due
}

// suspects leaves out the pods that are ready, unless they are meant to end.
func (q *inquiry) suspects(pods []*corev1.Pod) []*corev1.Pod {
	return slices.DeleteFunc(slices.Clone(pods), func(pod *corev1.Pod) bool { return isPodReady(pod) && !q.goal.isJob() && !q.goal.hook })
}

// longestFault returns the present fault that has lasted longest. A crash lasts through restarts until the container is ready.
func (q *inquiry) longestFault(pods []*corev1.Pod) (longest cause, since time.Time) {
	failing := map[faultKey]time.Time{}
	for _, pod := range pods {
		for _, fault := range faultsOf(pod) {
			key := faultKey{fault.class, string(pod.UID), fault.container}
			failing[key] = earliest(q.failing[key], time.Now())
			if fault.pod != "" && !fault.between && (since.IsZero() || failing[key].Before(since)) {
				longest, since = fault, failing[key]
			}
		}
	}
	q.failing = failing
	return longest, since
}

// readLogs streams logs, or reads those of pods that have just failed: a Job's controller may be about to delete them.
func (q *inquiry) readLogs(ctx context.Context, pods []*corev1.Pod) {
	if q.goal.logs == allLogs {
		q.streams.follow(ctx, pods)
	}
	if !q.goal.isJob() && !q.goal.hook && q.goal.logs != failedLogs {
		return
	}
	for _, pod := range pods {
		failure := lastFailure(pod, q.goal.isJob() || q.goal.hook)
		if failure == "" || q.captured[failure] {
			continue
		}
		q.captured[failure] = true
		trouble := q.waiter.witness(ctx, pod)
		if len(trouble.Logs) == 0 {
			continue
		}
		if q.goal.logs == failedLogs && q.waiter.Log != nil {
			q.waiter.Log(fmt.Sprintf("log of the failed pod %s:\n%s", pod.Name, strings.Join(trouble.Logs, "\n")))
		}
		q.witnessed = slices.DeleteFunc(q.witnessed, func(earlier report.Trouble) bool { return earlier.Name == pod.Name })
		q.witnessed = append(q.witnessed[max(0, len(q.witnessed)+1-podsShown):], trouble)
	}
}

// lastFailure identifies the latest bad exit in a pod, or its deletion if it was meant to end by itself. It is empty if there is none.
func lastFailure(pod *corev1.Pod, mustEnd bool) string {
	var exits int32
	for _, c := range containersOf(pod) {
		exits += c.RestartCount
		if fault := faultOf(c); fault.class == crashing && !fault.between {
			exits++
		}
	}
	switch deleted := pod.DeletionTimestamp != nil; {
	case deleted && !mustEnd, pod.Status.Phase == corev1.PodSucceeded, exits == 0 && !deleted:
		return ""
	default:
		return fmt.Sprint(pod.UID, exits, deleted)
	}
}

// conclude ends the inquiry. What came faster than the feeds could tell of it is read now.
func (q *inquiry) conclude(ctx context.Context, v view, last verdict) verdict {
	for _, s := range []*subscription{q.sets, q.pods, q.events} {
		if s != nil {
			s.close()
		}
	}
	waited := q.pods != nil || q.goal.isJob()
	unexplained := last.state == failed && last.limit == ""
	if ctx.Err() == nil && v.object != nil && !q.goal.bare && (unexplained || last.state == met && waited && q.goal.logs != noLogs) {
		bounded, cancel := context.WithTimeout(ctx, diagnosisLimit)
		defer cancel()
		near := q.waiter.survey(bounded, q.goal.Target, v.object)
		current, old := near.podsOf(q.goal.Target, v.object, true)
		if q.goal.logs != noLogs {
			q.readLogs(ctx, current)
		}
		if unexplained {
			last = near.account(q.goal, v.object, last, q.suspects(current), old, q.began.Add(-recentEvents))
		}
	}
	q.streams.stop(ctx)
	last.witnessed = q.witnessed
	return last
}

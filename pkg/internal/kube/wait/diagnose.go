package wait

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"

	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/waitrule"
	"github.com/helmright/helmright/pkg/report"
)

const (
	diagnosisLimit = 3 * time.Second
	podsShown      = 3
	eventsShown    = 5
	causesShown    = 4
)

// Explain diagnoses one target for each of the first few causes of a failed wait.
// It adds the pods that failed during the wait, where those or their logs are gone by now.
func (w Waiter) Explain(ctx context.Context, failed *Error) []report.Trouble {
	groups := grouped(failed.unready)
	found := make([][]report.Trouble, min(len(groups), causesShown))
	kube.Parallel(len(found), func(i int) {
		found[i] = w.diagnose(ctx, groups[i][0].Target)
		for _, earlier := range groups[i][0].failedPods {
			at := slices.IndexFunc(found[i], func(now report.Trouble) bool { return now.Kind == earlier.Kind && now.Name == earlier.Name })
			if at < 0 {
				found[i] = append(found[i], earlier)
			} else if len(found[i][at].Logs) == 0 {
				found[i][at].Logs = earlier.Logs
			}
		}
	})
	return slices.Concat(found...)
}

// diagnose gathers what the cluster says about a target, and about a few of its pods that are in trouble.
// It is called when a wait has failed, so it outlives ctx, by three seconds at most. What it cannot read it leaves out.
func (w Waiter) diagnose(ctx context.Context, target Target) []report.Trouble {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), diagnosisLimit)
	defer cancel()
	object, err := w.get(ctx, target)
	if err != nil {
		summary := joinReasons("cannot be read", err.Error())
		if apierrors.IsNotFound(err) {
			summary = "no longer exists"
		}
		return []report.Trouble{{Kind: target.Kind, Namespace: target.Namespace, Name: target.Name, Summary: summary}}
	}

	subjects := w.subjects(ctx, target, object)
	troubles := make([]report.Trouble, len(subjects))
	kube.Parallel(len(subjects), func(i int) { troubles[i] = w.describe(ctx, subjects[i]) })
	return troubles
}

// subject is an object worth describing.
type subject struct {
	object  *unstructured.Unstructured
	summary string
}

// subjects returns the target, a ReplicaSet of it that cannot make pods, and its newest pods that are not well.
func (w Waiter) subjects(ctx context.Context, target Target, object *unstructured.Unstructured) []subject {
	rule := completeRule(target)
	v := view{object: object}
	var sets, candidates []*unstructured.Unstructured
	var err error
	switch {
	case target.groupKind() == deploymentKind:
		sets, err = w.owned(ctx, object, replicaSets)
		candidates = w.podsOfSets(ctx, sets)
	case target.hasPods() && target.groupKind() != podKind:
		candidates, err = w.owned(ctx, object, pods)
		v.dependents = byName(candidates)
	case target.isCustom():
		rule.judge = typed(kstatusCurrent)
	}
	w.noteRefusal(err)

	subjects := []subject{{object, summarize(rule, v)}}
	for _, set := range sets {
		if _, failing := trueCondition(set, "ReplicaFailure"); failing {
			subjects = append(subjects, subject{set, "cannot make its pods"})
		}
	}
	return append(subjects, troubledPods(candidates, target.isJob())...)
}

func byName(objects []*unstructured.Unstructured) map[string]*unstructured.Unstructured {
	named := map[string]*unstructured.Unstructured{}
	for _, object := range objects {
		named[object.GetName()] = object
	}
	return named
}

// podsOfSets asks only about the ReplicaSets that are in use: a Deployment keeps ten old ones.
func (w Waiter) podsOfSets(ctx context.Context, sets []*unstructured.Unstructured) []*unstructured.Unstructured {
	var all []*unstructured.Unstructured
	for _, set := range sets {
		if replicas, _, _ := unstructured.NestedInt64(set.Object, "spec", "replicas"); replicas > 0 {
			owned, err := w.owned(ctx, set, pods)
			w.noteRefusal(err)
			all = append(all, owned...)
		}
	}
	return all
}

func summarize(r rule, v view) string {
	if v.object.GetDeletionTimestamp() != nil {
		return gone(v).reason
	}
	if r.judge != nil {
		if result := r.judge(v); result.state != met {
			return result.reason
		}
	}
	return "shows no other fault"
}

// troubledPods counts a Job's running pod among them even though it is ready, since its log says what takes so long.
func troubledPods(candidates []*unstructured.Unstructured, mustEnd bool) []subject {
	judge := typed(podReady)
	if mustEnd {
		judge = typed(podEnded)
	}
	// Pods that have failed come last, or a few old evictions would crowd out the pod that is in trouble now.
	candidates = slices.Concat(slices.DeleteFunc(slices.Clone(candidates), hasFailed),
		slices.DeleteFunc(slices.Clone(candidates), func(pod *unstructured.Unstructured) bool { return !hasFailed(pod) }))
	var troubled []subject
	for _, pod := range candidates {
		if result := judge(view{object: pod}); result.state != met && len(troubled) < podsShown {
			troubled = append(troubled, subject{pod, result.reason})
		}
	}
	return troubled
}

func hasFailed(pod *unstructured.Unstructured) bool {
	phase, _, _ := unstructured.NestedString(pod.Object, "status", "phase")
	return phase == string(corev1.PodFailed)
}

func (w Waiter) describe(ctx context.Context, s subject) report.Trouble {
	trouble := report.Trouble{
		Kind: s.object.GetKind(), Namespace: s.object.GetNamespace(), Name: s.object.GetName(),
		Summary: s.summary, Events: w.warnings(ctx, s.object),
	}
	isPod := s.object.GroupVersionKind().GroupKind() == podKind
	for _, c := range waitrule.Conditions(s.object) {
		if !isPod || c.Status != "True" || c.Reason != "" { // A pod lists each step that went well.
			trouble.Conditions = append(trouble.Conditions, c.String())
		}
	}
	if !isPod {
		return trouble
	}
	if pod, err := decode[corev1.Pod](s.object); err == nil {
		trouble.Containers = describeContainers(pod)
		trouble.Logs = w.lastLines(ctx, pod, false)
	}
	return trouble
}

func describeContainers(pod *corev1.Pod) []string {
	var lines []string
	for _, container := range containersOf(pod) {
		lines = append(lines, describeContainer(container))
	}
	return lines
}

func describeContainer(c corev1.ContainerStatus) string {
	text := c.Name + " is running"
	switch {
	case c.State.Waiting != nil:
		text = joinReasons(c.Name+" is waiting", c.State.Waiting.Reason, c.State.Waiting.Message)
	case c.State.Terminated != nil:
		text = c.Name + " " + describeExit(c.State.Terminated)
	case !c.Ready:
		text += " but not ready"
	}
	if last := c.LastTerminationState.Terminated; last != nil {
		text += fmt.Sprintf(" (restarts: %d; it last %s)", c.RestartCount, describeExit(last))
	}
	return text
}

func describeExit(exit *corev1.ContainerStateTerminated) string {
	return joinReasons(fmt.Sprintf("exited with code %d", exit.ExitCode), exit.Reason, exit.Message)
}

// warnings returns the latest warning events about an object, oldest first.
func (w Waiter) warnings(ctx context.Context, object *unstructured.Unstructured) []string {
	about := fields.Set{"involvedObject.kind": object.GetKind(), "involvedObject.name": object.GetName(), "type": corev1.EventTypeWarning}
	list, err := w.Client.CoreV1().Events(cmp.Or(object.GetNamespace(), metav1.NamespaceDefault)).
		List(ctx, metav1.ListOptions{FieldSelector: about.String()})
	if err != nil {
		if object.GetNamespace() != "" { // A tenant is not expected to read the default namespace.
			w.noteRefusal(err)
		}
		return nil
	}
	// Events outlive their object, and a hook is made again under the same name.
	events := slices.DeleteFunc(list.Items, func(e corev1.Event) bool {
		return e.InvolvedObject.UID != "" && e.InvolvedObject.UID != object.GetUID()
	})
	slices.SortStableFunc(events, func(a, b corev1.Event) int { return lastSeen(a).Compare(lastSeen(b)) })
	var lines []string
	for _, event := range events[max(0, len(events)-eventsShown):] {
		line := joinReasons(event.Reason, event.Message)
		if event.Count > 1 {
			line += fmt.Sprintf(" (%d times)", event.Count)
		}
		lines = append(lines, line)
	}
	return lines
}

func lastSeen(event corev1.Event) time.Time {
	if event.Series != nil {
		return event.Series.LastObservedTime.Time
	}
	return cmp.Or(event.LastTimestamp, event.CreationTimestamp).Time
}

// lastLines returns the end of the log of each container that has run and has not ended well.
// For one that has been restarted, that is the log of the run that failed.
func (w Waiter) lastLines(ctx context.Context, pod *corev1.Pod, justFailed bool) []string {
	var lines []string
	for _, c := range containersToJudge(pod) {
		crashed := c.State.Terminated == nil && c.LastTerminationState.Terminated != nil && (!c.Ready || justFailed)
		exitedBadly := c.State.Terminated != nil && faultOf(pod, c).class == crashing
		healthySidecar := c.Ready && !isPodReady(pod)
		if crashed || exitedBadly || c.State.Running != nil && !healthySidecar {
			lines = append(lines, w.tail(ctx, pod, c.Name, crashed)...)
		}
	}
	return lines
}

// describeFailedPod describes a pod that has just failed. It goes on if the wait ends meanwhile, since that is when it is needed.
func (w Waiter) describeFailedPod(ctx context.Context, pod *corev1.Pod) report.Trouble {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), diagnosisLimit)
	defer cancel()
	return report.Trouble{
		Kind: "Pod", Namespace: pod.Namespace, Name: pod.Name, Summary: "failed during the wait",
		Containers: describeContainers(pod), Logs: w.lastLines(ctx, pod, true),
	}
}

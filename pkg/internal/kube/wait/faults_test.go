package wait

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/helmright/helmright/pkg/internal/spec"
)

func parseObject(t *testing.T, text string) *unstructured.Unstructured {
	t.Helper()
	raw, err := yaml.YAMLToJSON([]byte(text))
	object := &unstructured.Unstructured{}
	if err == nil {
		err = object.UnmarshalJSON(raw)
	}
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return object
}

// podWith returns a pod as an informer keeps it. It has the init container "init", the sidecar "proxy" and the container "main".
func podWith(t *testing.T, restartPolicy, status string) *corev1.Pod {
	t.Helper()
	object := parseObject(t, fmt.Sprintf(`{kind: Pod, metadata: {name: p, uid: p}, spec: {restartPolicy: %s, containers: [{name: main}],
  initContainers: [{name: init}, {name: proxy, restartPolicy: Always}]}, status: {%s}}`, restartPolicy, status))
	pod, err := decode[corev1.Pod](source{resource: pods}.trim(object))
	if err != nil {
		t.Fatal(err)
	}
	return pod
}

func mainIs(state string) string {
	return ", containerStatuses: [{name: main, state: {" + state + "}}]"
}
func initIs(state string) string {
	return ", initContainerStatuses: [{name: init, state: {" + state + "}}]"
}
func proxyIs(state string) string {
	return ", initContainerStatuses: [{name: proxy, state: {" + state + "}}]"
}
func waits(reason string) string { return "waiting: {reason: " + reason + "}" }
func exits(code int) string      { return fmt.Sprintf("terminated: {exitCode: %d}", code) }

const runs = "running: {}"

func TestStatesThatAKubeletGives(t *testing.T) {
	for _, c := range []struct {
		name, policy, status string
		// cause begins the cause's text. timed says that failAfter counts it, and running that a retry waits for the pod.
		cause          string
		timed, running bool
	}{
		{"starting", "Always", "phase: Pending" + mainIs(waits("ContainerCreating")), "", false, false},
		{"init runs", "Never", "phase: Pending" + initIs(runs) + mainIs(waits("PodInitializing")), "", false, true},
		{"init is done", "Always", "phase: Running" + initIs(exits(0)) + mainIs(runs), "", false, true},
		{"init fails", "Always", "phase: Pending" + initIs(exits(2)), "Error: container init exited with code 2", true, false},
		{"only a sidecar runs", "Never", "phase: Pending" + proxyIs(runs) + mainIs(waits("ErrImagePull")), "ErrImagePull", true, false},
		{"sidecar was stopped", "Never", "phase: Failed" + proxyIs(exits(143)) + mainIs(exits(3)), "Error: container main", false, false},
		{"sidecar is being stopped", "Never", "phase: Running" + proxyIs(exits(143)) + mainIs(exits(0)), "", false, false},
		{"sidecar exits by itself", "Never", "phase: Running" + proxyIs(exits(0)) + mainIs(runs), "Completed: container proxy", true, true},
		{"server exits with 0", "Always", "phase: Running" + mainIs(exits(0)), "Completed: container main exited with code 0", true, false},
		{"task exits with 0", "OnFailure", "phase: Running" + mainIs(exits(0)), "", false, false},
		{"no such command", "Always", "phase: Running" + mainIs("terminated: {exitCode: 128, reason: StartError, message: no sh}"),
			"StartError: container main exited with code 128: no sh", true, false},
		{"hook fails", "Always", "phase: Running" + mainIs(waits("PostStartHookError")), "PostStartHookError", true, false},
		{"all restart", "Never", "phase: Running" + mainIs(waits("RestartingAllContainers")), "RestartingAllContainers", true, false},
		{"evicted", "Always", "phase: Failed, reason: Evicted, message: no disk" + mainIs(exits(137)), "Evicted: no disk", false, false},
		{"refused by the node", "Always", "phase: Failed, reason: OutOfcpu", "OutOfcpu", false, false},
		{"preempted", "Never", "phase: Failed, conditions: [{type: DisruptionTarget, status: 'True', reason: PreemptionByScheduler}]" +
			mainIs(exits(143)), "PreemptionByScheduler", false, false},
		{"gated", "Always", "phase: Pending, conditions: [{type: PodScheduled, status: 'False', reason: SchedulingGated}]",
			"SchedulingGated", false, false},
		{"held by a readiness gate", "Always", "phase: Running, conditions: [{type: Ready, status: 'False', reason: ReadinessGatesNotReady}]" +
			mainIs(runs), "ReadinessGatesNotReady", false, true},
	} {
		pod := podWith(t, c.policy, c.status)
		got := likeliest(faultsOf(pod))
		if !strings.HasPrefix(got.String(), c.cause) || (got.class == unknown) != (c.cause == "") || (got.pod != "") != c.timed {
			t.Errorf("%s: got %#v, want %q, timed %v", c.name, got, c.cause, c.timed)
		}
		if isRunning(pod) != c.running {
			t.Errorf("%s: running is %v", c.name, !c.running)
		}
	}
}

// eventsAbout makes an event about the pod "p" for each reason, a second apart.
func eventsAbout(t *testing.T, reasons ...string) relatedObjects {
	related := relatedObjects{events: map[string]*unstructured.Unstructured{}}
	for i, reason := range reasons {
		kind := map[bool]string{true: "Warning", false: "Normal"}[strings.HasPrefix(reason, "Failed") || reason == "Unhealthy"]
		related.events[fmt.Sprint(i)] = parseObject(t, fmt.Sprintf(
			"{kind: Event, involvedObject: {uid: p}, type: %s, reason: %s, lastTimestamp: '2026-01-01T00:00:0%dZ'}", kind, reason, i))
	}
	return related
}

func TestVolumeCountsAsFailingUntilThePodGetsFurther(t *testing.T) {
	creating := "phase: Pending" + mainIs(waits("ContainerCreating"))
	for _, c := range []struct{ status, events, want string }{
		{creating, "Scheduled FailedMount", "FailedMount"},
		{creating, "FailedAttachVolume SuccessfulAttachVolume FailedCreatePodSandBox", "FailedCreatePodSandBox"},
		{creating, "FailedMount Pulling", ""},
		{creating, "FailedScheduling Scheduled", ""},
		{creating + ", conditions: [{type: PodReadyToStartContainers, status: 'True'}]", "FailedMount", ""},
		{"phase: Pending" + initIs(runs) + mainIs(waits("PodInitializing")), "FailedMount", ""},
	} {
		got := likeliest(eventsAbout(t, strings.Fields(c.events)...).faultsOf(podWith(t, "Always", c.status), time.Time{}))
		if got.reason != c.want || (got.pod != "") != (c.want != "") {
			t.Errorf("%s after %s: got %#v", c.status, c.events, got)
		}
	}
}

func targetOfKind(kind schema.GroupKind) Target {
	return Target{Resource: schema.GroupVersionResource{Group: kind.Group}, Kind: kind.Kind}
}

func TestEvictedPodDoesNotHideThePresentCause(t *testing.T) {
	since := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	evicted := func(year int) *corev1.Pod {
		return podWith(t, "Always", fmt.Sprintf(
			"phase: Failed, reason: Evicted, conditions: [{type: Ready, status: 'False', lastTransitionTime: '%d-06-01T00:00:00Z'}]", year))
	}
	unready := podWith(t, "Always", "phase: Running"+mainIs(runs))
	for _, c := range []struct {
		kind   schema.GroupKind
		pods   []*corev1.Pod
		events []string
		want   string
	}{
		{deploymentKind, []*corev1.Pod{evicted(2026), unready}, []string{"Unhealthy"}, "Unhealthy"},
		{deploymentKind, []*corev1.Pod{evicted(2026), unready}, nil, "Evicted"},
		{deploymentKind, []*corev1.Pod{evicted(2025), unready}, nil, ""},
		{jobKind, []*corev1.Pod{evicted(2025)}, nil, "Evicted"},
	} {
		object := parseObject(t, "{kind: Any, metadata: {uid: owner}}")
		if got := eventsAbout(t, c.events...).causeOf(targetOfKind(c.kind), object, c.pods, since); got.reason != c.want {
			t.Errorf("%s with the events %v: got %q, want %q", c.kind, c.events, got, c.want)
		}
	}
}

func TestRulesOfEachHelm(t *testing.T) {
	const balancer = "{apiVersion: v1, kind: Service, spec: {type: LoadBalancer, clusterIP: 127.64.0.2}}"
	rollout := func(observed string) string {
		return "{apiVersion: argoproj.io/v1, kind: Rollout, metadata: {generation: 2}, status: {observedGeneration: '" + observed + "'}}"
	}
	for text, want := range map[string][2]state{
		balancer:     {pending, met},
		rollout("1"): {met, pending},
		rollout("2"): {met, met},
		"{apiVersion: a.test/v1, kind: Widget, status: {conditions: [{type: Stalled, status: 'True'}]}}": {failed, failed},
		"{apiVersion: v1, kind: Pod, status: {phase: Succeeded}}":                                        {met, met},
		"{apiVersion: v1, kind: Pod, status: {phase: Failed}}":                                           {failed, failed},
		"{apiVersion: v1, kind: ReplicationController, spec: {replicas: 2}}":                             {pending, pending},
		"{apiVersion: batch/v1, kind: Job, spec: {parallelism: 2}, status: {active: 1, succeeded: 1}}":   {pending, pending},
		"{apiVersion: batch/v1, kind: Job, status: {conditions: [{type: Complete, status: 'True'}]}}":    {met, met},
	} {
		object := parseObject(t, text)
		for i, helm4 := range []bool{false, true} {
			goals := ReadyGoals(spec.Options{Helm4: helm4, WaitForJobs: true}, []Target{targetOfKind(object.GroupVersionKind().GroupKind())})
			if got := goals[0].rule.judge(view{object: object}); got.state != want[i] {
				t.Errorf("%s, Helm 4 %v: got %+v, want state %d", text, helm4, got, want[i])
			}
		}
	}
}

func TestCustomResourceThatWasReadyMustBeReadyAgain(t *testing.T) {
	widget := func(generation int, condition string) *unstructured.Unstructured {
		return parseObject(t, fmt.Sprintf("{kind: Widget, metadata: {generation: %d}, status: {conditions: [{%s}]}}", generation, condition))
	}
	const ready, unready = "type: Ready, status: 'True', observedGeneration: 1", "type: Ready, status: 'False'"
	tried := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	for name, c := range map[string]struct {
		update Update
		now    *unstructured.Unstructured
		want   state
	}{
		"not seen yet": {Update{Before: widget(1, ready)}, widget(2, ready), pending},
		"broken":       {Update{Before: widget(1, ready)}, widget(2, unready), pending},
		"ready again":  {Update{Before: widget(1, ready)}, widget(2, "type: Ready, status: 'True', observedGeneration: 2"), met},
		"not changed":  {Update{Before: widget(1, ready)}, widget(1, unready), met},
		"never ready":  {Update{Before: widget(1, unready)}, widget(2, unready), met},
		"stalled":      {Update{Before: widget(1, unready)}, widget(1, "type: Stalled, status: 'True'"), failed},
		"broken by a failed attempt": {
			Update{Before: widget(2, unready+", lastTransitionTime: '2026-01-01T00:00:09Z'"), TriedSince: tried}, widget(2, unready), pending},
		"unready before that attempt": {
			Update{Before: widget(2, unready+", lastTransitionTime: '2025-01-01T00:00:00Z'"), TriedSince: tried}, widget(2, unready), met},
	} {
		if got := c.update.judge(view{object: c.now}); got.state != c.want {
			t.Errorf("%s: got %+v, want state %d", name, got, c.want)
		}
	}
}

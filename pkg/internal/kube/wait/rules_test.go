package wait

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/fluxcd/cli-utils/pkg/kstatus/status"
	"helm.sh/helm/v3/pkg/kube"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/cli-runtime/pkg/resource"
	"k8s.io/client-go/kubernetes/fake"

	"github.com/helmright/helmright/pkg/internal/kube/waitrule"
)

// dice makes random objects. Each maker returns the target first, then its dependents.
type dice struct{ *rand.Rand }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

var (
	diceLabels   = map[string]string{"app": "a"}
	diceSelector = &metav1.LabelSelector{MatchLabels: diceLabels}
)

func (d dice) count() int32    { return d.Int32N(4) }
func (d dice) observed() int64 { return pick[int64](d, 2, 2, 2, 1) }

func (d dice) share() *intstr.IntOrString {
	return new(pick(d, intstr.FromInt32(0), intstr.FromInt32(1), intstr.FromInt32(9), intstr.FromString("25%"), intstr.FromString("50%")))
}

func diceMeta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: name, Namespace: "ns", UID: "target", Generation: 2, Labels: diceLabels}
}

func (d dice) deployment() []runtime.Object {
	deployment := &appsv1.Deployment{ObjectMeta: diceMeta("a"), Status: appsv1.DeploymentStatus{ObservedGeneration: d.observed()}}
	deployment.Spec = appsv1.DeploymentSpec{
		Replicas: new(d.count()), Paused: d.IntN(10) == 0, Selector: diceSelector, Template: podTemplate(diceLabels),
		Strategy: pick(d, appsv1.DeploymentStrategy{Type: "Recreate"},
			appsv1.DeploymentStrategy{
				Type: "RollingUpdate", RollingUpdate: &appsv1.RollingUpdateDeployment{MaxSurge: d.share(), MaxUnavailable: d.share()},
			}),
	}
	objects := []runtime.Object{deployment}
	for i := range d.count() {
		set := &appsv1.ReplicaSet{
			ObjectMeta: diceMeta(fmt.Sprint("set-", i)), Status: appsv1.ReplicaSetStatus{ObservedGeneration: d.observed(), ReadyReplicas: d.count()},
		}
		set.CreationTimestamp = metav1.Unix(int64(1+d.count()), 0)
		set.OwnerReferences = []metav1.OwnerReference{{UID: pick(d, deployment.UID, deployment.UID, "other"), Controller: new(true)}}
		set.Spec.Template = podTemplate(map[string]string{"app": pick(d, "a", "a", "old"), appsv1.DefaultDeploymentUniqueLabelKey: set.Name})
		objects = append(objects, set)
	}
	return objects
}

func (d dice) statefulSet() []runtime.Object {
	return []runtime.Object{&appsv1.StatefulSet{
		ObjectMeta: diceMeta("a"),
		Spec: appsv1.StatefulSetSpec{Replicas: new(d.count()), UpdateStrategy: pick(d,
			appsv1.StatefulSetUpdateStrategy{Type: "OnDelete"}, appsv1.StatefulSetUpdateStrategy{Type: "RollingUpdate"},
			appsv1.StatefulSetUpdateStrategy{
				Type: "RollingUpdate", RollingUpdate: &appsv1.RollingUpdateStatefulSetStrategy{Partition: new(d.count())},
			})},
		Status: appsv1.StatefulSetStatus{
			ObservedGeneration: d.observed(), UpdatedReplicas: d.count(), ReadyReplicas: d.count(),
			CurrentRevision: pick(d, "1", "2"), UpdateRevision: "2",
		},
	}}
}

func (d dice) daemonSet() []runtime.Object {
	return []runtime.Object{&appsv1.DaemonSet{
		ObjectMeta: diceMeta("a"),
		Spec: appsv1.DaemonSetSpec{UpdateStrategy: pick(d, appsv1.DaemonSetUpdateStrategy{Type: "OnDelete"},
			appsv1.DaemonSetUpdateStrategy{Type: "RollingUpdate", RollingUpdate: &appsv1.RollingUpdateDaemonSet{MaxUnavailable: d.share()}})},
		Status: appsv1.DaemonSetStatus{
			ObservedGeneration: d.observed(), DesiredNumberScheduled: d.count(), UpdatedNumberScheduled: d.count(), NumberReady: d.count(),
		},
	}}
}

func (d dice) pods(n int32) (pods []runtime.Object) {
	for i := range n {
		pods = append(pods, &corev1.Pod{ObjectMeta: diceMeta(fmt.Sprint("pod-", i)), Status: corev1.PodStatus{Conditions: []corev1.PodCondition{
			{Type: pick(d, corev1.PodReady, corev1.PodReady, corev1.PodScheduled), Status: pick(d, corev1.ConditionTrue, corev1.ConditionFalse)},
		}}})
	}
	return pods
}

func (d dice) replicaSet() []runtime.Object {
	return append([]runtime.Object{&appsv1.ReplicaSet{
		ObjectMeta: diceMeta("a"), Spec: appsv1.ReplicaSetSpec{Selector: diceSelector},
		Status: appsv1.ReplicaSetStatus{ObservedGeneration: d.observed()},
	}}, d.pods(d.count())...)
}

func (d dice) controller() []runtime.Object {
	return append([]runtime.Object{&corev1.ReplicationController{
		ObjectMeta: diceMeta("a"), Spec: corev1.ReplicationControllerSpec{Selector: diceLabels},
		Status: corev1.ReplicationControllerStatus{ObservedGeneration: d.observed()},
	}}, d.pods(d.count())...)
}

func (d dice) job() []runtime.Object {
	return []runtime.Object{&batchv1.Job{
		ObjectMeta: diceMeta("a"),
		Spec:       batchv1.JobSpec{BackoffLimit: new(d.count()), Completions: pick(d, nil, new(d.count()))},
		Status:     batchv1.JobStatus{Succeeded: d.count(), Failed: d.count()},
	}}
}

func (d dice) claim() []runtime.Object {
	return []runtime.Object{&corev1.PersistentVolumeClaim{
		ObjectMeta: diceMeta("a"),
		Status:     corev1.PersistentVolumeClaimStatus{Phase: pick(d, corev1.ClaimBound, corev1.ClaimPending, corev1.ClaimLost)},
	}}
}

func (d dice) service() []runtime.Object {
	return []runtime.Object{&corev1.Service{
		ObjectMeta: diceMeta("a"),
		Spec: corev1.ServiceSpec{
			Type:      pick(d, corev1.ServiceTypeClusterIP, corev1.ServiceTypeExternalName, corev1.ServiceTypeLoadBalancer),
			ClusterIP: pick(d, "", "127.64.0.2"), ExternalIPs: pick(d, nil, []string{"127.0.0.2"}),
		},
		Status: corev1.ServiceStatus{
			LoadBalancer: corev1.LoadBalancerStatus{Ingress: pick(d, nil, []corev1.LoadBalancerIngress{{IP: "127.0.0.3"}})},
		},
	}}
}

func viewOf(t *testing.T, objects []runtime.Object) view {
	t.Helper()
	var raw []*unstructured.Unstructured
	for _, object := range objects {
		body, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
		if err != nil {
			t.Fatal(err)
		}
		raw = append(raw, &unstructured.Unstructured{Object: body})
	}
	return view{object: raw[0], dependents: byName(raw[1:])}
}

func TestRulesAgreeWithHelm(t *testing.T) {
	for kind, roll := range map[string]func(dice) []runtime.Object{
		"Deployment.apps": dice.deployment, "StatefulSet.apps": dice.statefulSet, "DaemonSet.apps": dice.daemonSet,
		"ReplicaSet.apps": dice.replicaSet, "ReplicationController": dice.controller, "Job.batch": dice.job,
		"PersistentVolumeClaim": dice.claim, "Service": dice.service, "Pod": func(d dice) []runtime.Object { return d.pods(1) },
	} {
		t.Run(kind, func(t *testing.T) {
			d := dice{rand.New(rand.NewPCG(1, 2))}
			seen := map[state]bool{}
			for range 500 {
				objects := roll(d)
				v := viewOf(t, objects)
				helm := kube.NewReadyChecker(fake.NewSimpleClientset(objects...), nil, kube.PausedAsReady(true), kube.CheckJobs(true))
				isReady, err := helm.IsReady(t.Context(), &resource.Info{Namespace: "ns", Name: v.object.GetName(), Object: objects[0]})
				got := readyRules[schema.ParseGroupKind(kind)].judge(v)
				if (got.state == met) != isReady || (got.state == failed) != (err != nil) {
					t.Fatalf("got %+v, but Helm says %v, %v of %+v", got, isReady, err, objects)
				}
				seen[got.state] = true
			}
			if !seen[met] || !seen[pending] {
				t.Errorf("the objects only ever came out as %v", seen)
			}
		})
	}
}

// rollout makes a workload with a rolling update whose counts are random, but such as a controller could write.
func (d dice) rollout(kind string) runtime.Object {
	total := d.count()
	updated := d.Int32N(total + 1)
	available := pick(d, total, d.Int32N(total+1))
	switch kind {
	case "Deployment":
		return &appsv1.Deployment{ObjectMeta: diceMeta("a"), Spec: appsv1.DeploymentSpec{Replicas: new(d.count())},
			Status: appsv1.DeploymentStatus{
				ObservedGeneration: d.observed(), Replicas: total, UpdatedReplicas: updated, ReadyReplicas: available, AvailableReplicas: available,
				Conditions: []appsv1.DeploymentCondition{
					{Type: "Available", Status: "True"}, {Type: "Progressing", Reason: pick(d, "", "", "ProgressDeadlineExceeded")},
				},
			}}
	case "ReplicaSet":
		return &appsv1.ReplicaSet{ObjectMeta: diceMeta("a"), Spec: appsv1.ReplicaSetSpec{Replicas: new(d.count())},
			Status: appsv1.ReplicaSetStatus{
				ObservedGeneration: d.observed(), Replicas: total, FullyLabeledReplicas: total, ReadyReplicas: available, AvailableReplicas: available,
			}}
	case "DaemonSet":
		return &appsv1.DaemonSet{
			ObjectMeta: diceMeta("a"), Spec: appsv1.DaemonSetSpec{UpdateStrategy: appsv1.DaemonSetUpdateStrategy{Type: "RollingUpdate"}},
			Status: appsv1.DaemonSetStatus{
				ObservedGeneration: d.observed(), DesiredNumberScheduled: total, CurrentNumberScheduled: total,
				UpdatedNumberScheduled: updated, NumberReady: available, NumberAvailable: available,
			},
		}
	}
	return &appsv1.StatefulSet{
		ObjectMeta: diceMeta("a"),
		Spec: appsv1.StatefulSetSpec{Replicas: &total, UpdateStrategy: appsv1.StatefulSetUpdateStrategy{
			Type: "RollingUpdate", RollingUpdate: &appsv1.RollingUpdateStatefulSetStrategy{Partition: new(d.count())},
		}},
		Status: appsv1.StatefulSetStatus{
			ObservedGeneration: d.observed(), Replicas: total, UpdatedReplicas: updated, ReadyReplicas: available, AvailableReplicas: available,
		},
	}
}

func TestRolloutRulesAgreeWithKstatus(t *testing.T) {
	for _, kind := range []schema.GroupKind{deploymentKind, statefulSetKind, daemonSetKind, replicaSetKind} {
		r := rolloutRules[kind]
		d := dice{rand.New(rand.NewPCG(3, 4))}
		seen := map[state]bool{}
		for range 500 {
			v := viewOf(t, []runtime.Object{d.rollout(kind.Kind)})
			v.object.SetGroupVersionKind(kind.WithVersion("v1"))
			theirs, err := status.Compute(v.object)
			got := r.judge(v)
			if err != nil || (got.state == met) != (theirs.Status == status.CurrentStatus) ||
				(got.state == failed) != (theirs.Status == status.FailedStatus) {
				t.Fatalf("got %+v, but kstatus says %+v, %v of %v", got, theirs, err, v.object)
			}
			seen[got.state] = true
		}
		if !seen[met] || !seen[pending] {
			t.Errorf("%s only ever came out as %v", kind, seen)
		}
	}
}

func TestDefinitionReady(t *testing.T) {
	for c, want := range map[waitrule.StatusCondition]state{
		{Type: "Established", Status: "True"}:    met,
		{Type: "Established", Status: "False"}:   pending,
		{Type: "NamesAccepted", Status: "True"}:  pending,
		{Type: "NamesAccepted", Status: "False"}: met,
	} {
		object := &unstructured.Unstructured{
			Object: map[string]any{"status": map[string]any{"conditions": []any{map[string]any{"type": c.Type, "status": c.Status}}}},
		}
		if got := typed(definitionReady)(view{object: object}); got.state != want {
			t.Errorf("%+v: got %+v, want state %d", c, got, want)
		}
	}
}

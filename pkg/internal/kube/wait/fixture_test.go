package wait

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
	"github.com/helmright/helmright/pkg/internal/spec"
)

func TestMain(m *testing.M) { os.Exit(testcluster.Main(m)) }

// fixture is a namespace in which the test plays the controllers.
type fixture struct {
	*testcluster.Cluster
	t      *testing.T
	ns     string
	waiter Waiter

	mu       sync.Mutex
	progress []string
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	t.Parallel()
	cluster := testcluster.Get(t)
	f := &fixture{Cluster: cluster, t: t, ns: cluster.Namespace(t)}
	f.ok(f.Client.CoreV1().Namespaces().Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: f.ns}},
		metav1.CreateOptions{}))
	f.connect(cluster.Kubeconfig)
	return f
}

func (f *fixture) connect(kubeconfig string) {
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	f.ok(nil, err)
	config.QPS = -1
	f.waiter = Waiter{Client: kubernetes.NewForConfigOrDie(config), Dynamic: dynamic.NewForConfigOrDie(config), Progress: func(text string) {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.progress = append(f.progress, text)
	}}
}

func (f *fixture) ok(_ any, err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) awaitProgress(text string) {
	f.t.Helper()
	testcluster.Eventually(f.t, "the progress "+text, func() bool {
		f.mu.Lock()
		defer f.mu.Unlock()
		return slices.ContainsFunc(f.progress, func(texts string) bool { return strings.Contains(texts, text) })
	})
}

// start runs a wait in the background. Its limit is shorter than requestTimeout, so a missed event fails the test.
func (f *fixture) start(wait func(context.Context) error) <-chan error {
	result := make(chan error, 1)
	go func() {
		ctx, cancel := context.WithTimeout(f.t.Context(), requestTimeout-5*time.Second)
		defer cancel()
		result <- wait(ctx)
	}()
	return result
}

func (f *fixture) startReady(targets ...Target) <-chan error {
	return f.start(func(ctx context.Context) error { return f.ready(ctx, true, targets...) })
}

// ready waits by Helm 3's rules, which the fixture's ReplicaSets can meet by themselves.
func (f *fixture) ready(ctx context.Context, jobs bool, targets ...Target) error {
	return f.waiter.Until(ctx, ReadyGoals(spec.Options{WaitForJobs: jobs, Health: spec.Health{TrackMode: spec.TrackLegacy}}, targets))
}

func (f *fixture) startHook(hook Target) <-chan error {
	return f.start(func(ctx context.Context) error { return f.waiter.HookDone(ctx, hook) })
}

func (f *fixture) wantFailure(err error, want string) {
	f.t.Helper()
	if failure, ok := errors.AsType[*Error](err); !ok || failure.Err != nil || !strings.HasPrefix(failure.Error(), want) {
		f.t.Fatalf("got %v, want the failure %q", err, want)
	}
}

func (f *fixture) target(version schema.GroupVersion, kind, name string) Target {
	return Target{Resource: version.WithResource(strings.ToLower(kind) + "s"), Kind: kind, Namespace: f.ns, Name: name}
}

func podTemplate(labels map[string]string) corev1.PodTemplateSpec {
	return corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: labels},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "example.test/app:1"}}},
	}
}

func ownedBy(owner metav1.Object, kind schema.GroupVersionKind) []metav1.OwnerReference {
	return []metav1.OwnerReference{*metav1.NewControllerRef(owner, kind)}
}

// deployment makes a Deployment of two pods and its ReplicaSet, both observed, with no pod ready.
func (f *fixture) deployment(name string) (Target, *appsv1.ReplicaSet) {
	ctx := f.t.Context()
	apps := f.Client.AppsV1()
	labels := map[string]string{"app": name}
	deployment, err := apps.Deployments(f.ns).Create(ctx, &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec: appsv1.DeploymentSpec{
			Replicas: new(int32(2)), Selector: &metav1.LabelSelector{MatchLabels: labels}, Template: podTemplate(labels),
		},
	}, metav1.CreateOptions{})
	f.ok(nil, err)
	deployment.Status.ObservedGeneration = deployment.Generation
	f.ok(apps.Deployments(f.ns).UpdateStatus(ctx, deployment, metav1.UpdateOptions{}))
	set, err := apps.ReplicaSets(f.ns).Create(ctx, &appsv1.ReplicaSet{
		ObjectMeta: metav1.ObjectMeta{
			Name: name + "-1", Labels: labels, OwnerReferences: ownedBy(deployment, appsv1.SchemeGroupVersion.WithKind("Deployment")),
		},
		Spec: appsv1.ReplicaSetSpec{
			Replicas: deployment.Spec.Replicas, Selector: deployment.Spec.Selector, Template: deployment.Spec.Template,
		},
	}, metav1.CreateOptions{})
	f.ok(nil, err)
	f.setReadyPods(set, 0)
	return f.target(appsv1.SchemeGroupVersion, "Deployment", name), set
}

func (f *fixture) setReadyPods(set *appsv1.ReplicaSet, ready int32) {
	set.ResourceVersion = ""
	set.Status = appsv1.ReplicaSetStatus{ObservedGeneration: set.Generation, Replicas: 2, ReadyReplicas: ready}
	f.ok(f.Client.AppsV1().ReplicaSets(f.ns).UpdateStatus(f.t.Context(), set, metav1.UpdateOptions{}))
}

func (f *fixture) job(name string) (Target, *batchv1.Job) {
	template := podTemplate(nil)
	template.Spec.RestartPolicy = corev1.RestartPolicyNever
	job, err := f.Client.BatchV1().Jobs(f.ns).Create(f.t.Context(),
		&batchv1.Job{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: batchv1.JobSpec{Template: template}}, metav1.CreateOptions{})
	f.ok(nil, err)
	return f.target(batchv1.SchemeGroupVersion, "Job", name), job
}

func (f *fixture) deleteJob(name string) {
	background := metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)}
	f.ok(nil, f.Client.BatchV1().Jobs(f.ns).Delete(f.t.Context(), name, background))
}

func (f *fixture) pod(meta metav1.ObjectMeta, status corev1.PodStatus) (Target, *corev1.Pod) {
	pod, err := f.Client.CoreV1().Pods(f.ns).Create(f.t.Context(), &corev1.Pod{ObjectMeta: meta, Spec: podTemplate(nil).Spec},
		metav1.CreateOptions{})
	f.ok(nil, err)
	f.setPodStatus(pod, status)
	return f.target(corev1.SchemeGroupVersion, "Pod", meta.Name), pod
}

func (f *fixture) setPodStatus(pod *corev1.Pod, status corev1.PodStatus) {
	status.QOSClass = pod.Status.QOSClass
	pod.ResourceVersion = ""
	pod.Status = status
	f.ok(f.Client.CoreV1().Pods(f.ns).UpdateStatus(f.t.Context(), pod, metav1.UpdateOptions{}))
}

func inState(phase corev1.PodPhase, state corev1.ContainerState) corev1.PodStatus {
	return corev1.PodStatus{Phase: phase, ContainerStatuses: []corev1.ContainerStatus{{Name: "main", State: state}}}
}

var (
	running     = corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}
	pullBackOff = corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "ImagePullBackOff", Message: "no such image"}}
	crashLoop   = corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff"}}
)

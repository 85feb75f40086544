package wait

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
)

func isWatch(r *http.Request) bool { return r.URL.Query().Get("watch") == "true" }

// traffic counts the waiter's requests.
type traffic struct{ requests, watches atomic.Int32 }

func (f *fixture) countTraffic() *traffic {
	counts := &traffic{}
	f.connect(f.Proxy(f.t, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		counts.requests.Add(1)
		if isWatch(r) {
			counts.watches.Add(1)
		}
		next.ServeHTTP(w, r)
	}))
	return counts
}

func (f *fixture) awaitWatches(counts *traffic, n int32) {
	testcluster.Eventually(f.t, "the watches", func() bool { return counts.watches.Load() >= n })
}

func subscribersOf(from source) int {
	openStores.Lock()
	defer openStores.Unlock()
	shared := openStores.bySource[from]
	if shared == nil {
		return 0
	}
	return len(shared.subscribers)
}

func TestReadinessIsWatchedNotPolled(t *testing.T) {
	f := newFixture(t)
	counts := f.countTraffic()
	web, set := f.deployment("web")
	result := f.startReady(web)
	f.awaitWatches(counts, 2)
	f.setReadyPods(set, 1)
	f.awaitProgress("waiting: Deployment web has 1 of 2 pods ready")
	f.awaitWatches(counts, 4)
	time.Sleep(3 * pollEvery)
	f.setReadyPods(set, 2)
	f.ok(nil, <-result)
	if got := counts.requests.Load(); got != 12 {
		t.Errorf("%d requests, want 12: two reads at each end, and a list and a watch of Deployments, ReplicaSets, pods and events", got)
	}
}

func TestWhatNeedsNoWaitCostsOneRequestOrNone(t *testing.T) {
	f := newFixture(t)
	counts := f.countTraffic()
	config := f.target(corev1.SchemeGroupVersion, "ConfigMap", "absent")
	job, _ := f.job("open")
	foreign := job
	foreign.Resource.Group = "example.test"
	f.ok(nil, f.ready(t.Context(), false, config, job))
	f.ok(nil, f.ready(t.Context(), true, foreign))
	f.ok(nil, f.waiter.HookDone(t.Context(), config))
	f.ok(nil, f.waiter.Gone(t.Context(), []Target{config}))
	if got := counts.requests.Load(); got != 1 || len(f.progress) > 0 {
		t.Errorf("%d requests and the progress %q, want one request and silence", got, f.progress)
	}
}

func TestTimeoutNamesWhatIsNotReady(t *testing.T) {
	f := newFixture(t)
	fine, set := f.deployment("fine")
	f.setReadyPods(set, 2)
	web, _ := f.deployment("web")
	job, _ := f.job("seed")
	ctx, cancel := context.WithCancelCause(t.Context())
	result := f.start(func(context.Context) error { return f.ready(ctx, true, fine, web, job) })
	f.awaitProgress("Deployment web has 0 of 2 pods ready (also waiting for Job seed)")
	cause := errors.New("timed out")
	cancel(cause)
	want := "Deployment web has 0 of 2 pods ready: timed out; also waiting for Job seed (has not finished)"
	if err := <-result; !errors.Is(err, cause) || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
	if err := f.ready(ctx, true, fine); !errors.Is(err, cause) {
		t.Errorf("with a context that had ended, got %v", err)
	}
}

func TestWhatWasReadyEarlyIsCheckedAgain(t *testing.T) {
	f := newFixture(t)
	early, earlySet := f.deployment("early")
	late, lateSet := f.deployment("late")
	result := f.startReady(early, late)
	f.awaitProgress("also waiting for Deployment late")
	f.setReadyPods(earlySet, 2)
	f.setReadyPods(lateSet, 1)
	f.awaitProgress("waiting: Deployment late has 1 of 2")
	f.setReadyPods(earlySet, 1)
	f.setReadyPods(lateSet, 2)
	f.awaitProgress("waiting: Deployment early has 1 of 2")
	f.setReadyPods(earlySet, 2)
	f.ok(nil, <-result)
}

func TestFailedJobEndsTheWaitForALargeRelease(t *testing.T) {
	f := newFixture(t)
	counts := f.countTraffic()
	var targets []Target
	for i := range 40 {
		pod, _ := f.pod(metav1.ObjectMeta{Name: fmt.Sprint("pod-", i)}, corev1.PodStatus{})
		targets = append(targets, pod)
	}
	job, _ := f.job("seed")
	result := f.startReady(append(targets, job)...)
	f.awaitWatches(counts, 3)
	f.Jobs(t, f.ns).Set(testcluster.Fail) // One failure, below the backoffLimit: only the condition tells.
	f.wantFailure(<-result, "Job seed failed: BackoffLimitExceeded")
	if got := counts.watches.Load(); got != 3 {
		t.Errorf("%d watches, want one each of pods, Jobs and events", got)
	}
}

func TestHookJobThatIsDeleted(t *testing.T) {
	for outcome, want := range map[testcluster.Outcome]string{
		testcluster.Succeed: "",
		testcluster.Fail:    "Job migrate failed: BackoffLimitExceeded",
		testcluster.Hang:    "Job migrate was deleted during the wait",
	} {
		t.Run(string(outcome), func(t *testing.T) {
			f := newFixture(t)
			opened, deleted := make(chan struct{}), make(chan struct{})
			f.connect(f.Proxy(t, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
				if isWatch(r) && strings.HasSuffix(r.URL.Path, "/jobs") { // The Job ends and goes before the watch is open.
					close(opened)
					<-deleted
				}
				next.ServeHTTP(w, r)
			}))
			hook, job := f.job("migrate")
			result := f.startHook(hook)
			<-opened
			if outcome != testcluster.Hang {
				job.Status = testcluster.FinalStatus(job, outcome)
				f.ok(f.Client.BatchV1().Jobs(f.ns).UpdateStatus(t.Context(), job, metav1.UpdateOptions{}))
			}
			f.deleteJob("migrate")
			close(deleted)
			err := <-result
			if want == "" {
				f.ok(nil, err)
			} else {
				f.wantFailure(err, want)
			}
		})
	}
}

func TestHookPod(t *testing.T) {
	f := newFixture(t)
	hook, pod := f.pod(metav1.ObjectMeta{Name: "check"}, inState(corev1.PodPending, pullBackOff))
	result := f.startHook(hook)
	f.awaitProgress("Pod check has not finished (ImagePullBackOff: no such image)")
	f.setPodStatus(pod, corev1.PodStatus{Phase: corev1.PodSucceeded})
	f.ok(nil, <-result)

	hook, _ = f.pod(metav1.ObjectMeta{Name: "evicted"}, corev1.PodStatus{Phase: corev1.PodFailed, Reason: "Evicted"})
	f.wantFailure(<-f.startHook(hook), "Pod evicted failed: Evicted")
}

func TestGoneWaitsForFinalizers(t *testing.T) {
	f := newFixture(t)
	configs := f.Client.CoreV1().ConfigMaps(f.ns)
	f.ok(configs.Create(t.Context(),
		&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "held", Finalizers: []string{"example.test/backup"}}}, metav1.CreateOptions{}))
	f.ok(nil, configs.Delete(t.Context(), "held", metav1.DeleteOptions{}))
	result := f.start(func(ctx context.Context) error {
		return f.waiter.Gone(ctx, []Target{f.target(corev1.SchemeGroupVersion, "ConfigMap", "held")})
	})
	f.awaitProgress("ConfigMap held still exists, held by the finalizer example.test/backup")
	f.ok(configs.Patch(t.Context(), "held", types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`), metav1.PatchOptions{}))
	f.ok(nil, <-result)
}

func TestPollsWithoutTheRightToWatch(t *testing.T) {
	f := newFixture(t)
	hook, _ := f.job("migrate")
	f.connect(f.User(t, f.ns))
	if err := <-f.startHook(hook); !apierrors.IsForbidden(err) {
		t.Fatalf("with no permissions at all, got %v", err)
	}

	rbac := f.Client.RbacV1()
	meta := metav1.ObjectMeta{Name: "get"}
	f.ok(rbac.Roles(f.ns).Create(t.Context(), &rbacv1.Role{ObjectMeta: meta, Rules: []rbacv1.PolicyRule{
		{APIGroups: []string{"batch"}, Resources: []string{"jobs"}, Verbs: []string{"get"}},
	}}, metav1.CreateOptions{}))
	f.ok(rbac.RoleBindings(f.ns).Create(t.Context(), &rbacv1.RoleBinding{
		ObjectMeta: meta, Subjects: []rbacv1.Subject{{Kind: "User", Name: f.ns}}, RoleRef: rbacv1.RoleRef{Kind: "Role", Name: "get"},
	}, metav1.CreateOptions{}))
	testcluster.Eventually(t, "the binding", func() bool {
		_, err := f.waiter.get(t.Context(), hook)
		return err == nil
	})
	result := f.startHook(hook)
	f.awaitProgress("Job migrate has not finished")
	time.Sleep(pollEvery)
	f.Jobs(t, f.ns)
	f.ok(nil, <-result)
}

func TestSurvivesErrorsAndDroppedWatches(t *testing.T) {
	f := newFixture(t)
	var requests, watches atomic.Int32
	f.connect(f.Proxy(t, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		switch {
		case requests.Add(1) == 1:
			http.Error(w, "etcd is electing a leader", http.StatusServiceUnavailable)
		case isWatch(r) && watches.Add(1) <= 4:
			ctx, cancel := context.WithTimeout(r.Context(), 50*time.Millisecond)
			defer cancel()
			next.ServeHTTP(w, r.WithContext(ctx))
		default:
			next.ServeHTTP(w, r)
		}
	}))
	web, set := f.deployment("web")
	result := f.startReady(web)
	f.awaitProgress("Deployment web cannot be checked")
	testcluster.Eventually(t, "a watch that holds", func() bool { return watches.Load() > 4 })
	f.setReadyPods(set, 2)
	f.ok(nil, <-result)
}

func TestRunningPod(t *testing.T) {
	f := newFixture(t)
	hook, job := f.job("migrate")
	wantRunning := func(hook Target, want string) {
		t.Helper()
		if got, err := f.waiter.RunningPod(t.Context(), hook); got != want || err != nil {
			t.Errorf("RunningPod(%s) = %q, %v; want %q", hook, got, err, want)
		}
	}
	labels := job.Spec.Template.Labels
	owner := ownedBy(job, batchv1.SchemeGroupVersion.WithKind("Job"))
	stranger, _ := f.pod(metav1.ObjectMeta{Name: "stranger", Labels: labels}, inState(corev1.PodRunning, running))
	f.pod(metav1.ObjectMeta{Name: "lost", Labels: labels, OwnerReferences: owner}, inState(corev1.PodFailed, running))
	_, pod := f.pod(metav1.ObjectMeta{Name: "own", Labels: labels, OwnerReferences: owner}, inState(corev1.PodPending, pullBackOff))
	wantRunning(hook, "")
	wantRunning(stranger, "stranger")

	f.setPodStatus(pod, inState(corev1.PodRunning, running))
	wantRunning(hook, "own")
	f.deleteJob("migrate")
	wantRunning(hook, "")
}

func TestErrorNamesAllByCauseWithTheRootFirst(t *testing.T) {
	var goals []Goal
	var verdicts []verdict
	for i, c := range []cause{
		{}, {class: crashing, reason: "CrashLoopBackOff"}, {class: cannotPull, reason: "ImagePullBackOff", detail: "no such image"},
		{class: crashing, reason: "Error"}, {class: cannotPull, reason: "ErrImagePull"},
	} {
		goals = append(goals, Goal{Target: Target{Kind: "Pod", Name: fmt.Sprint(i)}})
		verdicts = append(verdicts, verdict{state: pending, reason: "is not ready", cause: c})
	}
	want := "Pod 2 is not ready (ImagePullBackOff: no such image): timed out; also waiting for Pod 4 (ErrImagePull); " +
		"Pod 1, Pod 3 (CrashLoopBackOff); Pod 0 (is not ready)"
	if got := (&Error{Err: errors.New("timed out"), unready: unreadyTargets(goals, verdicts)}).Error(); got != want {
		t.Errorf("got %s", got)
	}
}

func TestWaitsOfManyReleasesShareTheirWatches(t *testing.T) {
	f := newFixture(t)
	counts := f.countTraffic()
	var results []<-chan error
	for i := range 20 {
		job, _ := f.job(fmt.Sprint("job-", i))
		results = append(results, f.startReady(job))
		f.awaitProgress(job.String() + " has not finished")
	}
	// Each wait turns to the events after a delay of its own. One that came after the others had ended would list them again.
	_, _, events := f.waiter.sources(f.target(batchv1.SchemeGroupVersion, "Job", ""))
	testcluster.Eventually(t, "each wait to follow the events", func() bool { return subscribersOf(events) == len(results) })
	f.awaitWatches(counts, 3)
	f.Jobs(t, f.ns)
	for _, result := range results {
		f.ok(nil, <-result)
	}
	if requests, watches := counts.requests.Load(), counts.watches.Load(); requests != 20+3+3 || watches != 3 {
		t.Errorf("%d requests and %d watches; want a read of each Job, and a list and a watch of Jobs, pods and events", requests, watches)
	}
}

// An informer that another release opened may be behind the write, and then shows the old generation as complete.
func TestInformerThatLagsNeverPassesAWait(t *testing.T) {
	f := newFixture(t)
	f.connect(f.Proxy(t, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if isWatch(r) {
			<-r.Context().Done()
			return
		}
		next.ServeHTTP(w, r)
	}))
	web, pod := f.pod(metav1.ObjectMeta{Name: "web"},
		corev1.PodStatus{Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}})
	other := subscribe(f.waiter.source(pods, f.ns), func(*unstructured.Unstructured) bool { return true }, make(chan struct{}, 1))
	defer other.close()
	testcluster.Eventually(t, "the list", func() bool { return other.latest().objects["web"] != nil })

	f.setPodStatus(pod, inState(corev1.PodPending, pullBackOff))
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	if err := f.ready(ctx, false, web); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v, want a timeout", err)
	}
}

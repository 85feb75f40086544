package wait

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
	"github.com/helmright/helmright/pkg/report"
)

// serveLogs stands in for the kubelet.
func (f *fixture) serveLogs(serve http.HandlerFunc) {
	f.connect(f.Proxy(f.t, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/log") {
			next = serve
		}
		next.ServeHTTP(w, r)
	}))
}

func (f *fixture) event(pod string, uid types.UID, eventType, reason string) {
	f.ok(f.Client.CoreV1().Events(f.ns).Create(f.t.Context(), &corev1.Event{
		ObjectMeta:     metav1.ObjectMeta{GenerateName: "event-"},
		InvolvedObject: corev1.ObjectReference{Kind: "Pod", Namespace: f.ns, Name: pod, UID: uid},
		Type:           eventType, Reason: reason, Message: "said the kubelet", Count: 3,
	}, metav1.CreateOptions{}))
}

func (f *fixture) wantDiagnosis(target Target, want ...report.Trouble) {
	f.t.Helper()
	for i := range want {
		want[i].Namespace = f.ns
	}
	expired, cancel := context.WithCancel(f.t.Context())
	cancel()
	if diff := cmp.Diff(want, f.waiter.diagnose(expired, target)); diff != "" {
		f.t.Errorf("diagnosis (-want +got):\n%s", diff)
	}
}

func TestDiagnoseCrashingDeployment(t *testing.T) {
	f := newFixture(t)
	f.serveLogs(func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintf(w, "previous=%s\r\n%s\npanic: no database", r.URL.Query().Get("previous"), strings.Repeat("x", 3000))
	})
	web, set := f.deployment("web")
	meta := metav1.ObjectMeta{
		Name: "healthy", Labels: set.Labels, OwnerReferences: ownedBy(set, appsv1.SchemeGroupVersion.WithKind("ReplicaSet")),
	}
	f.pod(meta, corev1.PodStatus{Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}})
	f.pod(metav1.ObjectMeta{Name: "stranger", Labels: set.Labels}, inState(corev1.PodPending, pullBackOff))

	meta.Name = "crashing"
	status := inState(corev1.PodRunning, corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff"}})
	status.ContainerStatuses[0].RestartCount = 4
	status.ContainerStatuses[0].LastTerminationState.Terminated = &corev1.ContainerStateTerminated{ExitCode: 137, Reason: "OOMKilled"}
	status.Conditions = []corev1.PodCondition{
		{Type: corev1.PodScheduled, Status: corev1.ConditionTrue},
		{Type: corev1.PodReady, Status: corev1.ConditionFalse, Reason: "ContainersNotReady"},
	}
	_, pod := f.pod(meta, status)
	f.event("crashing", pod.UID, corev1.EventTypeWarning, "BackOff")
	f.event("crashing", pod.UID, corev1.EventTypeNormal, "Pulled")
	f.event("crashing", "a-predecessor", corev1.EventTypeWarning, "FailedMount")

	f.wantDiagnosis(web,
		report.Trouble{Kind: "Deployment", Name: "web", Summary: "has 0 of 2 pods updated"},
		report.Trouble{
			Kind: "Pod", Name: "crashing", Summary: "is not ready (CrashLoopBackOff)",
			Conditions: []string{"Ready=False: ContainersNotReady"},
			Containers: []string{"main is waiting: CrashLoopBackOff (restarts: 4; it last exited with code 137: OOMKilled)"},
			Events:     []string{"BackOff: said the kubelet (3 times)"},
			Logs:       []string{"main: previous=true", "main: (a line of 3001 bytes)", "main: panic: no database"},
		})
}

func TestDiagnoseExceededQuota(t *testing.T) {
	f := newFixture(t)
	web, set := f.deployment("web")
	set.Status.Conditions = []appsv1.ReplicaSetCondition{{Type: "ReplicaFailure", Status: corev1.ConditionTrue, Message: "exceeded quota"}}
	f.ok(f.Client.AppsV1().ReplicaSets(f.ns).UpdateStatus(t.Context(), set, metav1.UpdateOptions{}))
	f.wantDiagnosis(web,
		report.Trouble{Kind: "Deployment", Name: "web", Summary: "has 0 of 2 pods updated"},
		report.Trouble{
			Kind: "ReplicaSet", Name: "web-1", Summary: "cannot make its pods", Conditions: []string{"ReplicaFailure=True: exceeded quota"},
		})
}

func TestDiagnoseFailedJobWhoseLogStalls(t *testing.T) {
	f := newFixture(t)
	f.serveLogs(func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprint(w, "connecting\npassword: half-a-sec")
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	hook, job := f.job("migrate")
	f.pod(metav1.ObjectMeta{
		Name: "migrate-x", Labels: job.Spec.Template.Labels, OwnerReferences: ownedBy(job, batchv1.SchemeGroupVersion.WithKind("Job")),
	},
		inState(corev1.PodFailed, corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: 2}}))
	job.Status = testcluster.FinalStatus(job, testcluster.Fail)
	f.ok(f.Client.BatchV1().Jobs(f.ns).UpdateStatus(t.Context(), job, metav1.UpdateOptions{}))
	f.wantDiagnosis(hook,
		report.Trouble{
			Kind: "Job", Name: "migrate", Summary: "failed: BackoffLimitExceeded",
			Conditions: []string{"FailureTarget=True: BackoffLimitExceeded", "Failed=True: BackoffLimitExceeded"},
		},
		report.Trouble{
			Kind: "Pod", Name: "migrate-x", Summary: "failed", Containers: []string{"main exited with code 2"}, Logs: []string{"main: connecting"},
		})

	f.deleteJob("migrate")
	f.wantDiagnosis(hook, report.Trouble{Kind: "Job", Name: "migrate", Summary: "no longer exists"})
}

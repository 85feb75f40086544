package wait

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
)

// interceptJobs counts the lists of Jobs, and hands each watch of them to serve, with its number.
func (f *fixture) interceptJobs(
	serve func(n int32, w http.ResponseWriter, r *http.Request, next http.Handler),
) (lists, watches *atomic.Int32) {
	lists, watches = new(atomic.Int32), new(atomic.Int32)
	f.connect(f.Proxy(f.t, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		switch {
		case !strings.HasSuffix(r.URL.Path, "/jobs"):
			next.ServeHTTP(w, r)
		case isWatch(r):
			serve(watches.Add(1), w, r, next)
		default:
			lists.Add(1)
			next.ServeHTTP(w, r)
		}
	}))
	return lists, watches
}

func TestWaitEndsBehindAProxyThatHoldsWatchesBack(t *testing.T) {
	for name, serve := range map[string]func(int32, http.ResponseWriter, *http.Request, http.Handler){
		"until they end": func(_ int32, w http.ResponseWriter, r *http.Request, next http.Handler) {
			buffer := httptest.NewRecorder()
			next.ServeHTTP(buffer, r)
			maps.Copy(w.Header(), buffer.Header())
			_, _ = buffer.Body.WriteTo(w)
		},
		"for ever": func(_ int32, _ http.ResponseWriter, r *http.Request, _ http.Handler) { <-r.Context().Done() },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			_, watches := f.interceptJobs(serve)
			f.waiter.watchTimeout = time.Second
			hook, _ := f.job("migrate")
			result := f.startHook(hook)
			testcluster.Eventually(t, "the watch", func() bool { return watches.Load() > 0 })
			f.Jobs(t, f.ns)
			f.ok(nil, <-result)
		})
	}
}

// A new list would only show that the Job is gone.
func TestDeadWatchIsResumedAndReplaysADeletedJob(t *testing.T) {
	f := newFixture(t)
	deleted := make(chan struct{})
	lists, watches := f.interceptJobs(func(n int32, w http.ResponseWriter, r *http.Request, next http.Handler) {
		if n > 1 {
			<-deleted
			next.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	f.waiter.watchTimeout = 3 * time.Second
	hook, job := f.job("migrate")
	result := f.startHook(hook)
	testcluster.Eventually(t, "the watch", func() bool { return watches.Load() > 0 })
	job.Status = testcluster.FinalStatus(job, testcluster.Succeed)
	f.ok(f.Client.BatchV1().Jobs(f.ns).UpdateStatus(t.Context(), job, metav1.UpdateOptions{}))
	f.deleteJob("migrate")
	close(deleted)
	f.ok(nil, <-result)
	if got := lists.Load(); got != 1 {
		t.Errorf("%d lists, want 1", got)
	}
}

func TestUserWhoMayListButNotWatchIsRefusedOnce(t *testing.T) {
	f := newFixture(t)
	lists, watches := f.interceptJobs(func(_ int32, w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		http.Error(w, "no watches", http.StatusForbidden)
	})
	hook, _ := f.job("migrate")
	result := f.startHook(hook)
	testcluster.Eventually(t, "three lists", func() bool { return lists.Load() >= 3 })
	f.Jobs(t, f.ns)
	f.ok(nil, <-result)
	if got := watches.Load(); got != 1 {
		t.Errorf("%d watches, want 1", got)
	}
}

func TestListsOfSeveralPagesAreWhole(t *testing.T) {
	f := newFixture(t)
	f.connect(f.Proxy(t, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		r.URL.RawQuery = strings.Replace(r.URL.RawQuery, fmt.Sprint("limit=", pageSize), "limit=2", 1)
		next.ServeHTTP(w, r)
	}))
	for i := range 5 {
		f.pod(metav1.ObjectMeta{Name: fmt.Sprint("pod-", i)}, corev1.PodStatus{})
	}
	from := f.waiter.source(pods, f.ns)
	if listed, err := from.list(t.Context(), ""); err != nil || len(listed) != 5 {
		t.Errorf("listed %d pods, %v", len(listed), err)
	}
	all := subscribe(from, func(*unstructured.Unstructured) bool { return true }, make(chan struct{}, 1))
	defer all.close()
	testcluster.Eventually(t, "five pods", func() bool { return len(all.latest().objects) == 5 })
}

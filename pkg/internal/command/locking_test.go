package command_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
)

// hangingApply returns an apply that is waiting for its upgrade hook.
func (w *world) hangingApply(keys string, args ...string) *process {
	w.Helper()
	w.chart(configMap, hookJob("post-upgrade"))
	w.web("")
	w.run(0, "apply")
	w.web("values: [{greeting: new}], " + keys)
	w.jobs.Set(testcluster.Hang)
	p := w.start(append([]string{"apply"}, args...)...)
	w.awaitJob()
	return p
}

func TestConcurrentRunsMakeOneRevisionEach(t *testing.T) {
	w := newWorld(t)
	w.chart(configMap, hookJob("post-upgrade"))
	for _, step := range []struct{ greeting, history string }{{"one", "deployed"}, {"two", "superseded deployed"}} {
		var releases []string
		for i := range 10 {
			needs := ""
			if i >= 7 {
				needs = fmt.Sprintf(", needs: [r%d]", i-1)
			}
			releases = append(releases, release(fmt.Sprint("r", i), "values: [{greeting: "+step.greeting+"}]"+needs))
		}
		w.state(releases...)
		var runs []*process
		for range 8 {
			runs = append(runs, w.start("apply"))
		}
		for _, run := range runs {
			run.exits(0)
		}
		for i := range 10 {
			w.equal("history", w.history(fmt.Sprint("r", i)), step.history)
			w.exists("leases", fmt.Sprint("helmright.r", i), false)
		}
	}
	w.equal("hooks run", len(w.jobs.Finished()), 10)
}

func TestLeaseIsRenewedAndWaitedFor(t *testing.T) {
	w := newWorld(t)
	first := w.hangingApply("")
	w.run(1, "apply", "--lock-timeout", "1s", "--pending-grace", "0s").says("still holds the Lease helmright.web", "--lock-timeout")
	second := w.start("apply", "--report", "json").awaits("who holds its Lease")
	time.Sleep(17 * time.Second) // longer than a Lease lasts
	w.equal("history", w.history("web"), "deployed pending-upgrade")
	w.jobs.Set(testcluster.Succeed)
	first.exits(0)
	w.equal("the second run", string(second.exits(0).rows()["web"].Result), "unchanged")
	w.equal("history", w.history("web"), "superseded deployed")
}

func TestRunThatLosesItsLeaseStopsWriting(t *testing.T) {
	w := newWorld(t)
	p := w.hangingApply("atomic: true")
	w.patch("leases", "helmright.web", "{metadata: {annotations: {helmright/user: thief}}, spec: {holderIdentity: other}}")
	p.exits(1).says("lost the Lease to thief")
	w.equal("history", w.history("web"), "deployed pending-upgrade")
	w.equal("holder", w.field("leases", "helmright.web", "spec.holderIdentity"), `"other"`)
}

func TestSignalRecordsFailureAndGivesUpTheLease(t *testing.T) {
	w := newWorld(t)
	w.chart(configMap, hookJob("post-install"))
	w.state(release("web", "atomic: true"), release("later", "needs: [web]"))
	w.jobs.Set(testcluster.Hang)
	p := w.start("apply", "--report", "json")
	w.awaitJob()
	rows := p.signal().exits(1).rows()
	w.equal("results", fmt.Sprint(rows["web"].Result, " ", rows["web"].StatusAfter, " ", rows["later"].Result), "failed failed cancelled")
	w.equal("history", w.history("web"), "failed")
	w.exists("leases", "helmright.web", false)
	w.exists("jobs", "web-post-install", true)
}

func TestDeadlineStopsLikeASignal(t *testing.T) {
	w := newWorld(t)
	w.hangingApply("", "--deadline", "15s").exits(1).says("stopped by --deadline after 15s")
	w.equal("history", w.history("web"), "deployed failed")
}

func TestPlainHelmGetsOneGraceAndNoMore(t *testing.T) {
	w := newWorld(t)
	w.chart(configMap)
	w.web("timeout: 3")
	w.run(0, "apply")
	w.rewrite(1, "pending-upgrade", -time.Hour) // its writer's clock is ahead
	began := time.Now()
	p := w.start("apply").awaits("--pending-grace shortens this")
	w.exists("leases", "helmright.web", false)
	p.exits(0)
	if waited := time.Since(began); waited < 3*time.Second {
		t.Errorf("waited only %s", waited)
	}
	w.isDeployed("web")
}

func TestHelmsUninstallIsNotTakenForOurs(t *testing.T) {
	w := newWorld(t)
	w.chart(configMap)
	w.web("")
	w.run(0, "apply")
	// Helm reuses the revision, with the label that says it was written under a Lease.
	holder := w.field("secrets", recordName(1), "metadata.labels.helmright/holder")
	w.rewrite(1, "uninstalling", time.Hour, func(fields map[string]any) { fields["info"].(map[string]any)["deleted"] = time.Now() })
	w.patch("secrets", recordName(1), "metadata: {labels: {helmright/holder: "+holder+"}}")
	w.start("apply").awaits("its owner may be alive").signal().exits(1)
	w.equal("history", w.history("web"), "uninstalling")
}

func TestRunningHookPodIsWaitedFor(t *testing.T) {
	w := newWorld(t)
	p := w.hangingApply("")
	job := w.jobs.Open()[0]
	w.create("pods", fmt.Sprintf(`{apiVersion: v1, kind: Pod, spec: {containers: [{name: main, image: m}]}, metadata: {name: migrate-x,
  labels: {job-name: %[1]s, batch.kubernetes.io/controller-uid: %[2]s},
  ownerReferences: [{apiVersion: batch/v1, kind: Job, name: %[1]s, uid: %[2]s, controller: true}]}}`, job.Name, job.UID))
	w.patch("pods", "migrate-x", `status: {phase: Running, containerStatuses: [{name: main, image: m, imageID: "", ready: true, restartCount: 0, state: {running: {}}}]}`, "status")
	p.signal().exits(1)

	w.web("timeout: 1")
	w.run(1, "apply").says("migrate-x of an earlier hook is still running after 1s")
	w.run(1, "destroy").says("migrate-x")
	w.equal("history", w.history("web"), "deployed failed")
	w.web("")
	p = w.start("apply").awaits("waiting for pod")
	w.patch("pods", "migrate-x", "status: {phase: Succeeded, containerStatuses: null}", "status")
	w.jobs.Set(testcluster.Succeed)
	p.exits(0)
}

func TestWithoutRightsOnLeasesThereIsOneWarning(t *testing.T) {
	w := newWorld(t)
	w.createNamespace()
	w.chart(configMap)
	w.state(release("web", ""), release("other", ""))
	tenant := w.tenant(`{apiGroups: [""], resources: [secrets, configmaps], verbs: ["*"]}`)
	w.equal("warnings", strings.Count(tenant.run(0, "apply").text(), "no rights on Leases"), 1)
	w.equal("holder label", w.field("secrets", recordName(1), "metadata.labels.helmright/holder"), "null")
}

func TestFlakyServerIsRetried(t *testing.T) {
	w := newWorld(t)
	var mu sync.Mutex
	random, inARow := rand.New(rand.NewPCG(3, 4)), map[string]int{}
	flaky := w.through(w.cluster.Proxy(t, func(response http.ResponseWriter, r *http.Request, next http.Handler) {
		mu.Lock()
		fault, key := random.IntN(10), r.Method+r.URL.Path
		if inARow[key]++; inARow[key] > 2 || fault > 3 || r.URL.Query().Has("watch") {
			fault, inARow[key] = -1, 0
		}
		mu.Unlock()
		switch fault {
		case 0:
			refuse(response, http.StatusTooManyRequests)
		case 1:
			refuse(response, http.StatusServiceUnavailable)
		case 2, 3: // carried out, and the answer lost
			next.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		default:
			next.ServeHTTP(response, r)
		}
	}))
	w.chart(configMap, deployment, hookJob("post-install,post-upgrade"))
	for _, values := range []string{"{extra: true}", "{greeting: new}"} {
		w.state(release("a", "values: ["+values+"]"), release("b", "values: ["+values+"]"), release("c", "values: ["+values+"]"))
		flaky.run(0, "apply")
	}
	for _, name := range []string{"a", "b", "c"} {
		w.equal("history", w.history(name), "superseded deployed")
		w.equal("greeting", w.greeting(name), "new")
	}
	flaky.run(0, "destroy")
	w.equal("history", w.history("a"), "")
}

func TestSuccessIsReadBack(t *testing.T) {
	w := newWorld(t)
	w.chart(configMap)
	w.web("")
	var updated atomic.Bool
	w.through(w.cluster.Proxy(t, func(response http.ResponseWriter, r *http.Request, next http.Handler) {
		if isRecord := strings.HasSuffix(r.URL.Path, recordName(1)); isRecord && r.Method == http.MethodPut {
			updated.Store(true)
		} else if isRecord && updated.Load() {
			refuse(response, http.StatusBadRequest)
			return
		}
		next.ServeHTTP(response, r)
	})).run(1, "apply").says("read revision 1 back")
}

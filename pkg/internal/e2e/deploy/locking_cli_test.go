package deploy_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
)

func TestConcurrentRunsMakeOneRevisionEach(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap, clitest.HookJob("post-upgrade"))
	for _, step := range []struct{ greeting, history string }{{"one", "deployed"}, {"two", "superseded deployed"}} {
		var releases []string
		for i := range 10 {
			needs := ""
			if i >= 7 {
				needs = fmt.Sprintf(", needs: [r%d]", i-1)
			}
			releases = append(releases, clitest.Release(fmt.Sprint("r", i), "values: [{greeting: "+step.greeting+"}]"+needs))
		}
		e.Releases(releases...)
		var runs []*clitest.Process
		for range 8 {
			runs = append(runs, e.Start("apply"))
		}
		for _, run := range runs {
			run.Exits(0)
		}
		for i := range 10 {
			e.Equal("history", e.History(fmt.Sprint("r", i)), step.history)
			e.Exists("leases", fmt.Sprint("helmright.r", i), false)
		}
	}
	e.Equal("hooks run", len(e.Jobs.Finished()), 10)
}

func TestLeaseIsRenewedAndWaitedFor(t *testing.T) {
	e := clitest.New(t)
	first := e.HangingApply("")
	e.Run(1, "apply", "--lock-timeout", "1s", "--pending-grace", "0s").Says("still holds the Lease helmright.web", "--lock-timeout")
	second := e.Start("apply", "--report", "json").Awaits("who holds its Lease")
	time.Sleep(17 * time.Second) // longer than a Lease lasts
	e.Equal("history", e.History("web"), "deployed pending-upgrade")
	e.Jobs.Set(testcluster.Succeed)
	first.Exits(0)
	e.Equal("the second run", string(second.Exits(0).Rows()["web"].Result), "unchanged")
	e.Equal("history", e.History("web"), "superseded deployed")
}

func TestRunThatLosesItsLeaseStopsWriting(t *testing.T) {
	e := clitest.New(t)
	p := e.HangingApply("atomic: true")
	e.Patch("leases", "helmright.web", "{metadata: {annotations: {helmright/user: thief}}, spec: {holderIdentity: other}}")
	p.Exits(1).Says("lost the Lease to thief")
	e.Equal("history", e.History("web"), "deployed pending-upgrade")
	e.Equal("holder", e.Field("leases", "helmright.web", "spec.holderIdentity"), `"other"`)
}

func TestSignalRecordsFailureAndGivesUpTheLease(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap, clitest.HookJob("post-install"))
	e.Releases(clitest.Release("web", "atomic: true"), clitest.Release("later", "needs: [web]"))
	e.Jobs.Set(testcluster.Hang)
	p := e.Start("apply", "--report", "json")
	e.AwaitJob()
	rows := p.Signal().Exits(1).Rows()
	e.Equal("results", fmt.Sprint(rows["web"].Result, " ", rows["web"].StatusAfter, " ", rows["later"].Result), "failed failed cancelled")
	e.Equal("history", e.History("web"), "failed")
	e.Exists("leases", "helmright.web", false)
	e.Exists("jobs", "web-post-install", true)
}

func TestDeadlineStopsLikeASignal(t *testing.T) {
	e := clitest.New(t)
	e.HangingApply("", "--deadline", "15s").Exits(1).Says("stopped by --deadline after 15s")
	e.Equal("history", e.History("web"), "deployed failed")
}

func TestPlainHelmGetsOneGraceAndNoMore(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	e.Web("timeout: 3")
	e.Run(0, "apply")
	e.Rewrite(1, "pending-upgrade", -time.Hour) // its writer's clock is ahead
	began := time.Now()
	p := e.Start("apply").Awaits("--pending-grace shortens this")
	e.Exists("leases", "helmright.web", false)
	p.Exits(0)
	if waited := time.Since(began); waited < 3*time.Second {
		t.Errorf("waited only %s", waited)
	}
	e.IsDeployed("web")
}

func TestHelmsUninstallIsNotTakenForOurs(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	e.Web("")
	e.Run(0, "apply")
	// Helm reuses the revision, with the label that says it was written under a Lease.
	holder := e.Field("secrets", clitest.RecordName(1), "metadata.labels.helmright/holder")
	e.Rewrite(1, "uninstalling", time.Hour, func(fields map[string]any) { fields["info"].(map[string]any)["deleted"] = time.Now() })
	e.Patch("secrets", clitest.RecordName(1), "metadata: {labels: {helmright/holder: "+holder+"}}")
	e.Start("apply").Awaits("its owner may be alive").Signal().Exits(1)
	e.Equal("history", e.History("web"), "uninstalling")
}

func TestRunningHookPodIsWaitedFor(t *testing.T) {
	e := clitest.New(t)
	p := e.HangingApply("")
	job := e.Jobs.Open()[0]
	e.Create("pods", fmt.Sprintf(`{apiVersion: v1, kind: Pod, spec: {containers: [{name: main, image: m}]}, metadata: {name: migrate-x,
  labels: {job-name: %[1]s, batch.kubernetes.io/controller-uid: %[2]s},
  ownerReferences: [{apiVersion: batch/v1, kind: Job, name: %[1]s, uid: %[2]s, controller: true}]}}`, job.Name, job.UID))
	e.Patch("pods", "migrate-x", `status: {phase: Running,
  containerStatuses: [{name: main, image: m, imageID: "", ready: true, restartCount: 0, state: {running: {}}}]}`, "status")
	p.Signal().Exits(1)

	e.Web("timeout: 1")
	e.Run(1, "apply").Says("migrate-x of an earlier hook is still running after 1s")
	e.Run(1, "destroy").Says("migrate-x")
	e.Equal("history", e.History("web"), "deployed failed")
	e.Web("")
	p = e.Start("apply").Awaits("waiting for pod")
	e.Patch("pods", "migrate-x", "status: {phase: Succeeded, containerStatuses: null}", "status")
	e.Jobs.Set(testcluster.Succeed)
	p.Exits(0)
}

func TestWithoutPermissionsOnLeasesThereIsOneWarning(t *testing.T) {
	e := clitest.New(t)
	e.CreateNamespace()
	e.Chart(clitest.ConfigMap)
	e.Releases(clitest.Release("web", ""), clitest.Release("other", ""))
	tenant := e.AsTenant(`{apiGroups: [""], resources: [secrets, configmaps], verbs: ["*"]}`)
	e.Equal("warnings", strings.Count(tenant.Run(0, "apply").Text(), "no RBAC permissions on Leases"), 1)
	e.Equal("holder label", e.Field("secrets", clitest.RecordName(1), "metadata.labels.helmright/holder"), "null")
}

func TestFlakyServerIsRetried(t *testing.T) {
	e := clitest.New(t)
	var mu sync.Mutex
	random, inARow := rand.New(rand.NewPCG(3, 4)), map[string]int{}
	flaky := e.Through(e.Cluster.Proxy(t, func(response http.ResponseWriter, r *http.Request, next http.Handler) {
		mu.Lock()
		fault, key := random.IntN(10), r.Method+r.URL.Path
		inARow[key]++
		if inARow[key] > 2 || fault > 3 || r.URL.Query().Has("watch") {
			fault, inARow[key] = -1, 0
		}
		mu.Unlock()
		switch fault {
		case 0:
			clitest.Refuse(response, http.StatusTooManyRequests)
		case 1:
			clitest.Refuse(response, http.StatusServiceUnavailable)
		case 2, 3: // carried out, and the answer lost
			next.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		default:
			next.ServeHTTP(response, r)
		}
	}))
	e.Chart(clitest.ConfigMap, clitest.Deployment, clitest.HookJob("post-install,post-upgrade"))
	for _, values := range []string{"{extra: true}", "{greeting: new}"} {
		e.Releases(clitest.Release("a", "values: ["+values+"]"), clitest.Release("b", "values: ["+values+"]"),
			clitest.Release("c", "values: ["+values+"]"))
		flaky.Run(0, "apply")
	}
	for _, name := range []string{"a", "b", "c"} {
		e.Equal("history", e.History(name), "superseded deployed")
		e.Equal("greeting", e.Greeting(name), "new")
	}
	flaky.Run(0, "destroy")
	e.Equal("history", e.History("a"), "")
}

func TestSuccessIsReadBack(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	e.Web("")
	e.Through(e.Cluster.Proxy(t, func(response http.ResponseWriter, r *http.Request, next http.Handler) {
		if strings.HasSuffix(r.URL.Path, clitest.RecordName(1)) && r.Method == http.MethodPut {
			r.Method, r.Body, r.ContentLength = http.MethodGet, http.NoBody, 0 // the write is answered, and not stored
		}
		next.ServeHTTP(response, r)
	})).Run(1, "apply").Says("revision 1 reads back as pending-install")
}

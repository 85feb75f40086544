package action_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
)

// crashCase is a run to cut off: arrange leads up to it, and verify looks at what the next run has made of it.
type crashCase struct {
	name            string
	arrange, verify func(e *clitest.Env)
}

func converged(greeting string) func(*clitest.Env) {
	return func(e *clitest.Env) {
		e.IsDeployed("web")
		e.Equal("data", e.Field("configmaps", "web", "data"), `{"greeting":"`+greeting+`"}`)
		e.Exists("configmaps", "web-extra", false)
		e.Exists("persistentvolumeclaims", "web-data", true)
		e.RunWithoutWrites(0, "apply", "--detailed-exitcode", "--drift")
	}
}

func crashCases() []crashCase {
	installed := func(e *clitest.Env, templates ...string) {
		e.Chart(templates...)
		e.Web("values: [{extra: true}]")
		e.Run(0, "apply")
	}
	return []crashCase{
		{"install", func(e *clitest.Env) {
			e.Chart(clitest.ConfigMap, clitest.PVC, clitest.HookJob("post-install"))
			e.Web("values: [{greeting: new}]")
		}, func(e *clitest.Env) {
			converged("new")(e)
			e.Equal("the install hook", e.Field("jobs", "web-post-install", "status.succeeded"), "1")
		}},
		{"upgrade", func(e *clitest.Env) {
			installed(e, clitest.ConfigMap, clitest.PVC, clitest.HookJob("pre-upgrade"))
			e.Web("values: [{greeting: new}], historyMax: 1")
		}, converged("new")},
		{"recovery", func(e *clitest.Env) {
			e.FailUpgrade("{extra: true}", clitest.ConfigMap, clitest.ExtraPVC)
			e.Rewrite(2, "pending-upgrade", time.Hour)
			e.Web("")
		}, converged("hello")},
		{"switch", func(e *clitest.Env) {
			e.Chart(clitest.ConfigMap, clitest.PVC)
			e.Web("values: [{extra: true}], serverSide: false")
			e.Run(0, "apply")
			e.Web("values: [{greeting: new}], serverSide: true")
		}, func(e *clitest.Env) {
			converged("new")(e)
			e.Equal("method", method(e), "ssa Apply")
		}},
		{"reinstall", func(e *clitest.Env) {
			installed(e, clitest.ConfigMap, clitest.PVC, clitest.Deployment)
			e.Web("values: [{greeting: new, extra: true, app: b}], updateStrategy: reinstallIfForbidden")
		}, func(e *clitest.Env) {
			e.IsDeployed("web")
			e.Exists("persistentvolumeclaims", "web-data", true)
			e.Equal("selector", e.Field("deployments", "web", "spec.selector.matchLabels.app"), `"b"`)
		}},
		{"uninstall", func(e *clitest.Env) {
			installed(e, clitest.ConfigMap, clitest.KeptPVC, clitest.HookJob("pre-delete"))
			e.Run(0, "sync")
			e.Web("installed: false")
		}, func(e *clitest.Env) {
			e.Equal("history", e.History("web"), "")
			e.Exists("configmaps", "web", false)
			e.Exists("configmaps", "web-extra", false)
			e.Exists("persistentvolumeclaims", "web-data", true)
		}},
	}
}

// cutOff runs apply until its nth write, which reaches the server or not, and lets nothing through after it.
func cutOff(e *clitest.Env, n int, arrives bool) {
	var mu sync.Mutex
	cut := make(chan struct{})
	dying := e.Through(e.Cluster.Proxy(e, func(response http.ResponseWriter, r *http.Request, next http.Handler) {
		mu.Lock()
		if clitest.IsWrite(r) {
			n--
		}
		left := n
		mu.Unlock()
		if left > 0 {
			next.ServeHTTP(response, r)
			return
		}
		if left == 0 && clitest.IsWrite(r) {
			if arrives {
				next.ServeHTTP(httptest.NewRecorder(), r)
			}
			close(cut)
		}
		clitest.Refuse(response, http.StatusTeapot)
	})).Start("apply")
	select {
	case <-cut:
	case <-dying.Done:
	}
	dying.Signal().Wait()
	if n > 0 {
		e.Fatalf("the run ended %d writes before the cut:\n%s", n, dying.Text())
	}
}

func TestNextRunConvergesAfterACrashAtEachWrite(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	// Each cut leaves a Lease to run out, so all of them wait for that together.
	var cuts sync.WaitGroup
	defer cuts.Wait()
	for _, helm := range helms {
		for _, c := range crashCases() {
			for n, write := range c.writes(under(helm, clitest.NewSerial(t))) {
				arrives := random.IntN(2) == 0
				if helm == "4" && strings.Contains(write, "/leases") || helm == "3" && c.name == "switch" {
					continue // it is the same under both
				}
				cuts.Go(func() {
					t.Run(fmt.Sprintf("helm%s/%s/%d", helm, c.name, n+1), func(t *testing.T) {
						e := under(helm, clitest.NewSerial(t))
						e.Logf("cut at %s; it arrives: %t", write, arrives)
						c.arrange(e)
						cutOff(e, n+1, arrives)
						e.Run(0, "apply")
						c.verify(e)
						witness(helm, e)
					})
				})
			}
		}
		cuts.Wait() // more runs at once would starve each other's Leases on a small machine
	}
}

// writes lists the writes of a run that is not cut off.
func (c crashCase) writes(e *clitest.Env) []string {
	c.arrange(e)
	watched, seen := e.Recorded()
	watched.Run(0, "apply")
	c.verify(e)
	// Giving the Lease up takes a second try if it meets a renewal.
	return slices.CompactFunc(seen.Writes, func(a, b string) bool { return a == b && strings.Contains(a, "/leases/") })
}

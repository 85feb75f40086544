package helm_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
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

func TestNextRunConvergesAfterACrashAtEachWrite(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	for _, helm := range helms {
		for _, c := range crashCases() {
			for n, write := range c.writes(under(helm, clitest.NewSerial(t))) {
				arrives := random.IntN(2) == 0
				if helm == "4" && strings.Contains(write, "/leases") || helm == "3" && c.name == "switch" {
					continue // it is the same under both
				}
				t.Run(fmt.Sprintf("helm%s/%s/%d", helm, c.name, n+1), func(t *testing.T) {
					e := under(helm, clitest.New(t))
					e.Logf("cut at %s; it arrives: %t", write, arrives)
					c.arrange(e)
					e.CutAtWrite(n+1, arrives, "apply")
					e.Run(0, "apply")
					c.verify(e)
					witness(helm, e)
				})
			}
		}
	}
}

// writes lists the writes of a run that is not cut off.
func (c crashCase) writes(e *clitest.Env) []string {
	c.arrange(e)
	defer c.verify(e)
	return e.WritesOf("apply")
}

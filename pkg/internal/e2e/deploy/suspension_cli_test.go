package deploy_test

import (
	"testing"
	"time"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
)

func TestSuspendedReleaseIsLeftAloneUntilResumed(t *testing.T) {
	e := clitest.New(t)
	e.FailUpgrade("{extra: true}", clitest.ConfigMap)
	e.Releases(clitest.Release("web", ""), clitest.Release("dependent", "needs: [web]"))
	e.RunWithoutWrites(1, "suspend").Says("--all")
	e.Run(0, "suspend", "-l", "name=web", "--reason", "restoring a backup")
	e.Equal("apply", e.Results(1, "apply", "--drift", "--owner", e.Namespace),
		map[string]string{"web": "none suspended", "dependent": "install blocked"})
	for _, verb := range []string{"sync", "destroy", "status"} {
		e.RunWithoutWrites(0, verb, "-l", "name=web").Says("restoring a backup")
	}
	e.Run(0, "resume", "--all").Says("resumed", "was not suspended")
	e.Equal("apply", e.Results(0, "apply"), map[string]string{"web": "recover succeeded", "dependent": "install succeeded"})
}

func TestDependentsOfADeployedSuspendedReleaseGoOn(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	e.Releases(clitest.Release("db", ""), clitest.Release("web", "needs: [db]"))
	e.Run(0, "apply")
	e.Run(0, "suspend", "-l", "name=db")
	e.Equal("sync", e.Results(0, "sync"), map[string]string{"db": "none suspended", "web": "upgrade succeeded"})
	e.Run(0, "resume", "-l", "name=db")
	e.Run(0, "suspend", "-l", "name=web")
	e.Equal("destroy", e.Results(1, "destroy"), map[string]string{"db": "uninstall blocked", "web": "none suspended"})
}

func TestSuspensionExpires(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	e.Web("")
	e.Run(0, "suspend", "--all", "--for", "1h")
	e.Equal("before", e.Results(0, "apply"), map[string]string{"web": "none suspended"})
	e.Run(0, "suspend", "--all", "--for", "1ms")
	time.Sleep(2 * time.Millisecond)
	e.Equal("after", e.Results(0, "apply"), map[string]string{"web": "install succeeded"})
}

func TestSuspendWaitsForTheWriterAndStopsTheNext(t *testing.T) {
	e := clitest.New(t)
	writer := e.HangingApply("")
	e.Web("values: [{greeting: third}]")
	next := e.Start("apply", "--report", "json").Awaits("who holds its Lease")
	suspend := e.Start("suspend", "--all").Awaits("who holds its Lease")
	e.Jobs.Set(testcluster.Succeed)
	suspend.Exits(0)
	e.Equal("history once suspend has returned", e.History("web"), "superseded deployed")
	writer.Exits(0)
	e.Equal("the next run", string(next.Exits(0).Rows()["web"].Result), "suspended")
	e.Equal("greeting", e.Greeting("web"), "new")
}

func TestStoredSuspensionsAreReadOrRefused(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	e.Web("")
	e.CreateNamespace()
	e.Create("secrets", `{apiVersion: v1, kind: Secret, type: helmright/suspension,
  metadata: {name: helmright.suspension.web, labels: {helmright/suspends: web}},
  stringData: {suspension: '{"version":1,"by":"ci@runner","since":"2026-01-02T03:04:05Z","reason":"why","until":"2999-01-01T00:00:00Z"}'}}`)
	e.RunWithoutWrites(0, "apply").Says("suspended by ci@runner since 2026-01-02T03:04:05Z until 2999-01-01T00:00:00Z: why")
	e.Patch("secrets", "helmright.suspension.web", `stringData: {suspension: '{"version":2}'}`)
	e.RunWithoutWrites(1, "apply").Says("newer helmright")
}

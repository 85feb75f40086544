package command_test

import (
	"testing"
	"time"

	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
)

func TestSuspendedReleaseIsLeftAloneUntilResumed(t *testing.T) {
	w := newWorld(t)
	w.failUpgrade("{extra: true}", configMap)
	w.state(release("web", ""), release("dependent", "needs: [web]"))
	w.runWithoutWrites(1, "suspend").says("--all")
	w.run(0, "suspend", "-l", "name=web", "--reason", "restoring a backup")
	w.equal("apply", w.results(1, "apply", "--drift", "--owner", w.ns), map[string]string{"web": "none suspended", "dependent": "install blocked"})
	for _, verb := range []string{"sync", "destroy", "status"} {
		w.runWithoutWrites(0, verb, "-l", "name=web").says("restoring a backup")
	}
	w.run(0, "resume", "--all").says("resumed", "was not suspended")
	w.equal("apply", w.results(0, "apply"), map[string]string{"web": "recover succeeded", "dependent": "install succeeded"})
}

func TestDependentsOfADeployedSuspendedReleaseGoOn(t *testing.T) {
	w := newWorld(t)
	w.chart(configMap)
	w.state(release("db", ""), release("web", "needs: [db]"))
	w.run(0, "apply")
	w.run(0, "suspend", "-l", "name=db")
	w.equal("sync", w.results(0, "sync"), map[string]string{"db": "none suspended", "web": "upgrade succeeded"})
	w.run(0, "resume", "-l", "name=db")
	w.run(0, "suspend", "-l", "name=web")
	w.equal("destroy", w.results(1, "destroy"), map[string]string{"db": "uninstall blocked", "web": "none suspended"})
}

func TestSuspensionExpires(t *testing.T) {
	w := newWorld(t)
	w.chart(configMap)
	w.web("")
	w.run(0, "suspend", "--all", "--for", "1h")
	w.equal("before", w.results(0, "apply"), map[string]string{"web": "none suspended"})
	w.run(0, "suspend", "--all", "--for", "1ms")
	time.Sleep(2 * time.Millisecond)
	w.equal("after", w.results(0, "apply"), map[string]string{"web": "install succeeded"})
}

func TestSuspendWaitsForTheWriterAndStopsTheNext(t *testing.T) {
	w := newWorld(t)
	writer := w.hangingApply("")
	w.web("values: [{greeting: third}]")
	next := w.start("apply", "--report", "json").awaits("who holds its Lease")
	suspend := w.start("suspend", "--all").awaits("who holds its Lease")
	w.jobs.Set(testcluster.Succeed)
	suspend.exits(0)
	w.equal("history once suspend has returned", w.history("web"), "superseded deployed")
	writer.exits(0)
	w.equal("the next run", string(next.exits(0).rows()["web"].Result), "suspended")
	w.equal("greeting", w.greeting("web"), "new")
}

func TestStoredSuspensionsAreReadOrRefused(t *testing.T) {
	w := newWorld(t)
	w.chart(configMap)
	w.web("")
	w.createNamespace()
	w.create("secrets", `{apiVersion: v1, kind: Secret, type: helmright/suspension, metadata: {name: helmright.suspension.web, labels: {helmright/suspends: web}},
  stringData: {suspension: '{"version":1,"by":"ci@runner","since":"2026-01-02T03:04:05Z","reason":"why","until":"2999-01-01T00:00:00Z"}'}}`)
	w.runWithoutWrites(0, "apply").says("suspended by ci@runner since 2026-01-02T03:04:05Z until 2999-01-01T00:00:00Z: why")
	w.patch("secrets", "helmright.suspension.web", `stringData: {suspension: '{"version":2}'}`)
	w.runWithoutWrites(1, "apply").says("newer helmright")
}

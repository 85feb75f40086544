package deploy_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
)

func TestRollbackGoesToTheLastGoodRevisionAndStaysThere(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap, clitest.ExtraPVC, clitest.HookJob("post-upgrade"), clitest.HookJob("pre-rollback"))
	greet(e, "oldest", "good")
	e.Jobs.Set(testcluster.Fail)
	e.Web("values: [{greeting: broken}]")
	e.Run(1, "apply")
	e.Jobs.Set(testcluster.Succeed)
	greet(e, "regretted, extra: true")
	e.Must(os.RemoveAll(filepath.Join(e.Dir, "app")))

	e.RunWithoutWrites(2, "rollback", "--all", "--hold", "--dry-run", "--detailed-exitcode").Says("regretted", "good")
	e.StartWithInput("n\n", "rollback", "--all", "--hold", "-i").Exits(1).Says("not confirmed")
	e.Exists("secrets", "helmright.suspension.web", false)
	e.Run(0, "rollback", "-l", "name=web").Says("back to revision 2", "The next apply undoes", "web-data")
	e.Equal("greeting", e.Greeting("web"), "good")
	e.Equal("history", e.History("web"), "superseded superseded failed superseded deployed")
	e.Exists("jobs", "web-pre-rollback", true)
	e.Exists("configmaps", "web-extra", false)
	e.Exists("persistentvolumeclaims", "web-data", true)
	e.RunWithoutWrites(0, "rollback", "-l", "name=web").Says("already rolled back")

	e.Remove("jobs", "web-pre-rollback")
	e.Run(0, "rollback", "-l", "name=web", "--to-revision", "3", "--no-hooks")
	e.Equal("greeting", e.Greeting("web"), "broken")
	e.Exists("jobs", "web-pre-rollback", false)
}

func TestRollbackOfAPendingReleaseMasksStoredSecrets(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	greet(e, "'ref+echo://tok-5f2a9c81'", "'ref+echo://tok-77c01d3e', extra: true")
	e.Rewrite(2, "pending-upgrade", time.Hour)
	e.Run(0, "rollback", "--from-cluster", "-n", e.Namespace, "--all").NeverSays("5f2a9c81", "77c01d3e")
	e.Equal("greeting", e.Greeting("web"), "secret-tok-5f2a9c81")
	e.Equal("history", e.History("web"), "superseded failed deployed")
	e.Exists("configmaps", "web-extra", false)
	e.Web("")
	e.Run(0, "diff").NeverSays("5f2a9c81")
}

func TestRollbackMistakesChangeNothing(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	e.Releases(clitest.Release("web", "historyMax: 2"), clitest.Release("other", ""))
	e.Run(0, "sync")
	e.Run(0, "sync")
	last := runID(e, "sync")
	for args, says := range map[string]string{
		"":                              "--all",
		"--all -l name=web":             "either",
		"--all --to-revision 2":         "exactly one release",
		"-l name=web --to-revision 0":   "number of a revision",
		"-l name=web --to-revision 1":   "historyMax; the choices for --to-revision are: 2",
		"-l name=web --to-revision 77":  "no revision 77",
		"--before last --to-revision 2": "leave one of them out",
		"--before typo":                 last,
		"--all --timeout soon":          "--timeout",
	} {
		e.RunWithoutWrites(1, append([]string{"rollback"}, strings.Fields(args)...)...).Says(says)
	}
}

func TestRollbackOfARunTakesDependentsFirst(t *testing.T) {
	for name, source := range map[string][]string{"file": nil, "cluster": {"--from-cluster", "-n"}} {
		t.Run(name, func(t *testing.T) {
			e := clitest.New(t)
			e.Chart(clitest.ConfigMap)
			apply := func(app, steady string, more ...string) string {
				e.Releases(append(more, clitest.Release("db", "values: [{greeting: "+app+"}]"),
					clitest.Release("app", "needs: [db], values: [{greeting: "+app+"}]"),
					clitest.Release("steady", "values: [{greeting: "+steady+"}]"))...)
				return runID(e, "apply")
			}
			before := func(run string) []string {
				if source == nil {
					return []string{"rollback", "--before", run}
				}
				return slices.Concat([]string{"rollback", "--before", run}, source, []string{e.Namespace})
			}
			apply("oldest", "one")
			earlier := apply("good", "two")
			last := apply("regretted", "two", clitest.Release("newcomer", ""))
			e.RunWithoutWrites(1, before(earlier)...).Says("run " + last + " wrote revision 3")

			watched, seen := e.Recorded()
			watched.Run(0, before("last")...).Says("newcomer", "uninstalls nothing")
			objects := slices.DeleteFunc(seen.Writes, func(write string) bool { return !strings.Contains(write, "/configmaps/") })
			path := "PATCH /api/v1/namespaces/" + e.Namespace + "/configmaps/"
			e.Equal("the order", objects, []string{path + "app", path + "db"})
			e.RunWithoutWrites(0, before("last")...).Says("already as it was")

			e.Run(0, before(earlier)...)
			e.Equal("greetings", []string{e.Greeting("db"), e.Greeting("app"), e.Greeting("steady")}, []string{"oldest", "oldest", "one"})
		})
	}
}

func TestHoldOutlastsApply(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	for _, greeting := range []string{"good", "regretted"} {
		values := "values: [{greeting: " + greeting + "}]"
		e.Releases(clitest.Release("web", values), clitest.Release("early", values), clitest.Release("paused", values))
		e.Run(0, "apply")
	}
	e.Run(0, "suspend", "-l", "name=paused", "--reason", "restoring")
	e.Run(0, "rollback", "-l", "name=early")
	e.Run(0, "rollback", "--all", "--hold").Says("resume")
	e.Equal("--all skips a suspended release", e.Greeting("paused"), "regretted")
	e.Run(0, "rollback", "-l", "name=paused", "--hold").NeverSays("undoes")

	e.RunWithoutWrites(0, "apply", "--detailed-exitcode").Says("restoring", "held by the rollback")
	e.Equal("greetings", []string{e.Greeting("web"), e.Greeting("early"), e.Greeting("paused")}, []string{"good", "good", "good"})
	e.RunWithoutWrites(0, "diff", "--include-suspended").Says("regretted")
	e.Run(0, "resume", "--all")
	e.Run(0, "apply")
	e.Equal("greeting", e.Greeting("web"), "regretted")
}

func TestNextRunConvergesAfterACrashAtEachWriteOfARollback(t *testing.T) {
	t.Parallel()
	arrange := func(t *testing.T) *clitest.Env {
		e := clitest.NewSerial(t)
		e.Chart(clitest.ConfigMap, clitest.ExtraPVC, clitest.HookJob("pre-rollback"))
		greet(e, "oldest", "good", "regretted, extra: true")
		return e
	}
	writes := arrange(t).WritesOf("rollback", "--all")
	for n, write := range writes[:len(writes)-1] {
		for next, greeting := range map[string]string{[]string{"rollback --all", "rollback --before last"}[n%2]: "good", "apply": "regretted"} {
			t.Run(fmt.Sprintf("%d then %s", n+1, next), func(t *testing.T) {
				t.Parallel()
				e := arrange(t)
				e.Log("cut after", write)
				e.CutAtWrite(n+1, true, "rollback", "--all")
				e.Run(0, strings.Fields(next)...)
				e.IsDeployed("web")
				e.Equal("greeting", e.Greeting("web"), greeting)
				e.Exists("configmaps", "web-extra", next == "apply")
				e.Exists("persistentvolumeclaims", "web-data", true)
				e.RunWithoutWrites(0, strings.Fields(next)...)
			})
		}
	}
}

func TestRollbackMasksWhatStoodInASecretsPlaceUnderPlainHelm(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	helmInstall(e, "web", "./app", "--set", "greeting=tok-5f2a9c81")
	greet(e, "'ref+echo://tok-77c01d3e'")
	e.Run(0, "rollback", "--all").NeverSays("5f2a9c81", "77c01d3e")
	e.Web("")
	e.Run(0, "diff").NeverSays("5f2a9c81")
}

func TestRollbackWithRecordsInConfigMaps(t *testing.T) {
	e := clitest.New(t).WithEnv("HELM_DRIVER=configmap")
	e.Chart(clitest.ConfigMap)
	greet(e, "good", "regretted")
	e.Run(0, "rollback", "--from-cluster", "-n", e.Namespace, "--before", "last")
	e.Equal("greeting", e.Greeting("web"), "good")
}

package deploy_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
	"github.com/helmright/helmright/pkg/report"
)

// inStages writes a file with the environments a, b and c, and returns an Env that runs it.
// Each release is given by its keys, and goes into the namespace NS in a, NS-b in b and NS-c in c.
func inStages(e *clitest.Env, releases ...string) *clitest.Env {
	text := "environments: {a: {}, b: {}, c: {}}\n---\nreleases:\n"
	for _, keys := range releases {
		if !strings.Contains(keys, "namespace:") {
			keys += `, namespace: NS{{ if ne .Environment.Name "a" }}-{{ .Environment.Name }}{{ end }}`
		}
		text += "  - {chart: ./app, " + keys + " }\n"
	}
	return e.WithFlags("-f", e.Write("helmfile.yaml.gotmpl", text))
}

// stageResults runs a command, and lists "environment/release action result" for each row.
func stageResults(e *clitest.Env, code int, args ...string) string {
	e.Helper()
	var document report.Report
	e.Must(json.Unmarshal([]byte(e.Run(code, append(args, "--report", "json")...).Stdout.String()), &document))
	var rows []string
	for _, row := range document.Releases {
		rows = append(rows, fmt.Sprintf("%s/%s %s %s", row.Environment, row.Name, row.Action, row.Result))
	}
	return strings.Join(rows, ", ")
}

func TestStagesAreConfirmedHeldBackAndUndone(t *testing.T) {
	base := clitest.New(t)
	base.Chart(clitest.ConfigMap)
	want := func(greeting string) *clitest.Env {
		values := ", values: [{greeting: " + greeting + "}]"
		return inStages(base, "name: db"+values, "name: web, needs: [db]"+values, "name: other"+values)
	}
	e := want("one")
	e.StartWithInput("y\nn\n", "-e", "a,b+c", "apply", "-i").Exits(1).Says("3 succeeded, 6 cancelled")
	e.Run(0, "-e", "a,[bc]", "apply").Says("6 succeeded, 3 unchanged (environment a,b+c")
	e.Run(0, "-e", "a,b", "list").Says("ENVIRONMENT")
	e.Run(1, "-e", "a,b", "template").Says("takes the name of one environment")
	e.RunWithoutWrites(3, "-e", "a,typo", "sync")
	e.Run(0, "-e", "a", "-e", "b", "status").Says("leaves out a")

	e = want("two")
	comment := e.Run(0, "-e", "a,b+c", "diff", "--report", "markdown", "-l", "name=db").Stdout.String()
	e.Equal("how often the comment shows the diff", strings.Count(comment, "greeting: two"), 1)

	e.Run(0, "-e", "a", "suspend", "-l", "name=db")
	e.Equal("behind a suspension", stageResults(e, 1, "-e", "a,b,c", "apply"),
		"a/db none suspended, a/web upgrade succeeded, a/other upgrade succeeded, "+
			"b/db upgrade blocked, b/web upgrade blocked, b/other upgrade succeeded, "+
			"c/db upgrade blocked, c/web upgrade blocked, c/other upgrade succeeded")

	log := e.Run(0, "-e", "a,b,c", "rollback", "--before", "last").Stderr.String()
	e.Equal("whether c went back first", strings.Index(log, "-c/other: rolled back") < strings.Index(log, "-b/other: rolling back"), true)
	e.Equal("greeting", e.Greeting("other"), "one")
}

func TestUnreadyStageHoldsTheNextBack(t *testing.T) {
	base := clitest.New(t)
	base.Chart(clitest.Deployment)
	e := inStages(base, "name: web, timeout: 1")
	e.Run(0, "-e", "a", "apply")
	e.Equal("results", stageResults(e, 1, "-e", "a,b", "apply"), "a/web none failed, b/web install blocked")
	e.Run(0, "-e", "a+b", "apply")
	e.RunWithoutWrites(0, "-e", "a,b", "apply")
}

func TestReleaseOfTwoEnvironmentsIsDeployedOnce(t *testing.T) {
	base := clitest.New(t)
	base.Chart(clitest.ConfigMap)
	shared := "name: web, namespace: NS, "
	for about, keys := range map[string]string{
		"its objects":             "values: [{greeting: {{ .Environment.Name }} }]",
		"its keys":                `wait: {{ eq .Environment.Name "a" }}`,
		"whether it is installed": `installed: {{ eq .Environment.Name "a" }}`,
	} {
		inStages(base, shared+keys).RunWithoutWrites(1, "-e", "a,b", "apply").Says("a and b both reach this release, and differ in " + about)
	}
	e := inStages(base, shared+"values: [{unread: {{ .Environment.Name }} }]", "name: user, needs: [NS/web]")
	e.Equal("results", stageResults(e, 0, "-e", "a+b", "apply"), "a/web install succeeded, a/user install succeeded, b/user install succeeded")
}

func TestEachEnvironmentKeepsWhatItsPrepareHookWrote(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the hook is a shell command")
	}
	base := clitest.New(t)
	base.Chart(clitest.ConfigMap)
	e := inStages(base, `name: web, values: [made.yaml], `+
		`hooks: [{events: [prepare], command: sh, args: [-c, "sh make.sh {{ .Environment.Name }}"]}]`)
	e.Write("make.sh", `echo "greeting: for-$1" > made.yaml
echo "{apiVersion: v1, kind: ConfigMap, metadata: {name: made}, data: {greeting: by-$1}}" > app/templates/made.yaml`)
	e.Run(0, "-e", "a,b", "apply").Says("for-b", "by-b")
	e.Equal("greetings", e.Greeting("web")+" "+e.Greeting("made"), "for-a by-a")
}

func TestUnverifiedRevisionIsNeitherPassedNorReturnedTo(t *testing.T) {
	e := clitest.New(t)
	randomTest := strings.Replace(clitest.HookJob("test"), `"%s-%s" .Release.Name`, `"%s-%s" (randAlpha 8 | lower)`, 1)
	e.Chart(clitest.ConfigMap, randomTest)
	e.Jobs.Set(testcluster.Fail)
	e.Web("test: true, atomic: true")
	e.Run(1, "apply").Says("the install was undone")
	e.Web("values: [{greeting: good}]")
	e.Run(0, "apply")

	e.Web("values: [{greeting: untested}]")
	e.Run(1, "apply", "--test")
	e.RunWithoutWrites(2, "diff", "--detailed-exitcode").Says("revision 2 has not passed its checks (test)")
	e.Equal("a retry without the flag", e.Results(1, "apply"), map[string]string{"web": "verify failed"})
	e.Chart(clitest.ConfigMap, strings.Replace(randomTest, "migrate:1", "mended:1", 1))
	e.Equal("with a mended test", e.Results(0, "diff"), map[string]string{"web": "upgrade planned"})
	e.Chart(clitest.ConfigMap, randomTest)

	e.Web("values: [{greeting: worse}], test: true, atomic: true")
	e.Run(1, "apply").Says("rolled back to revision 1")
	e.Equal("history", e.History("web")+": "+e.Greeting("web"), "superseded superseded failed deployed: good")

	e.Run(0, "rollback", "-l", "name=web", "--to-revision", "2")
	e.Web("values: [{greeting: untested}]")
	e.Run(1, "status", "--check")
	e.Jobs.Set(testcluster.Succeed)
	e.Equal("once the test passes", e.Results(0, "apply"), map[string]string{"web": "verify succeeded"})
	e.RunWithoutWrites(0, "apply", "--test", "--detailed-exitcode")
}

func TestSavedStagesAreShownAndCheckedAgain(t *testing.T) {
	base := clitest.New(t)
	base.Chart(clitest.ConfigMap, clitest.HookJob("post-upgrade"))
	want := func(greeting string) *clitest.Env {
		return inStages(base, "name: web, values: [{greeting: "+greeting+"}]", "name: other, needs: [web]")
	}
	want("one").Run(0, "-e", "a,b", "apply", "-l", "name=web")
	path := filepath.Join(base.Dir, "plan")
	want("one").Run(0, "-e", "a", "apply")
	e := want("two")
	shown := e.Run(0, "-e", "a,b", "diff", "--out", path).Stdout.String()
	again := base.Through(filepath.Join(base.Dir, "no-kubeconfig")).Run(0, "diff", "--plan", path).Stdout.String()
	e.Equal("the saved diff", strings.TrimSpace(again), strings.TrimSpace(shown))

	// b/other is installed while the first stage runs.
	e.Jobs.Set(testcluster.Hang)
	run := base.Start("apply", "--plan", path)
	e.AwaitJob()
	e.Run(0, "-e", "b", "apply", "-l", "name=other")
	e.Jobs.Set(testcluster.Succeed)
	run.Exits(1).Says("has moved from absent to revision 1", "1 succeeded, 1 failed, 1 cancelled, 1 unchanged")
}

func TestSavedPlanLeavesAnUnrelatedDeployAlone(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	want := func(web, user string) {
		e.Releases(clitest.Release("web", "values: [{greeting: "+web+"}]"),
			clitest.Release("user", "needs: [web], values: [{greeting: "+user+"}]"))
	}
	want("one", "one")
	e.Run(0, "apply")
	ours, theirs := filepath.Join(e.Dir, "ours"), filepath.Join(e.Dir, "theirs")
	want("two", "one")
	e.Run(0, "diff", "--out", ours)
	want("one", "two")
	e.Run(0, "apply")
	want("one", "three")
	e.Run(0, "diff", "--out", theirs)

	e.Run(0, "apply", "--plan", ours)
	e.Equal("greetings", e.Greeting("web")+" "+e.Greeting("user"), "two two")
	e.RunWithoutWrites(1, "apply", "--plan", theirs).Says("the change to NS/user relies on it")
}

func TestPreviewEndsWithoutItsFile(t *testing.T) {
	e := clitest.NewLive(t)
	e.Chart(clitest.ConfigMap, "{{ if .Values.widget }}\n"+clitest.Widget+"{{ end }}")
	e.NamedChart("operator", clitest.WidgetCRD)
	e.NamedChart("db", clitest.Workload("StatefulSet", "db", "ready",
		"volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]"))
	deploy := func(releases ...string) {
		e.Write("helmfile.yaml", "environments: {preview: {}}\n---\nreleases:\n"+strings.Join(releases, ""))
		e.Run(0, "-e", "preview", "apply", "--owner", e.Namespace)
	}
	deploy(clitest.Release("web", ""))
	deploy(clitest.Release("operator", "chart: ./operator"), clitest.Release("db", "chart: ./db, wait: true"),
		clitest.Release("web", "needs: [operator], values: [{widget: true}]"))

	destroy := func(args ...string) []string { return append([]string{"destroy", "--from-cluster"}, args...) }
	e.RunWithoutWrites(1, destroy("-e", "preview")...).Says("name a namespace with -n")
	e.RunWithoutWrites(3, destroy("-n", e.Namespace)...).Says("-e picks those of preview")
	e.RunWithoutWrites(0, destroy("-e", "preview", "--owner", e.Namespace, "--older-than", "1h")...).Says("No releases")
	e.RunWithoutWrites(0, destroy("-e", "preview", "-n", e.Namespace, "--dry-run")...).Says("3 planned", "Namespace NS would go")

	log := e.Run(0, destroy("-e", "preview", "--owner", e.Namespace, "--allow-data-loss")...).NeverSays("kept namespace").Stderr.String()
	e.Equal("whether web went before its operator", strings.Index(log, "web: uninstalled") < strings.Index(log, "operator: uninstalling"),
		true)
	e.Exists("namespaces", e.Namespace, false)
}

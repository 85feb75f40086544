package deploy_test

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
)

// varying matches times, and the padding that follows their width.
var varying = regexp.MustCompile(`(?m)(<1s|\b\d+(\.\d+)?m?s\b|"seconds": [\d.]+)|  +`)

// printedRunID matches the ID that each run makes up.
var printedRunID = regexp.MustCompile(`(, run |"run": ")[a-z0-9]{12}`)

// waitingLine matches progress that is left out if a Job is quick.
var waitingLine = regexp.MustCompile(`.*: waiting: .*\n`)

func golden(e *clitest.Env, name, got string) {
	e.Helper()
	got = strings.NewReplacer(e.Namespace, "demo", e.Dir+string(filepath.Separator), "").Replace(got)
	got = printedRunID.ReplaceAllString(waitingLine.ReplaceAllString(got, ""), "${1}RUN")
	got = varying.ReplaceAllStringFunc(got, func(match string) string {
		if strings.TrimSpace(match) == "" {
			return "  "
		}
		return "TIME"
	})
	path := filepath.Join("testdata", "golden", name+".txt")
	if os.Getenv("UPDATE") != "" {
		e.Must(os.MkdirAll(filepath.Dir(path), 0o755))
		e.Must(os.WriteFile(path, []byte(got), 0o644))
	}
	want, err := os.ReadFile(path)
	e.Must(err)
	e.Equal(path+" (`make docs` writes it anew)", got, string(want))
}

func TestCommandOutputIsCurrent(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	e.NamedChart("db", clitest.HookJob("post-install"))
	e.Releases(clitest.Release("same", ""), clitest.Release("web", ""), clitest.Release("old", ""))
	golden(e, "install", e.Run(0, "apply").Stdout.String())
	e.Jobs.Set(testcluster.Fail)
	e.Releases(clitest.Release("same", ""), clitest.Release("web", "values: [{greeting: new}]"), clitest.Release("old", "installed: false"),
		clitest.Release("db", "chart: ./db"), clitest.Release("api", "needs: [db]"))
	golden(e, "diff", e.Run(2, "diff", "--detailed-exitcode", "--skip-diff-on-install").Stdout.String())
	golden(e, "apply", e.Run(1, "apply", "--suppress-diff", "--concurrency", "1").Text())
	golden(e, "status", e.Run(0, "status").Stdout.String())
	golden(e, "json", e.Run(0, "diff", "--report", "json", "-l", "name=api").Stdout.String())
	golden(e, "no-match", e.Run(3, "apply", "-l", "name=nothing").Text())
	golden(e, "destroy", e.Run(0, "destroy", "-q").Text())
}

func TestReleaseFileHooksFireInOrder(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the hook is a shell command")
	}
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap, clitest.HookJob("post-upgrade"))
	const hooks = `hooks: [{events: [prepare, preapply, presync, preuninstall, postuninstall, postsync, cleanup], ` +
		`command: sh, args: [-c, 'printf "{{ .Event.Name }} " >> log']}]`
	fires := func(code int, verb, keys, want string) {
		t.Helper()
		log := e.Write("log", "")
		e.Web(keys + hooks)
		e.Run(code, verb)
		got, err := os.ReadFile(log)
		e.Must(err)
		e.Equal(verb+" "+keys, strings.TrimSpace(string(got)), want)
	}
	const upgrade = "prepare preapply presync postsync cleanup"
	fires(0, "apply", "", upgrade)
	fires(0, "apply", "", "prepare cleanup")
	e.Jobs.Set(testcluster.Fail)
	fires(1, "sync", "", "prepare presync postsync cleanup")
	e.Jobs.Set(testcluster.Succeed)
	fires(0, "apply", "", upgrade) // a recovery
	fires(0, "apply", "installed: false, ", "preapply presync preuninstall postuninstall postsync")
	fires(0, "sync", "", "prepare presync postsync cleanup")
	fires(0, "destroy", "", "prepare preuninstall postuninstall cleanup")
}

func TestPresyncHookMayBringTheCRD(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.Widget)
	e.Write("crd.yaml", clitest.WidgetCRD)
	e.Web("hooks: [{events: [presync], kubectlApply: {filename: crd.yaml}}]")
	e.Run(0, "apply").Says("not yet validated")
	e.Exists("widgets", "web", true)
}

func TestTestRunsTheChartsTests(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap, clitest.HookJob("test"))
	e.Web("")
	e.RunWithoutWrites(1, "test").Says("it is absent")
	e.Run(0, "apply")
	e.Run(0, "test").Says("passed: 1 of 1")
	e.Jobs.Set(testcluster.Fail)
	e.Run(1, "test", "--cleanup").Says("Job web-test failed")
	e.Exists("jobs", "web-test", false)
	e.Equal("history", e.History("web"), "deployed")
}

func TestObjectsAreHelms(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	e.Web("values: [{greeting: hi}]")
	e.Run(0, "apply")
	object := e.Get("configmaps", "web")
	e.Equal("marks", []string{object.GetManagedFields()[0].Manager, object.GetLabels()["app.kubernetes.io/managed-by"],
		object.GetAnnotations()["meta.helm.sh/release-name"], object.GetAnnotations()["meta.helm.sh/release-namespace"]},
		[]string{"helm", "Helm", "web", e.Namespace})
	record, err := e.HelmStorage().Deployed("web")
	e.Must(err)
	e.Equal("record", []any{record.Config["greeting"], len(record.Chart.Templates), record.Info.Description},
		[]any{"hi", 1, "Install complete"})
}

func TestHelmDriverIsHonoured(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	e.Web("")
	e = e.WithEnv("HELM_DRIVER=configmap")
	e.Run(0, "apply")
	e.Run(0, "sync")
	e.Equal("status", e.Field("configmaps", clitest.RecordName(2), "metadata.labels.status"), `"deployed"`)
	e.Run(0, "destroy")
	e.Exists("configmaps", clitest.RecordName(2), false)

	e = e.WithEnv("HELM_DRIVER=memory")
	e.Equal("results", e.Results(0, "apply"), map[string]string{"web": "install succeeded"})
	secrets, err := e.API("secrets").List(t.Context(), metav1.ListOptions{})
	e.Must(err)
	e.Equal("secrets", len(secrets.Items), 0)

	e = e.WithEnv("HELM_DRIVER=floppy")
	e.Run(1, "status").Says(`HELM_DRIVER is "floppy"`)
}

func TestMistypedSelectorBesideAGoodOneIsNamed(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	e.Web("")
	e.Run(1, "apply", "-l", "name=web", "-l", "name=aip,tier!=db").Says("the selector name=aip,tier!=db matches no release").
		NeverSays("name=web matches")
	e.Run(0, "apply", "-l", "name=web", "-l", "name=aip", "--allow-no-matching-release")
	e.Run(1, "rollback", "--from-cluster", "-n", e.Namespace, "-l", "name=aip", "-l", "name=web").Says("name=aip matches no release")
	e.Run(0, "status", "--from-cluster", "-n", e.Namespace, "-l", "name=aip", "-l", "name=web").
		Says("the selector name=aip matches no release")
	e.Run(3, "apply", "-l", "name=aip", "-l", "name=wbe").Says("no releases found").NeverSays("Warning")
}

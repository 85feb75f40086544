package command_test

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
)

// varying matches times, and the padding that follows their width.
var varying = regexp.MustCompile(`(?m)(<1s|\b\d+(\.\d+)?m?s\b|"seconds": [\d.]+)|  +`)

// waitingLine matches progress that is left out if a Job is quick.
var waitingLine = regexp.MustCompile(`.*: waiting: .*\n`)

func (w *world) golden(name, got string) {
	w.Helper()
	got = strings.NewReplacer(w.ns, "demo", w.dir+string(filepath.Separator), "").Replace(got)
	got = waitingLine.ReplaceAllString(got, "")
	got = varying.ReplaceAllStringFunc(got, func(match string) string {
		if strings.TrimSpace(match) == "" {
			return "  "
		}
		return "TIME"
	})
	path := filepath.Join("testdata", "golden", name+".txt")
	if os.Getenv("UPDATE") != "" {
		w.must(os.MkdirAll(filepath.Dir(path), 0o755))
		w.must(os.WriteFile(path, []byte(got), 0o644))
	}
	want, err := os.ReadFile(path)
	w.must(err)
	w.equal(path+" (`make docs` writes it anew)", got, string(want))
}

func TestCommandOutputIsCurrent(t *testing.T) {
	w := newWorld(t)
	w.chart(configMap)
	w.namedChart("db", hookJob("post-install"))
	w.state(release("same", ""), release("web", ""), release("old", ""))
	w.golden("install", w.run(0, "apply").stdout.String())
	w.jobs.Set(testcluster.Fail)
	w.state(release("same", ""), release("web", "values: [{greeting: new}]"), release("old", "installed: false"),
		release("db", "chart: ./db"), release("api", "needs: [db]"))
	w.golden("diff", w.run(2, "diff", "--detailed-exitcode", "--skip-diff-on-install").stdout.String())
	w.golden("apply", w.run(1, "apply", "--suppress-diff", "--concurrency", "1").text())
	w.golden("status", w.run(0, "status").stdout.String())
	w.golden("json", w.run(0, "diff", "--report", "json", "-l", "name=api").stdout.String())
	w.golden("no-match", w.run(3, "apply", "-l", "name=nothing").text())
	w.golden("destroy", w.run(0, "destroy", "-q").text())
}

func TestStateFileHooksFireInOrder(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the hook is a shell command")
	}
	w := newWorld(t)
	w.chart(configMap, hookJob("post-upgrade"))
	const hooks = `hooks: [{events: [prepare, preapply, presync, preuninstall, postuninstall, postsync, cleanup], ` +
		`command: sh, args: [-c, 'printf "{{ .Event.Name }} " >> log']}]`
	fires := func(code int, verb, keys, want string) {
		t.Helper()
		log := w.write("log", "")
		w.web(keys + hooks)
		w.run(code, verb)
		got, err := os.ReadFile(log)
		w.must(err)
		w.equal(verb+" "+keys, strings.TrimSpace(string(got)), want)
	}
	const upgrade = "prepare preapply presync postsync cleanup"
	fires(0, "apply", "", upgrade)
	fires(0, "apply", "", "prepare cleanup")
	w.jobs.Set(testcluster.Fail)
	fires(1, "sync", "", "prepare presync postsync cleanup")
	w.jobs.Set(testcluster.Succeed)
	fires(0, "apply", "", upgrade) // a recovery
	fires(0, "apply", "installed: false, ", "preapply presync preuninstall postuninstall postsync")
	fires(0, "sync", "", "prepare presync postsync cleanup")
	fires(0, "destroy", "", "prepare preuninstall postuninstall cleanup")
}

func TestPresyncHookMayBringTheCRD(t *testing.T) {
	w := newWorld(t)
	w.chart(widget)
	w.write("crd.yaml", widgetDefinition)
	w.web("hooks: [{events: [presync], kubectlApply: {filename: crd.yaml}}]")
	w.run(0, "apply").says("not yet validated")
	w.exists("widgets", "web", true)
}

func TestTestRunsTheChartsTests(t *testing.T) {
	w := newWorld(t)
	w.chart(configMap, hookJob("test"))
	w.web("")
	w.runWithoutWrites(1, "test").says("it is absent")
	w.run(0, "apply")
	w.run(0, "test").says("passed: 1 of 1")
	w.jobs.Set(testcluster.Fail)
	w.run(1, "test", "--cleanup").says("Job web-test failed")
	w.exists("jobs", "web-test", false)
	w.equal("history", w.history("web"), "deployed")
}

func TestObjectsAreHelms(t *testing.T) {
	w := newWorld(t)
	w.chart(configMap)
	w.web("values: [{greeting: hi}]")
	w.run(0, "apply")
	object := w.get("configmaps", "web")
	w.equal("marks", []string{object.GetManagedFields()[0].Manager, object.GetLabels()["app.kubernetes.io/managed-by"],
		object.GetAnnotations()["meta.helm.sh/release-name"], object.GetAnnotations()["meta.helm.sh/release-namespace"]},
		[]string{"helm", "Helm", "web", w.ns})
	record, err := w.helmStorage().Deployed("web")
	w.must(err)
	w.equal("record", []any{record.Config["greeting"], len(record.Chart.Templates), record.Info.Description}, []any{"hi", 1, "Install complete"})
}

func TestHelmDriverIsHonoured(t *testing.T) {
	w := newSerialWorld(t)
	w.chart(configMap)
	w.web("")
	t.Setenv("HELM_DRIVER", "configmap")
	w.run(0, "apply")
	w.run(0, "sync")
	w.equal("status", w.field("configmaps", recordName(2), "metadata.labels.status"), `"deployed"`)
	w.run(0, "destroy")
	w.exists("configmaps", recordName(2), false)

	t.Setenv("HELM_DRIVER", "memory")
	w.equal("results", w.results(0, "apply"), map[string]string{"web": "install succeeded"})
	secrets, err := w.api("secrets").List(t.Context(), metav1.ListOptions{})
	w.must(err)
	w.equal("secrets", len(secrets.Items), 0)

	t.Setenv("HELM_DRIVER", "floppy")
	w.run(1, "status").says(`HELM_DRIVER is "floppy"`)
}

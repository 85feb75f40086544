package deploy_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
	"github.com/helmright/helmright/pkg/report"
)

const (
	rotatedLogin = "apiVersion: v1\nkind: Secret\nmetadata: {name: login}\nstringData: {PASSWORD: {{ .Values.password | default " +
		"\"Unset-0\" }}}\n"
	loginReader = `apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ .Release.Name }}}
spec:
  selector: {matchLabels: {app: a}}
  template:
    metadata: {labels: {app: a}}
    spec: {containers: [{name: main, image: "app:{{ .Values.tag | default 1 }}", envFrom: [{secretRef: {name: login}}]}]}
`
)

// editAs sends YAML as a strategic merge patch of a field manager.
func editAs(e *clitest.Env, manager, resource, name, document string) {
	e.Helper()
	patch, err := yaml.YAMLToJSON([]byte(document))
	e.Must(err)
	_, err = e.API(resource).Patch(e.Context(), name, types.StrategicMergePatchType, patch, metav1.PatchOptions{FieldManager: manager})
	e.Must(err)
}

func editMainAs(e *clitest.Env, manager, fields string) {
	e.Helper()
	editAs(e, manager, "deployments", "web", "spec: {template: {spec: {containers: [{name: main, "+fields+"}]}}}")
}

var timeOfEdit = regexp.MustCompile(` at \d{4}-\d\d-\d\d [\d:]{8} UTC`)

// consequenceLines gives the consequences among the findings of the release web, without their times and remedies.
func consequenceLines(e *clitest.Env, args ...string) []string {
	e.Helper()
	var lines []string
	for _, finding := range e.Run(0, append(args, "--report", "json")...).Rows()["web"].Findings {
		if finding.Level == report.ConsequenceLevel {
			message, _, _ := strings.Cut(timeOfEdit.ReplaceAllString(finding.Message, ""), "; ")
			lines = append(lines, finding.Rule+" "+strings.ReplaceAll(message, e.Namespace, "NS"))
		}
	}
	return lines
}

func descriptionOf(e *clitest.Env, revision int) any {
	info, _ := e.Payload(revision)["info"].(map[string]any)
	return info["description"]
}

func TestUpgradeNamesTheEditsThatItUndoes(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap, clitest.Deployment, rotatedLogin)
	e.Web("values: [{extra: true}]")
	e.Run(0, "apply")
	editMainAs(e, "kubectl-set", "image: 'app:mended', command: [stays]")
	editAs(e, "kubectl-scale", "deployments", "web", "spec: {replicas: 4}")
	editAs(e, "rotator", "secrets", "login", "stringData: {PASSWORD: abc}")
	e.Remove("configmaps", "web-extra")
	e.Web("values: [{extra: true, greeting: new}]")
	lines := consequenceLines(e, "diff")
	slices.Sort(lines)
	e.Equal("consequences", lines, []string{
		"overwrites ConfigMap web-extra: it was deleted, and is created again",
		`overwrites Deployment web: spec.replicas 4 → 1 (set by kubectl-scale), ` +
			`spec.template.spec.containers[name="main"].image "app:mended" → "app:1" (set by kubectl-set)`,
		"overwrites Secret login: data.PASSWORD (hidden) → (hidden) (set by rotator)",
	})

	watched, seen := e.Recorded()
	watched.Run(0, "diff", "--drift")
	seen.Reads = slices.DeleteFunc(seen.Reads, func(path string) bool { return !strings.HasSuffix(path, "/deployments/web") })
	e.Equal("reads of the Deployment", len(seen.Reads), 1)

	e.Create("horizontalpodautoscalers", "{apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, metadata: {name: web}, "+
		"spec: {maxReplicas: 9, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}")
	e.Run(0, "apply").Says("drift, from the live", "restarts", "app:mended → 1").NeverSays("Warning", "spec.replicas", "YWJj", "stays")
	e.Equal("what it has left", e.Field("deployments", "web", "spec.replicas"), "4")
	e.Equal("the consequences of another write", consequenceLines(e, "sync"), []string(nil))
}

func TestChangedReleasesShareAListOfTheirObjects(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	greet := func(greeting string) {
		var releases []string
		for i := range 10 {
			releases = append(releases, clitest.Release(fmt.Sprint("r", i), "values: [{greeting: "+greeting+"}]"))
		}
		e.Releases(releases...)
	}
	greet("old")
	e.Run(0, "apply")
	greet("new")
	watched, seen := e.Recorded()
	watched.Run(0, "diff")
	e.Equal("reads of single ConfigMaps", strings.Count(strings.Join(seen.Reads, " "), "/configmaps/"), 0)
}

func TestSavedPlanUndoesOnlyTheEditsThatItShowed(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap, clitest.Deployment)
	e.Web("")
	e.Run(0, "apply")
	e.Web("values: [{greeting: new}]")
	editMainAs(e, "kubectl-set", "image: 'app:shown'")
	saved := filepath.Join(e.Dir, "saved.plan")
	e.Run(0, "diff", "--out", saved)
	editMainAs(e, "kubectl-set", "image: 'app:later'")
	e.Run(1, "apply", "--plan", saved).Says("did not show", "app:later", "make a new plan")
	e.Equal("greeting", e.Greeting("web"), "hello")
	editMainAs(e, "kubectl-set", "image: 'app:shown'")
	e.Run(0, "apply", "--plan", saved).Says("overwrites")
}

func TestRepairRemovesWhatPeopleHaveAddedToAWorkload(t *testing.T) {
	t.Parallel()
	for _, keys := range []string{"serverSide: false", "serverSide: true"} {
		t.Run(keys, func(t *testing.T) {
			e := clitest.New(t)
			e.Chart(clitest.ConfigMap, loginReader)
			e.Web(keys)
			e.Run(0, "apply")
			editMainAs(e, "injector", "env: [{name: TRACE, value: x}]")
			editAs(e, "kubectl-rollout", "deployments", "web", "spec: {template: {metadata: {annotations: {kubectl.kubernetes.io/restartedAt: x}}}}")
			editAs(e, "kubectl-edit", "configmaps", "web", "data: {licence: theirs}")
			e.RunWithoutWrites(0, "apply", "--drift", "--detailed-exitcode").Says("data.licence was added by kubectl-edit")
			before := e.Field("deployments", "web", "spec")

			editMainAs(e, "kubectl-set", "command: [sleep], env: [{name: SKIP, value: x}], livenessProbe: {tcpSocket: {port: 80}}")
			editMainAs(e, "kubectl-set", "env: [{name: DB_PASSWORD, value: set-by-hand-7731}]")
			editAs(e, "k9s", "deployments", "web",
				"spec: {paused: true, template: {metadata: {annotations: {mine: x}}, spec: {serviceAccountName: admin}}}")
			e.Run(0, "apply", "--drift").Says("SKIP", "kubectl-set", "k9s", "restarts").NeverSays("set-by-hand-7731")
			e.Equal("spec", e.Field("deployments", "web", "spec"), before)
			e.Equal("licence", e.Field("configmaps", "web", "data.licence"), `"theirs"`)
			e.Equal("description", descriptionOf(e, 2), "Upgrade complete: repair of 1 object")
			e.RunWithoutWrites(0, "apply", "--drift", "--detailed-exitcode")
		})
	}
}

// wantPassword has the release web hold a Secret that the release api reads.
func wantPassword(e *clitest.Env, password, keysOfReader string) {
	e.Releases(clitest.Release("web", "values: [{password: "+password+"}]"),
		clitest.Release("api", "chart: ./reader, "+keysOfReader))
}

func TestStalePodsAreNamedOrRestartedInAnyRelease(t *testing.T) {
	e := clitest.New(t)
	e.Chart(rotatedLogin)
	e.NamedChart("reader", loginReader)
	wantPassword(e, "First-4471", "")
	e.Run(0, "apply")
	const reader = "Deployment api of release NS/api"
	for keys, want := range map[string][]string{
		"":                       {"stale-pods the pods of " + reader + " keep the old values of Secret login"},
		"values: [{tag: 2}]":     nil,
		"restartStalePods: true": {"restarts " + reader + ", which reads Secret login"},
		"restartStalePods: true, values: [{tag: 2}]":               {"restarts " + reader + ", which reads Secret login"},
		"restartStalePods: true, values: [{tag: 2}], needs: [web]": nil,
	} {
		wantPassword(e, "Second-9920", keys)
		e.Equal("consequences with "+keys, consequenceLines(e, "diff"), want)
	}

	restartedAt := func() string { return e.Field("deployments", "api", "spec.template.metadata.annotations") }
	wantPassword(e, "Second-9920", "")
	writes := e.WritesOf("apply", "--restart-stale-pods")
	e.Equal("description", descriptionOf(e, 2), "Upgrade complete: restart of Deployment api")
	e.RunWithoutWrites(0, "apply", "--drift", "--restart-stale-pods", "--detailed-exitcode")

	first := restartedAt()
	wantPassword(e, "Third-1188", "")
	e.CutAtWrite(1+slices.IndexFunc(writes, func(write string) bool { return strings.HasSuffix(write, "/deployments/api") }), false,
		"apply", "--restart-stale-pods")
	e.Equal("the Secret after the crash", e.Field("secrets", "login", "data.PASSWORD"), `"VGhpcmQtMTE4OA=="`)
	e.Equal("the template after the crash", restartedAt(), first)
	e.Run(0, "apply", "--restart-stale-pods")
	if restartedAt() == first {
		t.Error("the crash has lost the restart")
	}
	e.Equal("description", descriptionOf(e, 4), "Upgrade complete: recovery from revision 3, restart of Deployment api")
}

func TestRestartIsWaitedForAndMadeAgainByAtomic(t *testing.T) {
	e := clitest.New(t)
	e.Chart(rotatedLogin)
	e.NamedChart("reader", loginReader)
	wantPassword(e, "First-4471", "")
	e.Run(0, "apply")
	// No controller runs here, so the reader never becomes ready.
	e.Releases(clitest.Release("web", "values: [{password: Second-9920}], atomic: true, timeout: 1"),
		clitest.Release("api", "chart: ./reader"))
	watched, seen := e.Recorded()
	watched.Run(1, "apply", "--restart-stale-pods").Says("Deployment api", "timed out")
	restarts := slices.DeleteFunc(seen.Writes, func(write string) bool { return !strings.HasSuffix(write, "/deployments/api") })
	e.Equal("restarts", len(restarts), 2)
	e.Equal("the Secret", e.Field("secrets", "login", "data.PASSWORD"), `"Rmlyc3QtNDQ3MQ=="`)
}

func TestIgnoredFieldAndOldCRDAreNoChange(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	e.Write("app/crds/widget.yaml", clitest.WidgetCRD)
	e.Web("ignoreChanges: [{path: data.greeting}]")
	e.Run(0, "apply")
	e.Patch("configmaps", "web", "data: {greeting: theirs}")
	e.Patch("customresourcedefinitions", "widgets."+e.Namespace+".example.test", "spec: {names: {shortNames: [w]}}")
	e.Run(0, "diff").NeverSays("old-crds")
	e.Run(0, "diff", "--drift", "--detailed-exitcode").Says("old-crds").NeverSays("Warning")
	e.Equal("changes", len(e.Run(0, "sync", "--report", "json").NeverSays("theirs").Rows()["web"].Changes), 0)
	e.Remove("configmaps", "web")
	e.Web("")
	testcluster.Eventually(t, "the repair to name the CRD", func() bool { return strings.Contains(e.Run(0, "diff").Text(), "old-crds") })
}

func TestGoingBackIsNamedAndARollbackGoesBack(t *testing.T) {
	e := clitest.New(t)
	git := func(args ...string) string {
		command := exec.Command("git", append([]string{"-C", e.Dir, "-c", "user.name=A", "-c", "user.email=a@example.test"}, args...)...)
		output, err := command.Output()
		e.Must(err)
		return strings.TrimSpace(string(output))
	}
	e.Chart(clitest.ConfigMap)
	git("init", "-q")
	var commits []string
	for i, greeting := range []string{"good", "bad"} {
		e.Write("app/Chart.yaml", fmt.Sprintf("{apiVersion: v2, name: app, version: 1.%d.0}", 9+i))
		e.Web("values: [{greeting: " + greeting + "}]")
		git("add", "app", "helmfile.yaml")
		git("commit", "-qm", greeting)
		commits = append(commits, git("rev-parse", "HEAD"))
		e.Equal("consequences", consequenceLines(e, "apply"), []string(nil))
	}
	git("checkout", "-q", commits[0])
	e.Equal("consequences", consequenceLines(e, "diff"), []string{fmt.Sprintf(
		"goes-back chart version 1.9.0 is lower than the deployed 1.10.0, and commit %.7s is older than the deployed %.7s",
		commits[0], commits[1])})

	git("checkout", "-q", commits[1])
	e.Run(0, "sync")
	e.Run(1, "rollback", "--all", "--reason", "bad").Says("needs --hold")
	e.Run(0, "rollback", "--all", "--hold", "--reason", "it greets badly").NeverSays("goes-back")
	e.Equal("greeting", e.Greeting("web"), "good")
	e.Run(0, "history", "--max", "1").Says("Rollback to 1", commits[0][:7])
	e.Run(0, "apply").Says("it greets badly")
}

func TestStatefulSetThatGoesNamesItsClaims(t *testing.T) {
	e := clitest.New(t)
	const claim = "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}"
	e.Chart(`apiVersion: apps/v1
kind: StatefulSet
metadata: {name: {{ .Values.name }}}
spec:
  selector: {matchLabels: {app: a}}
  template: {metadata: {labels: {app: a}}, spec: {containers: [{name: main, image: "app:1"}]}}
  volumeClaimTemplates: [{metadata: {name: books}, ` + claim + "}]\n")
	e.Web("values: [{name: old}]")
	e.Run(0, "apply")
	e.Web("values: [{name: new}]")
	e.Equal("consequences without claims", consequenceLines(e, "diff"), []string(nil))
	for _, name := range []string{"books-old-0", "books-older-0"} {
		e.Create("persistentvolumeclaims", "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: "+name+"}, "+claim+"}")
	}
	e.Equal("consequences", consequenceLines(e, "diff"),
		[]string{"leaves-data StatefulSet old leaves PersistentVolumeClaim books-old-0 behind"})
}

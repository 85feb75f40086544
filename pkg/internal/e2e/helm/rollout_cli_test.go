package helm_test

import (
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
	"github.com/helmright/helmright/pkg/internal/dev/testnode"
	"github.com/helmright/helmright/pkg/internal/kube/wait"
)

func TestOnlyLegacyRulesPassARolloutWithNoPodRunning(t *testing.T) {
	t.Parallel()
	for kind, strategy := range map[string]string{
		"Deployment": "strategy: {rollingUpdate: {maxUnavailable: 1, maxSurge: 0}}",
		"DaemonSet":  "",
	} {
		t.Run(kind, func(t *testing.T) {
			e := clitest.NewLive(t)
			e.Chart(clitest.Workload(kind, "web", testnode.Missing, strategy))
			e.Web("wait: true, trackMode: helm-legacy")
			e.Run(0, "apply")
			e.Web("wait: true, failAfter: 1")
			e.Run(1, "sync").Says(kind+" web has been failing for 1s (", "ImagePull", "failAfter")
		})
	}
}

func TestRolloutsThatStopOnPurposeDoNotHang(t *testing.T) {
	e := clitest.NewLive(t)
	const onDelete = "updateStrategy: {type: OnDelete}"
	for _, paused := range []bool{false, true} {
		frozen := map[bool]testnode.Behaviour{false: testnode.Ready, true: testnode.Missing}[paused]
		e.Chart(
			clitest.Workload("Deployment", "paused", frozen, fmt.Sprint("paused: ", paused)),
			clitest.Workload("StatefulSet", "manual", frozen, onDelete), clitest.Workload("DaemonSet", "agent", frozen, onDelete),
			clitest.Workload("StatefulSet", "canary", frozen, "updateStrategy: {rollingUpdate: {partition: 1}}"))
		e.Web("wait: true")
		e.Run(0, "apply")
	}
}

func TestProgressDeadlineEndsTheWaitButNotTheNext(t *testing.T) {
	e := clitest.NewLive(t)
	e.Web("wait: true")
	e.Chart(clitest.Workload("Deployment", "web", testnode.Unready, "progressDeadlineSeconds: 1"))
	e.Run(1, "apply").Says("Deployment web has stopped rolling out: ProgressDeadlineExceeded").NeverSays("timed out after")
	e.Chart(clitest.Workload("Deployment", "web", testnode.Ready, ""))
	e.Run(0, "apply")
}

func TestFailAfterCountsOnlyPodsOfTheNewRevision(t *testing.T) {
	e := clitest.NewLive(t)
	e.Web("wait: true, failAfter: 1")
	e.Chart(clitest.Workload("Deployment", "web", testnode.Crash, ""))
	e.Run(1, "apply").Says("container main exited with code 1", "output of main in web-")
	e.Chart(clitest.Workload("Deployment", "web", testnode.Slow(3), ""))
	e.Run(0, "apply")
}

func TestCausesAreShownWhileWaitingAndAllAreNamed(t *testing.T) {
	e := clitest.NewLive(t)
	e.CreateNamespace()
	e.Create("resourcequotas",
		"{apiVersion: v1, kind: ResourceQuota, metadata: {name: none}, spec: {hard: {pods: '0'}, scopes: [NotBestEffort]}}")
	pod := func(name, keys string) string {
		return strings.Replace(clitest.Workload("Deployment", name, testnode.Ready, ""), "containers: [{", keys, 1)
	}
	e.NamedChart("greedy", strings.Replace(pod("greedy", "containers: [{resources: {requests: {cpu: 1}}, "), "Deployment", "StatefulSet", 1))
	e.NamedChart("nowhere", pod("nowhere", "nodeSelector: {pool: none}, containers: [{"))
	e.Chart(clitest.Workload("Deployment", "a", testnode.Missing, ""), clitest.Workload("Deployment", "b", testnode.NoConfig, ""),
		clitest.Workload("Deployment", "c", testnode.Missing, ""), clitest.Workload("Deployment", "d", testnode.NoConfig, ""))
	e.Releases(clitest.Release("web", "wait: true"), clitest.Release("greedy", "chart: ./greedy, wait: true"),
		clitest.Release("nowhere", "chart: ./nowhere, wait: true"))
	e.Start("apply").Awaits("ImagePullBackOff").Awaits("quota").Awaits("Unschedulable").Signal().Wait()

	row := e.Run(1, "sync", "-l", "name=web", "--timeout", "4", "--report", "json").Rows()["web"]
	for _, want := range []string{
		"Deployment a has 0 of 1 pods available (ImagePullBackOff",
		"Deployment c (ImagePullBackOff); Deployment b, Deployment d (CreateContainerConfigError)",
	} {
		if !strings.Contains(row.Error, want) {
			t.Errorf("no %q in %q", want, row.Error)
		}
	}
}

func TestFailureThatNoRetryMendsSaysWhatWill(t *testing.T) {
	t.Parallel()
	t.Run("StatefulSet", func(t *testing.T) {
		e := clitest.NewLive(t)
		e.Web("wait: true, failAfter: 1")
		e.Chart(clitest.Workload("StatefulSet", "web", testnode.Missing, ""))
		e.Run(1, "apply")
		e.Chart(clitest.Workload("StatefulSet", "web", testnode.Ready, ""))
		e.Run(1, "apply", "--timeout", "4").Says("in its old pod web-0", "timed out", "kubectl delete pod -n "+e.Namespace+" web-0")
		e.Remove("pods", "web-0")
		e.Run(0, "apply")
	})
	t.Run("Job", func(t *testing.T) {
		e := clitest.NewLive(t)
		e.Web("wait: true, waitForJobs: true")
		e.Chart(crashingJob("", "Never", 0))
		e.Run(1, "apply")
		e.Run(1, "apply").Says("exited with code 1", "kubectl delete job -n "+e.Namespace+" migrate")
	})
}

func crashingJob(annotations, restartPolicy string, retries int) string {
	return fmt.Sprintf(`{apiVersion: batch/v1, kind: Job, metadata: {name: migrate, annotations: {%s}},
  spec: {backoffLimit: %d, template: {spec: {restartPolicy: %s, containers: [{name: main, image: %q}]}}}}`,
		annotations, retries, restartPolicy, testnode.Crash.Image())
}

func TestLogOfAHookWhosePodIsDeletedIsShownMaskedAndAsText(t *testing.T) {
	e := clitest.NewLive(t)
	e.Chart("{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: correct-horse-battery}}",
		crashingJob("helm.sh/hook: post-install, helm.sh/hook-delete-policy: hook-failed", "OnFailure", 2))
	e.Web("")
	e.Through(e.Cluster.Proxy(t, func(response http.ResponseWriter, r *http.Request, next http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/log") {
			fmt.Fprint(response, "login with correct-horse-battery failed\x1b]0;title\a\n")
			return
		}
		next.ServeHTTP(response, r)
	})).Run(1, "apply").Says("main: login with ", `failed\x1b]0;title\a`).NeverSays("correct-horse-battery", "\x1b")
}

func TestKubedogMode(t *testing.T) {
	e := clitest.NewLive(t)
	e.Chart(clitest.Workload("Deployment", "sick", testnode.Crash, ""), clitest.Workload("StatefulSet", "well", testnode.Slow(2), ""))
	e.Web("trackMode: kubedog, trackLogs: true, skipKinds: [deployment]")
	e.Run(0, "apply").Says("well-0/main: output of main in well-0").NeverSays("Warning", "output of main in sick-")
	e.Equal("ready pods", e.Field("statefulsets", "well", "status.readyReplicas"), "1")

	e.Web("trackMode: kubedog, trackFailedLogs: true, failAfter: 1, trackFailOnError: false")
	e.Run(0, "sync").Says("Warning", "output of main in sick-", "trackFailOnError").NeverSays("web: Error: ", "output of main in well-")
	for _, strict := range []string{"", "trackFailOnError: false, wait: true"} {
		e.Web("trackMode: kubedog, trackTimeout: 1, " + strict)
		e.Run(1, "sync").Says("timed out after 1s")
	}
}

func TestUserWhoMayNotReadPodsGetsTheSameVerdictAndOneNotice(t *testing.T) {
	e := clitest.NewLive(t)
	e.CreateNamespace()
	e.Chart(clitest.Workload("Deployment", "good", testnode.Ready, ""))
	e.NamedChart("bad", strings.ReplaceAll(clitest.Workload("Deployment", "NAME", testnode.Missing, "progressDeadlineSeconds: 1"), "NAME",
		"r{{ .Release.Name }}x"))
	e.Releases(clitest.Release("web", "wait: true"), clitest.Release("a", "chart: ./bad, wait: true"),
		clitest.Release("b", "chart: ./bad, wait: true"))
	p := e.AsTenant(`{apiGroups: ["", coordination.k8s.io], resources: [secrets, leases], verbs: ["*"]},
  {apiGroups: [apps], resources: [deployments], verbs: [get, create, patch]}`).Run(1, "apply", "--report", "json")
	e.Equal("results", p.Results(), map[string]string{"web": "install succeeded", "a": "install failed", "b": "install failed"})
	e.Equal("notices", strings.Count(p.Stderr.String(), wait.MissingRBACNotice), 1)
}

// withWidget installs the release "web" with one Widget, whose status is part of the object.
func withWidget(t *testing.T) *clitest.Env {
	e := clitest.New(t)
	e.Chart(clitest.WidgetCRD, clitest.Widget, clitest.ConfigMap)
	e.Web("")
	e.Run(0, "apply")
	return e
}

func setCondition(e *clitest.Env, condition string) {
	e.Patch("widgets", "web", "status: {conditions: [{"+condition+"}]}")
}

func TestWaitForHoldsBackDependents(t *testing.T) {
	e := withWidget(t)
	setCondition(e, "type: Ready, status: 'True', observedGeneration: 1")
	e.NamedChart("plain", clitest.ConfigMap)
	e.Releases(clitest.Release("later", "chart: ./plain, needs: [web]"), clitest.Release("web", `values: [{size: 2}], waitFor: [
      {kind: Widget, name: 'w*', for: condition=Ready}, {kind: widget, for: 'jsonpath={.status.phase}=Up'},
      {kind: Secret, name: db, for: create}]`))
	p := e.Start("apply").Awaits("only for an earlier generation")
	setCondition(e, "type: Ready, status: 'True'")
	p.Awaits("has nothing at {.status.phase} yet")
	e.Patch("widgets", "web", "status: {phase: Up}")
	p.Awaits("waiting: Secret db does not exist")
	e.Exists("configmaps", "later", false)
	e.Create("secrets", "{apiVersion: v1, kind: Secret, metadata: {name: db}}")
	p.Exits(0)
	e.IsDeployed("later")
}

func TestWaitForThatNeverHoldsIsRolledBack(t *testing.T) {
	e := withWidget(t)
	e.Web("atomic: true, timeout: 1, values: [{greeting: new}], waitFor: [{kind: Secret, name: never, for: create}]")
	e.Run(1, "apply").Says("Secret never does not exist: timed out", "rolled back to revision 1", "  rolled back: ")
	e.Equal("greeting", e.Greeting("web"), "hello")
}

func TestCustomResourcesUnderWait(t *testing.T) {
	e := withWidget(t)
	setCondition(e, "type: Ready, status: 'False', message: no primary")
	e.Web("wait: true")
	e.Run(0, "sync").Says("Warning", "Widget web has Ready=False: no primary")
	e.Run(0, "sync", "--helm", "4", "--track-mode", "helm-legacy")

	p := e.Start("sync", "--helm", "4").Awaits("Widget web is not ready: no primary")
	setCondition(e, "type: Ready, status: 'True'")
	p.Exits(0)

	setCondition(e, "type: Stalled, status: 'True', reason: BadSize")
	e.Run(1, "sync", "--helm", "4").Says("Stalled=True: BadSize").NeverSays("timed out")
	e.Web("waitFor: [{kind: Widget, for: condition=Ready}]")
	e.Run(1, "sync").Says("Stalled=True: BadSize").NeverSays("timed out")
}

func TestOperatorExample(t *testing.T) {
	e := clitest.NewLive(t)
	example := os.DirFS(clitest.RepoPath("examples/operator"))
	e.Must(fs.WalkDir(example, ".", func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".yaml") {
			e.Write(path, strings.NewReplacer("operator-example", "NS", "operator.example.com", "NS.example.test").
				Replace(e.RepoFile("examples/operator/"+path)))
		}
		return err
	}))
	p := e.Start("apply").Awaits("waiting: Database orders has no condition Ready yet")
	e.Create("secrets", "{apiVersion: v1, kind: Secret, metadata: {name: orders-credentials}}")
	e.Exists("deployments", "app", false)
	databases := schema.GroupVersionResource{Group: e.Namespace + ".example.test", Version: "v1", Resource: "databases"}
	_, err := e.Cluster.Dynamic.Resource(databases).
		Namespace(e.Namespace).Patch(e.Context(), "orders", types.MergePatchType,
		[]byte(`{"status": {"conditions": [{"type": "Ready", "status": "True"}]}}`), metav1.PatchOptions{}, "status")
	e.Must(err)
	p.Exits(0)
	e.Run(0, "status", "--health", "--check")
	e.Run(0, "destroy")
}

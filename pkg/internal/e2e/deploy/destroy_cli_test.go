package deploy_test

import (
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
)

func TestDestroyGoesInReverseOrderAndCanBeRepeated(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap, clitest.KeptPVC, clitest.HookJob("pre-delete"))
	e.Releases(clitest.Release("web", "needs: [db]"), clitest.Release("db", ""))
	e.Run(0, "apply")
	e.Jobs.Set(testcluster.Fail)
	e.Equal("results", e.Results(1, "destroy"), map[string]string{"web": "uninstall failed", "db": "uninstall blocked"})
	e.Run(1, "destroy").Says("destroy --purge-records -l name=web")
	e.Jobs.Set(testcluster.Succeed)
	e.Run(0, "destroy").Says("kept PersistentVolumeClaim NS/db-data")
	e.Equal("jobs", e.FinishedJobs(), "web-pre-delete:fail web-pre-delete:fail web-pre-delete:succeed db-pre-delete:succeed")
	e.Equal("histories", e.History("web")+e.History("db"), "")
	e.Exists("configmaps", "web", false)
	e.RunWithoutWrites(0, "destroy")
}

func TestUninstallTakesEveryStatusAndWhatFailedRevisionsLeft(t *testing.T) {
	t.Parallel()
	for _, status := range []string{"failed", "pending-upgrade", "uninstalling", "unknown"} {
		t.Run(status, func(t *testing.T) {
			e := clitest.New(t)
			e.FailUpgrade("{extra: true}", clitest.ConfigMap)
			e.Rewrite(2, status, time.Hour)
			e.Web("installed: false")
			e.Equal("results", e.Results(0, "apply"), map[string]string{"web": "uninstall succeeded"})
			e.Equal("history", e.History("web"), "")
			e.Exists("configmaps", "web-extra", false)
		})
	}
}

func TestDeleteWaitNamesWhatStays(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	e.Web("cascade: foreground, deleteWait: true, deleteTimeout: 1")
	e.Run(0, "apply")
	e.Run(1, "destroy").Says("ConfigMap web", "timed out after 1s") // nothing here removes the foreground finalizer
	e.Patch("configmaps", "web", "metadata: {finalizers: null}")
	e.Run(0, "destroy")
}

func TestRecordThatCannotGoSaysUninstalled(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	e.Web("")
	e.Run(0, "apply")
	e.Patch("secrets", clitest.RecordName(1), "metadata: {finalizers: [example.test/backup]}")
	e.Run(1, "destroy").Says("is still there", "example.test/backup")
	record, err := e.API("secrets").Get(t.Context(), clitest.RecordName(1), metav1.GetOptions{})
	e.Must(err)
	e.Equal("status", record.GetLabels()["status"], "uninstalled")
}

func TestUndecodableRecordNamesThePurge(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	e.Releases(clitest.Release("web", ""), clitest.Release("web.v2", ""))
	e.Run(0, "apply")
	e.Run(0, "sync")
	e.Patch("secrets", clitest.RecordName(2), "stringData: {release: garbage!}")
	for _, verb := range []string{"apply", "destroy", "status"} {
		e.RunWithoutWrites(1, verb).Says("cannot be decoded", "destroy --purge-records")
	}
	e.Run(0, "destroy", "--purge-records", "-l", "name=web").Says("left ConfigMap NS/web in the cluster")
	e.Exists("secrets", clitest.RecordName(1), false)
	e.Exists("secrets", clitest.RecordName(2), false)
	e.IsDeployed("web.v2")
	e.Equal("results", e.Results(0, "apply"), map[string]string{"web": "install succeeded", "web.v2": "none unchanged"})
}

func TestChartMayBringItsOwnNamespace(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap, "apiVersion: v1\nkind: Namespace\nmetadata: {name: NS, labels: {team: a}}\n")
	e.Web("")
	e.Run(0, "apply")
	e.Equal("label", e.Field("namespaces", e.Namespace, "metadata.labels.team"), `"a"`)
	e.NamedChart("plain", clitest.ConfigMap)
	e.Releases(clitest.Release("web", ""), clitest.Release("other", "chart: ./plain, needs: [web]"))
	e.Run(0, "apply")
	e.Run(0, "destroy", "-l", "name=web").Says("which holds release other")
	e.Run(0, "apply")
	e.Run(0, "destroy")
	e.Exists("namespaces", e.Namespace, false)
}

func TestCleanupNamespace(t *testing.T) {
	t.Parallel()
	const keys = "cleanupNamespace: true, timeout: 1"
	for name, c := range map[string]struct {
		before, between func(*clitest.Env)
		keeper          string
	}{
		"only leftovers and defaults": {between: func(e *clitest.Env) {
			e.Create("serviceaccounts", "{apiVersion: v1, kind: ServiceAccount, metadata: {name: default}}")
			e.Create("pods", `{apiVersion: v1, kind: Pod, spec: {containers: [{name: c, image: i}]},
  metadata: {name: p, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: gone, uid: "1"}]}}`)
		}},
		"not ours": {before: (*clitest.Env).CreateNamespace, keeper: "helmright did not create it"},
		"a stranger's object": {keeper: "it holds ConfigMap theirs", between: func(e *clitest.Env) {
			e.Create("configmaps", "{apiVersion: v1, kind: ConfigMap, metadata: {name: theirs}}")
		}},
		"a kept claim": {keeper: "it holds PersistentVolumeClaim web-data", before: func(e *clitest.Env) { e.Chart(clitest.KeptPVC) }},
		"another release": {keeper: "the file wants release other there", between: func(e *clitest.Env) {
			e.Releases(clitest.Release("web", keys), clitest.Release("other", ""))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			e := clitest.New(t)
			e.Chart(clitest.ConfigMap, clitest.HookJob("post-install"))
			e.Web("")
			if c.before != nil {
				c.before(e)
			}
			e.Run(0, "apply")
			e.Run(0, "destroy") // as if the cleanup had been interrupted
			e.Web(keys)
			if c.between != nil {
				c.between(e)
			}
			e.Run(0, "destroy", "-l", "name=web").Says(c.keeper)
			e.Exists("namespaces", e.Namespace, c.keeper != "")
		})
	}
}

func TestCancelledFirstInstallIsUndone(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap, clitest.HookJob("post-install"))
	e.Web("cleanupNamespace: true")
	e.Jobs.Set(testcluster.Hang)
	p := e.Start("apply")
	e.AwaitJob()
	p.Signal().Exits(1).Says("the install was undone")
	e.Equal("history", e.History("web"), "")
	e.Exists("namespaces", e.Namespace, false)
	if text := e.Run(1, "apply").Text(); !strings.Contains(text, "is being deleted") || strings.Contains(text, "no rights") {
		t.Errorf("apply into the terminating namespace says:\n%s", text)
	}
}

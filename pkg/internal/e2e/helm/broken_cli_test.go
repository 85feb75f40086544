package helm_test

import (
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
	"github.com/helmright/helmright/pkg/internal/dev/testnode"
)

func TestUnchangedReleaseMustHaveAReadyPod(t *testing.T) {
	e := clitest.NewLive(t)
	e.Chart(clitest.Workload("StatefulSet", "db", testnode.Ready, "replicas: 2, podManagementPolicy: Parallel"))
	e.NamedChart("plain", clitest.ConfigMap)
	e.Web("wait: true")
	e.Run(0, "apply")
	e.SetBehaviour("db-1", testnode.Crash)
	e.AwaitField("statefulsets", "db", "status.readyReplicas", "1")
	e.RunWithoutWrites(0, "apply").Says("unchanged, but not ready")

	e.SetBehaviour("db-0", testnode.Crash)
	e.AwaitField("statefulsets", "db", "status.availableReplicas", "0")
	e.Releases(clitest.Release("web", "wait: true, failAfter: 1"), clitest.Release("api", "chart: ./plain, needs: [web]"))
	failed := e.RunWithoutWrites(1, "apply", "--report", "json").Says("output of main in db-")
	e.Equal("results", failed.Results(), map[string]string{"web": "none failed", "api": "install blocked"})

	e.Releases(clitest.Release("web", "wait: true"), clitest.Release("api", "chart: ./plain, needs: [web]"))
	p := e.Start("apply").Awaits("waiting: StatefulSet db")
	e.SetBehaviour("db-", testnode.Ready)
	p.Exits(0)
	e.Equal("history", e.History("web"), "deployed")
	e.IsDeployed("api")
}

func TestCustomResourceThatAnUpgradeBreaksFailsEveryRetry(t *testing.T) {
	e := withWidget(t)
	setCondition(e, "type: Ready, status: 'True', observedGeneration: 2")
	e.Web("wait: true, values: [{size: 2}]")
	p := e.Start("apply").Awaits("Widget web has not become ready since it was changed")
	setCondition(e, "type: Stalled, status: 'True', reason: BadSize")
	p.Exits(1).Says("Stalled=True: BadSize")

	setCondition(e, "type: Ready, status: 'False', reason: BadSize")
	p = e.Start("apply").Awaits("Widget web has Ready=False: BadSize")
	setCondition(e, "type: Ready, status: 'True'")
	p.Exits(0)

	setCondition(e, "type: Stalled, status: 'True', reason: NoDisk")
	e.RunWithoutWrites(1, "apply").Says("Stalled=True: NoDisk")
	e.Run(0, "sync", "--track-mode", "helm-legacy")
}

func TestNewJobThatFailsEndsTheWait(t *testing.T) {
	e := clitest.NewLive(t)
	e.Chart(crashingJob("", "Never", 0), clitest.Workload("Deployment", "web", testnode.Unready, ""))
	e.Web("wait: true")
	e.Run(1, "apply").Says("Job migrate failed", "output of main in migrate-").NeverSays("timed out")

	e.Chart(crashingJob("", "Never", 0), clitest.Workload("Deployment", "web", testnode.Ready, ""))
	e.Run(1, "apply").Says("kubectl delete job")
	e.Web("wait: true, waitForJobs: false")
	e.Run(0, "apply")
	e.Web("wait: true")
	e.Run(0, "sync")
}

func TestRetryThatMayNotListPodsSparesARunningHook(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap, clitest.HookJob("post-install,post-upgrade"))
	e.Web("")
	e.Jobs.Set(testcluster.Hang)
	first := e.Start("apply")
	e.AwaitJob()
	const job = "web-post-install-post-upgrade"
	e.Patch("jobs", job, "status: {active: 1, ready: 1, startTime: '2026-01-01T00:00:00Z'}", "status")
	first.Signal().Wait()
	uid := e.Field("jobs", job, "metadata.uid")

	tenant := e.AsTenant(`{apiGroups: ["", batch, coordination.k8s.io], resources: [secrets, configmaps, jobs, leases], verbs: ["*"]}`)
	tenant.Run(1, "apply", "--timeout", "1").Says("of an earlier hook is still running")
	e.Equal("the Job", e.Field("jobs", job, "metadata.uid"), uid)
}

func TestLookingThroughANamespaceWarnsOfNoDeprecatedKind(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	e.Web("cleanupNamespace: true")
	e.Run(0, "apply")
	e.Create("configmaps", "{apiVersion: v1, kind: ConfigMap, metadata: {name: foreign}}")
	e.Run(0, "destroy").Says("foreign").NeverSays("deprecated")
}

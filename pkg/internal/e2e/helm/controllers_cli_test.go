package helm_test

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
	"github.com/helmright/helmright/pkg/internal/dev/testnode"
)

func TestRolloutAndGarbageCollectionAreAsWithHelm(t *testing.T) {
	c := clitest.NewLive(t).CompareWith(clitest.Helm3)
	c.Both(func(e *clitest.Env) { e.Chart(clitest.Deployment, clitest.PVC, clitest.HookJob("pre-upgrade")) })
	for _, image := range []testnode.Behaviour{testnode.Ready, testnode.Slow(1)} {
		c.Upgrade(clitest.Upgrade{Values: "image: " + image.Image(), Flags: "--wait", Keys: "wait: true"})
		c.Ours.AwaitField("deployments", "web", "status.readyReplicas", "1")
	}
	c.Uninstall()
	c.Ours.AwaitGone("persistentvolumeclaims", "web-data")
	testcluster.Eventually(t, "only the hook's pod to be left", func() bool { return len(c.Ours.Pods("web-")) == 1 })
}

func TestFailedRolloutNamesItsCause(t *testing.T) {
	t.Parallel()
	for behaviour, cause := range map[testnode.Behaviour]string{
		testnode.Crash: "output of main in web-", testnode.Missing: "ImagePull", testnode.NoConfig: "CreateContainerConfigError",
	} {
		t.Run(string(behaviour), func(t *testing.T) {
			e := clitest.NewLive(t)
			e.Chart(clitest.Deployment)
			e.Web("values: [{image: '" + behaviour.Image() + "'}]")
			e.Run(0, "apply")
			testcluster.Eventually(t, "the container to be stuck", func() bool {
				pods := e.Pods("web-")
				return len(pods) == 1 && len(pods[0].Status.ContainerStatuses) == 1 && pods[0].Status.ContainerStatuses[0].State.Waiting != nil
			})
			e.Run(1, "sync", "--wait", "--timeout", "5").Says(cause)
			e.Equal("history", e.History("web"), "deployed failed")
		})
	}
}

func TestWaitOutlastsAContainerThatCrashesTwice(t *testing.T) {
	e := clitest.NewLive(t)
	e.Chart(clitest.Deployment)
	e.Web("wait: true, values: [{image: '" + testnode.CrashTimes(2).Image() + "'}]")
	e.Run(0, "apply")
	e.Equal("restarts", e.Pods("web-")[0].Status.ContainerStatuses[0].RestartCount, int32(2))
}

func TestHookIsWaitedForUntilItsPodEnds(t *testing.T) {
	t.Parallel()
	for end, code := range map[testnode.Behaviour]int{testnode.Done: 0, testnode.Crash: 1} {
		t.Run(string(end), func(t *testing.T) {
			e := clitest.NewLive(t)
			e.Chart(strings.NewReplacer("migrate:1", testnode.Unready.Image(), "\nspec:\n", "\nspec:\n  backoffLimit: 0\n").
				Replace(clitest.HookJob("post-install")))
			e.Web("")
			p := e.Start("apply")
			testcluster.Eventually(t, "the hook to run", func() bool {
				pods := e.Pods("web-")
				return len(pods) == 1 && pods[0].Status.Phase == corev1.PodRunning
			})
			e.Equal("history", e.History("web"), "pending-install")
			e.SetBehaviour("web-", end)
			p.Exits(code)
		})
	}
}

func TestUninstallFollowsAStatefulSetsRetentionPolicy(t *testing.T) {
	e := clitest.NewLive(t)
	const statefulSet = `apiVersion: apps/v1
kind: StatefulSet
metadata: {name: %s}
spec:
  persistentVolumeClaimRetentionPolicy: {whenDeleted: %s}
  selector: {matchLabels: {app: %[1]s}}
  template:
    metadata: {labels: {app: %[1]s}}
    spec: {initContainers: [{name: init, image: init}], containers: [{name: main, image: db}]}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]
`
	e.Chart(fmt.Sprintf(statefulSet, "db", "Retain"), fmt.Sprintf(statefulSet, "cache", "Delete"))
	e.Web("wait: true")
	e.Run(0, "apply")
	e.Run(0, "destroy")
	e.AwaitGone("persistentvolumeclaims", "data-cache-0")
	e.AwaitGone("pods", "db-0")
	e.Equal("the kept PersistentVolumeClaim", e.Field("persistentvolumeclaims", "data-db-0", "status.phase"), `"Bound"`)
}

package deploy_test

import (
	"strings"
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
	"github.com/helmright/helmright/pkg/internal/dev/testnode"
)

func TestWaitRuleThatMatchesNothingStopsTheRunUnlessItIsADefault(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	for rule, problem := range map[string]string{
		"kind: ConfigMap, name: 'wbe-*'": "those of that kind are web",
		"kind: Deployment":               "its kinds are ConfigMap",
		"kind: Secert, name: db":         "a kind that the cluster does not have",
	} {
		e.Releases(clitest.Release("other", ""), clitest.Release("web", "waitFor: [{for: create, "+rule+"}]"))
		e.RunWithoutWrites(1, "apply").Says("helmfile.yaml:3", problem)
	}
	e.Write("helmfile.yaml", "helmDefaults: {waitFor: [{kind: Deployment, for: create}, {kind: Secret, name: db, for: create}]}\n"+
		"releases:\n"+clitest.Release("web", ""))
	e.Run(0, "apply")
	e.Web("waitFor: [{kind: Deployment, for: create}]")
	e.RunWithoutWrites(1, "apply").Says("matches no object")
}

func TestUnchangedReleaseThatIsNotReadyIsCheckedOnlyIfItWaits(t *testing.T) {
	e := clitest.NewLive(t)
	e.Chart(clitest.Workload("Deployment", "sick", testnode.Missing, ""))
	e.Web("")
	e.Run(0, "apply")
	watched, seen := e.Recorded()
	watched.Run(0, "apply").NeverSays("Warning")
	// The one is the list of names that shows whether an object has gone.
	e.Equal("reads of workloads", strings.Count(strings.Join(seen.Reads, " "), "/deployments"), 1)

	e.Web("wait: true")
	testcluster.Eventually(t, "the warning", func() bool {
		row := e.RunWithoutWrites(0, "diff", "--report", "json").Rows()["web"]
		return row.Result == "unchanged" && len(row.Warnings) == 1 && strings.Contains(row.Warnings[0], "ImagePullBackOff")
	})
	e.RunWithoutWrites(1, "apply", "--timeout", "2").Says("ImagePullBackOff", "timed out after 2s")
	e.AsTenant(`{apiGroups: [""], resources: [secrets], verbs: [get, list]}`).Run(0, "diff").NeverSays("Warning")
}

func TestReleaseInANamespaceThatIsBeingDeletedFails(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	e.Web("")
	e.Run(0, "apply")
	e.Remove("namespaces", e.Namespace)
	e.RunWithoutWrites(1, "apply").Says("namespace " + e.Namespace + " is being deleted")
}

func TestDeletedWorkloadIsPutBackAndWaitedFor(t *testing.T) {
	e := clitest.NewLive(t)
	e.Chart(clitest.Deployment)
	e.Web("wait: true")
	e.Run(0, "apply")
	e.Remove("deployments", "web")
	e.Run(0, "apply")
	e.Equal("ready replicas", e.Field("deployments", "web", "status.readyReplicas"), "1")
}

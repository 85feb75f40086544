package deploy_test

import (
	"fmt"
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
	"github.com/helmright/helmright/pkg/internal/dev/testnode"
)

func TestFlagWaitForJobs(t *testing.T) {
	e := clitest.New(t)
	e.Chart(`{apiVersion: batch/v1, kind: Job, metadata: {name: work},
  spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: "work:1"}]}}}}`)
	e.Web("")
	e.Jobs.Set(testcluster.Hang)
	e.Run(0, "sync", "--wait")
	e.Run(1, "sync", "--wait", "--wait-for-jobs", "--timeout", "1").Says("Job work", "timed out after 1s")
	e.Jobs.Set(testcluster.Succeed)
	e.Run(0, "sync", "--wait", "--wait-for-jobs")
}

func TestFlagsOfATrackedRolloutThatNeverEnds(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.Deployment)
	e.Web("")
	tracked := e.WithFlags("--track-mode", "kubedog", "--track-timeout", "1")
	tracked.Run(0, "sync", "--track-fail-on-error=false").Says("Warning", "timed out after 1s")
	tracked.Run(1, "sync", "--track-fail-on-error").Says("timed out after 1s")
	tracked.Run(1, "sync").Says("timed out after 1s")
	e.Equal("history", e.History("web"), "deployed failed failed")
}

func TestFlagsThatShowLogsOfARollout(t *testing.T) {
	t.Parallel()
	for flag, pods := range map[string]testnode.Behaviour{"--track-logs": testnode.Slow(2), "--track-failed-logs": testnode.CrashTimes(2)} {
		t.Run(flag, func(t *testing.T) {
			e := clitest.NewLive(t)
			e.NamedChart("silent", clitest.Workload("StatefulSet", "silent", pods, ""))
			e.Chart(clitest.Workload("StatefulSet", "web", pods, ""))
			e.Releases(clitest.Release("web", ""), clitest.Release("silent", "chart: ./silent"))
			without := e.Start("apply", "--track-mode", "kubedog", "-l", "name=silent")
			e.Run(0, "apply", "--track-mode", "kubedog", "-l", "name=web", flag).Says("output of main in web-0")
			without.Exits(0).NeverSays("output of main in silent-0")
		})
	}
}

func TestFlagLogsOfTest(t *testing.T) {
	e := clitest.NewLive(t)
	installWeb(e, "", fmt.Sprintf(`{apiVersion: v1, kind: Pod, metadata: {name: probe, annotations: {helm.sh/hook: test}},
  spec: {restartPolicy: Never, containers: [{name: main, image: %q}]}}`, testnode.Done.Image()))
	e.Run(0, "test").NeverSays("output of main in probe")
	e.Run(0, "test", "--logs").Says("output of main in probe")
}

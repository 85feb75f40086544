package deploy_test

import (
	"strings"
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
	"github.com/helmright/helmright/pkg/internal/dev/testnode"
)

func TestStatusReportsHealth(t *testing.T) {
	e := clitest.NewLive(t)
	pods := map[string]testnode.Behaviour{"ready": testnode.Ready, "progressing": testnode.Unready, "degraded": testnode.Missing,
		"missing": testnode.Ready}
	var releases []string
	for name, behaviour := range pods {
		e.NamedChart(name, clitest.ConfigMap, clitest.Workload("Deployment", name, behaviour, ""))
		releases = append(releases, clitest.Release(name, "chart: ./"+name))
	}
	e.Releases(releases...)
	e.Run(0, "apply")
	e.Remove("configmaps", "missing")
	testcluster.Eventually(t, "each release to have the health of its name", func() bool {
		rows := e.Run(0, "status", "--health", "--report", "json").Rows()
		for name := range pods {
			if string(rows[name].Health) != name {
				return false
			}
		}
		return strings.Contains(rows["degraded"].HealthCause, "ImagePullBackOff")
	})
	e.Run(0, "status", "--check").NeverSays("HEALTH")
	e.Run(0, "status", "--health", "--from-cluster", "-n", e.Namespace).Says("HEALTH", "ConfigMap missing does not exist")
	for name := range pods {
		e.Run(map[bool]int{true: 0, false: 1}[name == "ready"], "status", "--health", "--check", "-l", "name="+name)
	}
}

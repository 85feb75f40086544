package helm_test

import (
	"strings"
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
)

func TestReleaseLifecycleLeavesWhatHelmLeaves(t *testing.T) {
	t.Parallel()
	for _, binary := range []clitest.HelmBinary{clitest.Helm3, clitest.Helm4} {
		t.Run(string(binary), func(t *testing.T) {
			c := clitest.New(t).CompareWith(binary)
			flags := ""
			if binary == clitest.Helm4 {
				flags = "--server-side=false"
			}
			c.Both(func(e *clitest.Env) {
				e.Chart(clitest.ConfigMap, clitest.Deployment, clitest.KeptPVC, clitest.HookJob("post-upgrade"))
			})
			c.Upgrade(clitest.Upgrade{Values: "extra: true", Flags: flags})
			c.Both(func(e *clitest.Env) { e.Patch("configmaps", "web", "data: {greeting: edited, added: by-hand}") })
			c.Upgrade(clitest.Upgrade{Values: "replicas: 2", Flags: flags})
			c.Ours.Equal("data", c.Ours.Field("configmaps", "web", "data"), `{"added":"by-hand","greeting":"hello"}`)
			c.Rollback(1)
			c.Uninstall()
		})
	}
}

func TestAtomicUpgradeRollsBackAsHelmDoes(t *testing.T) {
	c := clitest.New(t).CompareWith(clitest.Helm3)
	c.Both(func(e *clitest.Env) { e.Chart(clitest.ConfigMap, clitest.HookJob("post-upgrade")) })
	c.Upgrade(clitest.Upgrade{})
	c.Both(func(e *clitest.Env) { e.Jobs.Set(testcluster.Fail) })
	c.Upgrade(clitest.Upgrade{Values: "{greeting: new, extra: true}", Flags: "--atomic", Keys: "atomic: true", Code: 1})
	c.Ours.Equal("greeting", c.Ours.Greeting("web"), "hello")
}

func TestComparisonSeesOneChangedField(t *testing.T) {
	c := clitest.New(t).CompareWith(clitest.Helm3)
	c.Both(func(e *clitest.Env) { e.Chart(clitest.ConfigMap) })
	c.Upgrade(clitest.Upgrade{})
	c.Ours.Patch("configmaps", "web", "data: {greeting: edited}")
	if difference := c.Difference(); !strings.Contains(difference, "edited") {
		t.Errorf("the difference lacks the edit:\n%s", difference)
	}
}

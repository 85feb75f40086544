package deploy_test

import (
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
)

func TestAllowFailedReleasesGoesOnWithTheRest(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	e.Releases(clitest.Release("old", ""), clitest.Release("web", ""))
	e.Run(0, "apply", "--owner", e.Namespace)

	e.Releases(clitest.Release("web", "values: [{greeting: new}]"), clitest.Release("lost", "chart: ./absent"),
		clitest.Release("api", "needs: [lost]"))
	e.RunWithoutWrites(1, "apply")
	results := map[string]string{}
	for name, row := range e.Run(1, "apply", "--allow-failed-releases", "--preflight", "--owner", e.Namespace, "--prune",
		"--report=json").Rows() {
		results[name] = string(row.Result)
	}
	e.Equal("results", results, map[string]string{"web": "succeeded", "lost": "failed", "api": "blocked", "old": "blocked"})
}

func TestChartIsReadAgainAfterTheHookOfANeed(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	e.NamedChart("late", clitest.ConfigMap)
	for _, event := range []string{"postsync", "preapply"} {
		// In the second round only the preapply hook runs for base, which is unchanged.
		hook := "hooks: [{events: [" + event + "], command: sh, args: [-c, 'echo greeting: " + event + " > late/values.yaml']}]"
		e.Releases(clitest.Release("base", hook), clitest.Release("web", "chart: ./late, needs: [base]"), clitest.Release(event, ""))
		e.Run(0, "apply")
		e.Equal("greeting", e.Greeting("web"), event)
	}
}

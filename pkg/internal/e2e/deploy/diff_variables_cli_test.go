package deploy_test

import (
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
)

func TestHelmDiffsVariablesActAsTheirFlags(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	e.Web("")
	e.Run(0, "apply")

	simple := e.WithEnv("HELM_DIFF_OUTPUT=simple", "HELM_DIFF_OUTPUT_CONTEXT=0", "HELM_DIFF_COLOR=true", "HELM_DIFF_TOOL=difft")
	simple.Run(0, "diff", "--set", "greeting=bonjour").Says("\x1b[", "HELM_DIFF_TOOL has no effect").NeverSays("bonjour")
	simple.Run(0, "diff", "--set", "greeting=bonjour", "--output", "diff", "--no-color").Says("bonjour").NeverSays("\x1b[", "kind:")

	e.Patch("configmaps", "web", "data: {greeting: edited}")
	threeWay := e.WithEnv("HELM_DIFF_THREE_WAY_MERGE=true")
	threeWay.Run(0, "diff", "--detailed-exitcode", "--drift=false")
	threeWay.Run(0, "diff", "--detailed-exitcode", "--diff-args=--three-way-merge=false")
	threeWay.Run(0, "apply")
	e.Equal("greeting", e.Greeting("web"), "hello")
}

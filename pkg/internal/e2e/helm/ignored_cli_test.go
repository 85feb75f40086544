package helm_test

import (
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
)

func TestMissingObjectThatIsIgnoredIsNotWaitedFor(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap, "apiVersion: v1\nkind: Service\nmetadata: {name: front}\nspec: {ports: [{port: 80}]}\n")
	const keys = "wait: true, timeout: 5, detectDrift: true, driftIgnore: [{kind: Service, name: front}]"
	e.Web(keys)
	e.Run(0, "apply")
	e.Remove("services", "front")
	e.Web(keys + ", values: [{greeting: new}]")
	e.Run(0, "apply")
	e.Exists("services", "front", false)
}

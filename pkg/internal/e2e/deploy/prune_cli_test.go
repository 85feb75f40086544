package deploy_test

import (
	"path/filepath"
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
)

func TestSavedPruneSparesAReleaseWithANewOwner(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	e.Releases(clitest.Release("kept", ""), clitest.Release("dropped", ""))
	e.Run(0, "apply", "--owner", e.Namespace)
	e.Releases(clitest.Release("kept", ""))
	path := filepath.Join(e.Dir, "plan")
	e.Run(0, "diff", "--owner", e.Namespace, "--prune", "--out", path)

	e.Releases(clitest.Release("dropped", ""))
	e.Run(0, "apply", "--owner", e.Namespace+"-other")
	e.RunWithoutWrites(1, "apply", "--plan", path).Says("its owner labels have changed")
}

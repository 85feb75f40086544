package render_test

import (
	"os"
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
)

func TestMain(m *testing.M) { os.Exit(clitest.Main(m)) }

// underBothHelms runs a test with each value of --helm.
func underBothHelms(t *testing.T, test func(e *clitest.Env, helm string)) {
	t.Parallel()
	for _, version := range []string{"3", "4"} {
		t.Run("helm"+version, func(t *testing.T) { test(clitest.New(t), "--helm="+version) })
	}
}

func configMap(name, data string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: " + name + "}\ndata: " + data + "\n"
}

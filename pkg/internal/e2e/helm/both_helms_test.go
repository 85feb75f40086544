package helm_test

import (
	"strings"
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
)

// helms are the values of --helm.
var helms = []string{"3", "4"}

// underBothHelms runs a test of the release "web" with --helm 3, and with --helm 4, which applies it server-side.
func underBothHelms(t *testing.T, test func(e *clitest.Env)) {
	t.Parallel()
	for _, helm := range helms {
		t.Run("helm"+helm, func(t *testing.T) {
			e := under(helm, clitest.New(t))
			test(e)
			witness(helm, e)
		})
	}
}

func under(helm string, e *clitest.Env) *clitest.Env {
	return e.WithFlags("--helm", helm)
}

// witness has Helm 4's binary take over what a run under --helm 4 has left: it must read the records, and meet no conflict.
func witness(helm string, e *clitest.Env) {
	e.Helper()
	if helm != "4" || !strings.HasSuffix(e.History("web"), "deployed") {
		return
	}
	e.Helm(clitest.Helm4, "upgrade", "web", "./app", "--reuse-values", "--no-hooks").Exits(0)
	newest, err := e.HelmStorage().Last("web")
	e.Must(err)
	e.Equal("the method that Helm 4 went on with", e.Payload(newest.Version)["apply_method"], "ssa")
}

// withEachHelmFlag runs a test once for each value of --helm, and hands it that flag.
func withEachHelmFlag(t *testing.T, test func(e *clitest.Env, helm string)) {
	t.Parallel()
	for _, version := range helms {
		t.Run("helm"+version, func(t *testing.T) { test(clitest.New(t), "--helm="+version) })
	}
}

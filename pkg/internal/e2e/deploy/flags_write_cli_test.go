package deploy_test

import (
	"os"
	"path/filepath"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
)

// installWeb installs the release "web" from these templates.
func installWeb(e *clitest.Env, keys string, templates ...string) {
	e.Helper()
	e.Chart(templates...)
	e.Web(keys)
	e.Run(0, "apply")
}

func TestFlagTakeOwnership(t *testing.T) {
	e := clitest.New(t)
	e.CreateNamespace()
	stranger := e.Create("configmaps", "{apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {greeting: theirs}}")
	e.Chart(clitest.ConfigMap)
	e.Web("")
	e.Run(1, "apply")
	e.Equal("the greeting without the flag", e.Greeting("web"), "theirs")

	e.Run(0, "apply", "--take-ownership")
	taken := e.Get("configmaps", "web")
	e.Equal("greeting", e.Greeting("web"), "hello")
	e.Equal("owner", taken.GetAnnotations()["meta.helm.sh/release-name"], "web")
	e.Equal("UID", taken.GetUID(), stranger.GetUID())
}

func TestFlagSkipCRDs(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	e.Write("app/crds/widgets.yaml", clitest.WidgetCRD)
	name := "widgets." + e.Namespace + ".example.test"
	e.Web("")
	e.Run(0, "apply", "--skip-crds")
	e.Exists("configmaps", "web", true)
	e.Exists("customresourcedefinitions", name, false)

	e.Releases(clitest.Release("other", ""))
	e.Run(0, "apply")
	e.Exists("customresourcedefinitions", name, true)
}

func TestFlagPostRenderer(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	e.Releases(clitest.Release("web", ""), clitest.Release("own", "postRenderer: sed, postRendererArgs: [s/hello/own/]"))
	e.Run(0, "apply", "--post-renderer", "sed", "--post-renderer-args=-e", "--post-renderer-args", "s/hello/filtered/", "-l", "name=web")
	e.Equal("greeting", e.Greeting("web"), "filtered")

	e.Run(0, "apply", "--post-renderer", "false", "-l", "name=own")
	e.Equal("the greeting of a release with its own post-renderer", e.Greeting("own"), "own")
}

func TestFlagResetValues(t *testing.T) {
	e := clitest.New(t)
	installWeb(e, "values: [{greeting: earlier}]", clitest.ConfigMap)
	e.Web("reuseValues: true")
	e.Run(0, "sync")
	e.Equal("the greeting without the flag", e.Greeting("web"), "earlier")
	e.Run(0, "apply", "--reset-values")
	e.Equal("greeting", e.Greeting("web"), "hello")
}

func TestFlagsThatAddToTheRecord(t *testing.T) {
	e := clitest.New(t)
	installWeb(e, "labels: {tier: front}", clitest.ConfigMap)
	e.Run(0, "sync", "--sync-release-labels", "--description", "for the sale")
	e.Equal("the label without the flag", e.Field("secrets", clitest.RecordName(1), "metadata.labels.tier"), "null")
	e.Equal("label", e.Field("secrets", clitest.RecordName(2), "metadata.labels.tier"), `"front"`)
	record, err := e.HelmStorage().Last("web")
	e.Must(err)
	e.Equal("description", record.Info.Description, "for the sale")
}

func TestFlagsOfDeletion(t *testing.T) {
	t.Parallel()
	// Without controllers, nothing removes the finalizer by which the server marks the way of a deletion.
	for cascade, finalizer := range map[string]string{"foreground": "foregroundDeletion", "orphan": "orphan"} {
		t.Run(cascade, func(t *testing.T) {
			e := clitest.New(t)
			installWeb(e, "", clitest.ConfigMap)
			e.Run(1, "destroy", "--cascade", cascade, "--deleteWait", "--deleteTimeout", "1").Says("ConfigMap web", "timed out after 1s")
			object, err := e.API("configmaps").Get(e.Context(), "web", metav1.GetOptions{})
			e.Must(err)
			e.Equal("finalizers", object.GetFinalizers(), []string{finalizer})
		})
	}
}

func TestFlagSkipChartsOfDestroy(t *testing.T) {
	e := clitest.New(t)
	installWeb(e, "", clitest.ConfigMap)
	e.Web("hooks: [{events: [prepare], command: touch, args: [prepared]}]")
	prepared := func() bool {
		_, err := os.Stat(filepath.Join(e.Dir, "prepared"))
		return err == nil
	}
	e.Run(0, "destroy", "--skip-charts")
	e.Exists("configmaps", "web", false)
	e.Equal("whether the hook ran", prepared(), false)
	e.Run(0, "destroy")
	e.Equal("whether the hook ran without the flag", prepared(), true)
}

func TestFlagInteractive(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	e.Web("")
	e.StartWithInput("n\n", "apply", "--interactive").Wait()
	e.Exists("configmaps", "web", false)
	e.StartWithInput("y\n", "apply", "--interactive").Exits(0)
	e.Exists("configmaps", "web", true)
}

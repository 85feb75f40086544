package helm_test

import (
	"strings"
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
)

const labelAll = "transformers: [{apiVersion: builtin, kind: LabelTransformer, metadata: {name: t}, labels: {team: web}, " +
	"fieldSpecs: [{path: metadata/labels, create: true}]}]"

func storedManifest(e *clitest.Env, revision int) string {
	manifest, _ := e.Payload(revision)["manifest"].(string)
	return manifest
}

func TestTemplatedCRDOfAPatchedChartIsStoredUnderCRDsAndKeptUpToDate(t *testing.T) {
	e := clitest.New(t)
	name := "widgets." + e.Namespace + ".example.test"
	e.Chart(strings.Replace(clitest.WidgetCRD, "kind: Widget}", "kind: Widget, shortNames: [{{ .Values.short | default `wd` }}]}", 1),
		clitest.Widget)
	e.Web(labelAll)
	e.Run(0, "template").Says("kind: CustomResourceDefinition")
	e.Run(0, "apply")
	e.Equal("CRD in the manifest", strings.Contains(storedManifest(e, 1), "CustomResourceDefinition"), false)
	e.RunWithoutWrites(0, "apply", "--detailed-exitcode")

	e.Web(labelAll + ", values: [{short: wg}]")
	e.Run(2, "diff", "--detailed-exitcode").NeverSays("upgradeCRDs")
	e.Run(0, "apply")
	e.Equal("short names", e.Field("customresourcedefinitions", name, "spec.names.shortNames"), `["wg"]`)
}

func TestCRDKeepsItsUIDWhenPatchesComeAndGo(t *testing.T) {
	e := clitest.New(t)
	name := "widgets." + e.Namespace + ".example.test"
	e.Chart(clitest.WidgetCRD, clitest.ConfigMap)
	e.Web(labelAll)
	e.Run(0, "apply")
	uid := e.Field("customresourcedefinitions", name, "metadata.uid")
	for _, keys := range []string{"", labelAll} {
		e.Web(keys)
		e.Run(0, "apply")
		e.Equal("UID", e.Field("customresourcedefinitions", name, "metadata.uid"), uid)
		e.Equal("deletion", e.Field("customresourcedefinitions", name, "metadata.deletionTimestamp"), "null")
	}
}

func TestCRDStaysInTheManifestWhereHelmfileLeavesIt(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.WidgetCRD)
	e.Web("forceNamespace: NS")
	e.Run(0, "template").Says("# Source: app/templates/0.yaml").NeverSays("crds/")

	e.Chart()
	e.Write("app/templates/crds/widget.yaml", clitest.WidgetCRD)
	e.Web(labelAll)
	e.Run(0, "apply")
	e.Equal("CRD in the manifest", strings.Contains(storedManifest(e, 1), "CustomResourceDefinition"), true)
}

package helm_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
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

// awaitCachedCRD waits until the server's cache has caught up with a CRD, or with its absence.
func awaitCachedCRD(e *clitest.Env, name string) {
	version := func(atLeast string) string {
		crd, err := e.API("customresourcedefinitions").Get(e.Context(), name, metav1.GetOptions{ResourceVersion: atLeast})
		if err != nil {
			return "none"
		}
		return crd.GetResourceVersion()
	}
	testcluster.Eventually(e.T, "the server's cache", func() bool { return version("0") == version("") })
}

func TestCRDsAreComparedAgainOnlyWhenOneSideHasChanged(t *testing.T) {
	e := clitest.New(t)
	name := "widgets." + e.Namespace + ".example.test"
	var wholeReads atomic.Int32
	watched := e.Through(e.Cluster.Proxy(t, func(response http.ResponseWriter, r *http.Request, next http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/"+name) && !strings.Contains(r.Header.Get("Accept"), "PartialObjectMetadata") {
			wholeReads.Add(1)
		}
		next.ServeHTTP(response, r)
	}))
	// The server's own controllers may still write the CRD's status, which counts as a change.
	settles := func(check func(*clitest.Process)) {
		awaitCachedCRD(e, name)
		testcluster.Eventually(t, "an upgrade that reads only the CRD's metadata", func() bool {
			wholeReads.Store(0)
			check(watched.Run(0, "sync"))
			return wholeReads.Load() == 0
		})
	}
	isCurrent := func(run *clitest.Process) { run.NeverSays("old-crds") }
	isStale := func(run *clitest.Process) { run.Says("old-crds", name) }
	e.Chart(clitest.ConfigMap)
	e.Write("app/crds/widget.yaml", clitest.WidgetCRD)
	e.Web("")
	settles(isCurrent)

	e.Patch("customresourcedefinitions", name, "spec: {names: {shortNames: [w]}}")
	settles(isStale)
	e.Web("upgradeCRDs: true")
	isCurrent(e.Run(0, "sync"))
	e.Equal("short names", e.Field("customresourcedefinitions", name, "spec.names.shortNames"), "null")

	e.Web("")
	settles(isCurrent)
	e.Write("app/crds/widget.yaml", strings.Replace(clitest.WidgetCRD, "kind: Widget}", "kind: Widget, shortNames: [wg]}", 1))
	settles(isStale)

	e.Remove("customresourcedefinitions", name)
	e.AwaitGone("customresourcedefinitions", name)
	settles(isCurrent)
	e.Equal("short names", e.Field("customresourcedefinitions", name, "spec.names.shortNames"), `["wg"]`)
}

package helm_test

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
)

const finalizedWidget = "{apiVersion: NS.example.test/v1, kind: Widget, metadata: {name: db, finalizers: [example.test/cleanup]}}\n"

// finalize does an operator's work on the Widget "db", which takes the Deployment "web".
func finalize(e *clitest.Env) {
	e.Helper()
	testcluster.Eventually(e, "the Widget's deletion, and its operator", func() bool {
		widget, err := e.API("widgets").Get(e.Context(), "db", metav1.GetOptions{})
		return err == nil && widget.GetDeletionTimestamp() != nil && e.Get("deployments", "web") != nil
	})
	e.Patch("widgets", "db", "metadata: {finalizers: null}")
}

func TestOperatorOutlivesItsCustomResources(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.Deployment, finalizedWidget)
	e.Write("app/crds/widget.yaml", clitest.WidgetCRD)
	e.Web("deleteTimeout: 1")
	e.Run(0, "apply")
	e.Run(1, "destroy").Says("db", "finalizers")
	e.Exists("deployments", "web", true)
	e.Web("")
	destroy := e.Start("destroy")
	finalize(e)
	destroy.Exits(0)
	e.Equal("what is left", namesOf(e, "widgets")+namesOf(e, "deployments"), "")
}

func TestOperatorOutlivesTheCustomResourcesOfItsCRD(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.Deployment, clitest.WidgetCRD)
	e.Web("")
	e.Run(0, "apply")
	e.Create("widgets", finalizedWidget)
	e.RunWithoutWrites(1, "destroy").Says("would destroy Widget NS/db")
	destroy := e.Start("destroy", "--allow-data-loss")
	finalize(e)
	destroy.Exits(0)
	e.AwaitGone("customresourcedefinitions", widgetCRDName(e))
}

func TestDyingCRDDoesNotHoldBackItsOperator(t *testing.T) {
	t.Parallel()
	for _, folder := range []string{"templates", "crds"} {
		t.Run(folder, func(t *testing.T) {
			e := clitest.New(t)
			e.CreateNamespace()
			e.Chart(clitest.Deployment, clitest.Widget)
			e.Write("app/"+folder+"/widget.yaml", clitest.WidgetCRD)
			e.Create("customresourcedefinitions", strings.Replace(clitest.WidgetCRD, "example.test}",
				"example.test, annotations: {meta.helm.sh/release-name: web, meta.helm.sh/release-namespace: NS}}", 1))
			testcluster.Eventually(e, "the CRD", func() bool {
				_, err := e.API("widgets").List(e.Context(), metav1.ListOptions{})
				return err == nil
			})
			e.Create("widgets", finalizedWidget)
			e.Remove("customresourcedefinitions", widgetCRDName(e))
			e.Web("")
			install := e.Start("apply")
			finalize(e)
			install.Exits(0)
			e.Exists("customresourcedefinitions", widgetCRDName(e), true)
			e.Exists("widgets", "web", true)
		})
	}
}

func TestDyingObjectIsMadeAgain(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap,
		configMap("name: hook, annotations: {helm.sh/hook: 'pre-install,pre-upgrade', helm.sh/resource-policy: keep}", ""))
	e.Web("")
	e.Run(0, "apply")
	for _, name := range []string{"hook", "web"} {
		e.Patch("configmaps", name, "metadata: {finalizers: [example.test/cleanup]}")
		e.Remove("configmaps", name)
		e.Web("timeout: 1")
		e.Run(1, "sync").Says(name + " is being deleted")
		e.Web("")
		upgrade := e.Start("sync").Awaits("waiting")
		e.Patch("configmaps", name, "metadata: {finalizers: null}")
		upgrade.Exits(0)
		e.Exists("configmaps", name, true)
	}
}

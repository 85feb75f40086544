package deploy_test

import (
	"net/http"
	"strings"
	"sync"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
)

func journalsIn(e *clitest.Env) int {
	e.Helper()
	list, err := e.API("secrets").List(e.Context(), metav1.ListOptions{FieldSelector: "type=helmright/move"})
	e.Must(err)
	return len(list.Items)
}

func TestUnfinishedMoveIsUndone(t *testing.T) {
	t.Parallel()
	old := []string{holds("giver", "", settings("a: old"), workload("Deployment", "old", "app:1", "")), holds("taker", "")}
	for name, undo := range map[string]func(e *clitest.Env){
		"by a rollback":              func(e *clitest.Env) { e.Run(0, "rollback", "--before", "last").Says("goes back to release NS/giver") },
		"by destroying the taker":    func(e *clitest.Env) { e.Run(0, "destroy", "-l", "name=taker") },
		"by files without the taker": func(e *clitest.Env) { deployed(e, old[0]) },
	} {
		t.Run(name, func(t *testing.T) {
			e := clitest.New(t)
			deployed(e, old...)
			config := watch(e, "configmaps", "settings")
			e.Releases(holds("giver", "needs: [taker]"),
				holds("taker", "", settings("b: new"), workload("Deployment", "new", "app:1", ""), brokenHook("post-upgrade")))
			e.Run(1, "apply")
			e.Equal("the note", e.Get("configmaps", "settings").GetAnnotations()["helmright/moving-from"], "v1/"+e.Namespace+"/giver")
			undo(e)
			config("giver")
			e.Equal("data", e.Field("configmaps", "settings", "data"), `{"a":"old"}`)
			e.Equal("selector", e.Field("deployments", "api", "spec.selector.matchLabels.app"), `"old"`)
			deployed(e, old[0])
			e.Equal("journals", journalsIn(e), 0)
			e.RunWithoutWrites(0, "apply", "--drift", "--detailed-exitcode", "--owner", e.Namespace)
		})
	}
}

func TestObjectThatNobodyWantsAfterAnUnfinishedMove(t *testing.T) {
	e := clitest.New(t)
	things := []string{settings("a: b"), claim("disk", "")}
	deployed(e, holds("giver", "", things...))
	disk := watch(e, "persistentvolumeclaims", "disk")
	e.Releases(holds("giver", ""), holds("base", "", brokenHook("pre-install")), holds("taker", "needs: [base]", things...))
	e.Run(1, "apply")

	// Neither a run that leaves the taker out nor other files can know that it is no longer wanted.
	e.RunWithoutWrites(0, "apply", "-l", "name=giver")
	e.RunWithoutWrites(0, "apply", "-f", e.Write("other.yaml", "releases:\n"+holds("stranger", "installed: false")))

	e.Releases(holds("giver", ""))
	e.Run(2, "diff", "--detailed-exitcode").Says("left over from an unfinished move", "settings", "disk in no release").NeverSays("a: b")
	e.Run(0, "apply")
	e.Exists("configmaps", "settings", false)
	e.Equal("journals", journalsIn(e), 0)

	deployed(e, holds("giver", ""), holds("third", "", claim("disk", "")))
	disk("third")
}

func TestRefusedHandOverFailsTheGiver(t *testing.T) {
	e := clitest.New(t)
	deployed(e, holds("giver", "", claim("disk", "")))
	e.Releases(holds("giver", "installed: false"), holds("taker", "", claim("disk", "")))
	e.Through(e.Cluster.Proxy(e, func(response http.ResponseWriter, r *http.Request, next http.Handler) {
		if clitest.IsWrite(r) && strings.HasSuffix(r.URL.Path, "/disk") {
			clitest.Refuse(response, http.StatusUnprocessableEntity)
			return
		}
		next.ServeHTTP(response, r)
	})).Run(1, "apply").Says("note that it is moving")
	e.Equal("the giver's history", e.History("giver"), "failed")
}

func TestRenameThatIsSureToFailUninstallsNothing(t *testing.T) {
	e := clitest.New(t)
	deployed(e, holds("old", "", claim("disk", "")))
	e.Create("configmaps", settings("made: by hand"))
	e.Releases(holds("old", "installed: false"), holds("new", "", claim("disk", ""), settings("a: b")))
	e.Run(1, "apply").Says("it is not uninstalled")
	e.Equal("histories", e.History("old")+"|"+e.History("new"), "deployed|")
}

func TestNamespaceAndCRDStayWhileTheRunNeedsThem(t *testing.T) {
	e := clitest.New(t)
	inner := strings.Replace(settings("a: b"), "name: settings", "name: settings, namespace: NS-apps", 1)
	e.Chart(listed)
	e.NamedChart("base", clitest.WidgetCRD, "{apiVersion: v1, kind: Namespace, metadata: {name: NS-apps}}")
	user := holds("user", "needs: [base]", inner, "{apiVersion: NS.example.test/v1, kind: Widget, metadata: {name: w}}")
	e.Releases(clitest.Release("base", "chart: ./base"), user)
	e.Run(0, "apply")
	space, crd := watch(e, "namespaces", e.Namespace+"-apps"), watch(e, "customresourcedefinitions", "widgets."+e.Namespace+".example.test")

	e.Releases(holds("base", ""), user)
	e.Run(0, "apply", "--allow-data-loss").Says("release NS/user still needs it")
	e.Releases(holds("base", ""), clitest.Release("heir", "chart: ./base"), user)
	e.Run(0, "apply")
	space("heir")
	crd("heir")
}

func TestOvertakenRunDestroysNoDataThatItDidNotPlanTo(t *testing.T) {
	e := clitest.New(t)
	deployed(e, holds("a", "", claim("disk", "")), holds("b", ""))
	disk := watch(e, "persistentvolumeclaims", "disk")
	later := e.Write("later.yaml", "releases:\n"+holds("a", "")+holds("b", "", claim("disk", "")))
	e.Releases(holds("a", "", claim("disk", "")), holds("b", "", settings("a: b")))
	overtake := sync.OnceFunc(func() { e.Start("apply", "-f", later).Wait() })
	e.Through(e.Cluster.Proxy(e, func(response http.ResponseWriter, r *http.Request, next http.Handler) {
		if clitest.IsWrite(r) {
			overtake()
		}
		next.ServeHTTP(response, r)
	})).Run(1, "apply", "--allow-data-loss").Says("another run has written the release")
	disk("b")
}

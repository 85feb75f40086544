package deploy_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
	"github.com/helmright/helmright/pkg/report"
)

// listed renders the objects that a release's values list.
const listed = "{{ range .Values.objects }}\n---\n{{ toYaml . }}\n{{ end }}"

func claim(name, more string) string {
	return "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: " + name +
		"}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, " + more + "}}"
}

func settings(data string) string {
	return "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {" + data + "}}"
}

func workload(kind, app, image, more string) string {
	return fmt.Sprintf("{apiVersion: apps/v1, kind: %s, metadata: {name: api}, spec: {selector: {matchLabels: {app: %s}}, "+
		"template: {metadata: {labels: {app: %[2]s}}, spec: {containers: [{name: main, image: '%s'}]}}, %s}}", kind, app, image, more)
}

func asHook(object, events string) string {
	return strings.Replace(object, "metadata: {", "metadata: {annotations: {helm.sh/hook: '"+events+"'}, ", 1)
}

// holds is a release with the given keys that has the objects.
func holds(name, keys string, objects ...string) string {
	return clitest.Release(name, "values: [{objects: ["+strings.Join(objects, ", ")+"]}], "+keys)
}

func deployed(e *clitest.Env, releases ...string) {
	e.Helper()
	e.Chart(clitest.ConfigMap, listed)
	e.Releases(releases...)
	e.Run(0, "apply", "--owner", e.Namespace)
}

// watch returns a check that an object is still the same one, and is the named release's.
func watch(e *clitest.Env, resource, name string) func(owner string) {
	e.Helper()
	uid := e.Field(resource, name, "metadata.uid")
	return func(owner string) {
		e.Helper()
		e.Equal("the UID of "+name, e.Field(resource, name, "metadata.uid"), uid)
		e.Equal("the owner of "+name, e.Get(resource, name).GetAnnotations()["meta.helm.sh/release-name"], owner)
	}
}

func effectsOf(row report.Release) map[string]string {
	effects := map[string]string{}
	for _, change := range row.Changes {
		effects[change.Name] = change.Effects.String()
	}
	return effects
}

func TestObjectsMoveBetweenReleases(t *testing.T) {
	t.Parallel()
	before, after := []string{claim("disk", ""), settings("a: b, dropped: x")}, []string{claim("disk", ""), settings("a: c")}
	for name, releases := range map[string][]string{
		"giver first": {holds("old", ""), holds("new", "needs: [old]", after...)},
		"taker first": {holds("old", "needs: [new]"), holds("new", "", after...)},
		"uninstalled": {holds("old", "installed: false"), holds("new", "", after...)},
		"renamed":     {holds("new", "", after...)},
	} {
		for _, saved := range []bool{false, true} {
			t.Run(fmt.Sprint(name, " saved=", saved), func(t *testing.T) {
				e := clitest.New(t)
				deployed(e, holds("old", "", before...))
				disk, config := watch(e, "persistentvolumeclaims", "disk"), watch(e, "configmaps", "settings")
				e.Releases(releases...)
				args := []string{"--owner", e.Namespace, "--prune"}
				if saved {
					path := filepath.Join(e.Dir, "plan")
					e.Run(0, append([]string{"diff", "--out", path}, args...)...)
					args = []string{"--plan", path}
				}
				rows := e.Run(0, append([]string{"apply", "--report", "json"}, args...)...).Rows()
				e.Equal("effects", effectsOf(rows["new"]), map[string]string{"new": "", "disk": "moves", "settings": "moves"})
				disk("new")
				config("new")
				e.RunWithoutWrites(0, "apply", "--detailed-exitcode")
			})
		}
	}
}

func TestMovedObjectLosesWhatOnlyItsGiverSet(t *testing.T) {
	e := clitest.New(t)
	deployed(e, holds("old", "", settings("a: b, dropped: x")))
	deployed(e, holds("old", ""), holds("new", "needs: [old]", settings("a: c")))
	e.Equal("data", e.Field("configmaps", "settings", "data"), `{"a":"c"}`)
}

func TestUndoneTakerLeavesWhatItTook(t *testing.T) {
	e := clitest.New(t)
	deployed(e, holds("old", "", settings("a: b")))
	config := watch(e, "configmaps", "settings")
	e.NamedChart("hooked", listed, clitest.HookJob("post-install"))
	e.Releases(holds("old", ""), holds("new", "chart: ./hooked, atomic: true, needs: [old]", settings("a: b")))
	e.Jobs.Set(testcluster.Fail)
	e.Run(1, "apply").Says("the install was undone")
	e.Jobs.Set(testcluster.Succeed)
	e.Run(0, "apply")
	config("new")
}

func TestGiverThatRollsBackLeavesTheTakersContent(t *testing.T) {
	e := clitest.New(t)
	e.Chart(listed, clitest.HookJob("post-upgrade"))
	e.Releases(holds("old", "", settings("owner: old")))
	e.Run(0, "apply")
	config := watch(e, "configmaps", "settings")
	e.Releases(holds("old", "atomic: true, needs: [new]"), holds("new", "", settings("owner: new")))
	e.Jobs.Set(testcluster.Fail)
	e.Run(1, "apply").Says("rolled back to revision 1")
	e.Jobs.Set(testcluster.Succeed)
	e.Run(0, "apply")
	config("new")
	e.Equal("data", e.Field("configmaps", "settings", "data"), `{"owner":"new"}`)
}

func TestObjectThatAnUnchangedReleaseWantsIsHandedBack(t *testing.T) {
	e := clitest.New(t)
	first := holds("first", "", claim("disk", ""))
	deployed(e, first)
	deployed(e, first, holds("second", "takeOwnership: true", claim("disk", "")))
	disk := watch(e, "persistentvolumeclaims", "disk")
	deployed(e, first, holds("second", ""))
	disk("first")
}

func TestObjectsMoveWithinARelease(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.WidgetCRD, listed)
	e.Releases(holds("web", "", claim("disk", "")))
	e.Run(0, "apply")
	crd, disk := watch(e, "customresourcedefinitions", "widgets."+e.Namespace+".example.test"), watch(e, "persistentvolumeclaims", "disk")

	e.Chart(listed)
	e.Write("app/crds/widget.yaml", clitest.WidgetCRD)
	e.Releases(holds("web", "", asHook(claim("disk", ""), "pre-upgrade")))
	e.Run(0, "apply").Says("from the templates to crds/", "from the templates to a hook")

	e.Chart(clitest.WidgetCRD, listed)
	e.Releases(holds("web", "", claim("disk", "")))
	e.Run(0, "apply").Says("from crds/ to the templates")
	crd("web")
	disk("web")
}

func TestClaimThatCannotMoveStopsBothReleases(t *testing.T) {
	e := clitest.New(t)
	deployed(e, holds("old", "", claim("disk", "storageClassName: slow")))
	e.Releases(holds("old", ""), holds("new", "", claim("disk", "storageClassName: fast")), holds("other", ""))
	e.Equal("results", e.Results(1, "apply"),
		map[string]string{"old": "upgrade failed", "new": "install failed", "other": "install succeeded"})
	e.Equal("histories", e.History("old")+"|"+e.History("new"), "deployed|")
}

func TestClaimMovesToAReleaseThatCannotBeRenderedYet(t *testing.T) {
	disk := claim("disk", "")
	for name, releases := range map[string][]string{
		"giver first": {holds("old", ""), holds("new", "chart: ./copy, needs: [need, old]", disk)},
		"taker first": {holds("old", "needs: [new]"), holds("new", "chart: ./copy, needs: [need]", disk)},
		"uninstalled": {holds("old", "installed: false"), holds("new", "chart: ./copy, needs: [need]", disk)},
	} {
		t.Run(name, func(t *testing.T) {
			e := clitest.New(t)
			deployed(e, holds("old", "", disk))
			same := watch(e, "persistentvolumeclaims", "disk")
			e.NamedChart("copy", clitest.CopiesGreeting, listed)
			e.Releases(append(releases, holds("need", ""))...)
			e.Run(0, "diff").Says("release NS/new cannot be rendered yet and may want it").NeverSays("destroys-data")
			e.Run(0, "apply")
			same("new")
			e.RunWithoutWrites(0, "apply", "--detailed-exitcode")
		})
	}
}

func TestTwoReleasesCannotBringOneObject(t *testing.T) {
	e := clitest.New(t)
	e.Chart(listed)
	e.Releases(holds("first", "", settings("a: b")), holds("second", "", settings("a: c")))
	e.Run(1, "apply").Says("is in release NS/first too")
	e.Equal("histories", e.History("first")+"|"+e.History("second"), "deployed|")
}

func TestPruneLastPrunesNothingAfterAFailure(t *testing.T) {
	e := clitest.New(t)
	deployed(e, holds("old", ""))
	e.Chart(clitest.HookJob("post-install"))
	e.Web("")
	e.Jobs.Set(testcluster.Fail)
	e.Equal("results", e.Results(1, "apply", "--owner", e.Namespace, "--prune-last"),
		map[string]string{"web": "install failed", "old": "uninstall blocked"})
	e.Jobs.Set(testcluster.Succeed)
	e.Run(0, "apply", "--owner", e.Namespace, "--prune-last")
	e.Equal("history", e.History("old"), "")
}

// Each giver needs the taker, so none can hand the object over before the taker looks at it.
func TestMoveThatWasCutOffConverges(t *testing.T) {
	disk := claim("disk", "")
	for name, c := range map[string]struct {
		// writes is how many get through: the journal, the taker's record, and then its patch of the object.
		writes int
		then   []string
		owner  string
	}{
		"before the object was written": {2, []string{holds("b", "", disk), holds("a", "needs: [b]")}, "b"},
		"and then sent elsewhere":       {3, []string{holds("c", "", disk), holds("a", "needs: [c]"), holds("b", "needs: [c]")}, "c"},
		"and then taken back":           {3, []string{holds("a", "", disk), holds("b", "needs: [a]")}, "a"},
	} {
		t.Run(name, func(t *testing.T) {
			e := clitest.New(t)
			deployed(e, holds("a", "", disk), holds("b", ""))
			before := claimUIDs(e)
			e.Releases(holds("b", "", disk), holds("a", "needs: [b]"))
			killedAfter(e, c.writes).Run(1, "apply")
			deployed(e, c.then...)
			e.Equal("the claims", claimUIDs(e), before)
			e.Equal("the owner", e.Get("persistentvolumeclaims", "disk").GetAnnotations()["meta.helm.sh/release-name"], c.owner)
			e.Run(0, "diff", "--detailed-exitcode")
		})
	}
}

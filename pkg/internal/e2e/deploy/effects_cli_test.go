package deploy_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
	"github.com/helmright/helmright/pkg/report"
)

func TestEachChangeHasItsEffects(t *testing.T) {
	e := clitest.New(t)
	tagged := func(version string) string {
		return "{apiVersion: v1, kind: ConfigMap, metadata: {name: tagged, labels: {version: " + version + "}}}"
	}
	deployed(e, holds("web", "", claim("disk", ""), tagged("v1"), workload("Deployment", "a", "app:1", "")))
	e.Create("configmaps", settings("size: by-hand"))
	e.Releases(holds("web", "takeOwnership: true", settings("size: by-chart"), tagged("v2"), workload("Deployment", "a", "app:2", "")))
	row := e.RunWithoutWrites(0, "diff", "--report", "json").Rows()["web"]
	e.Equal("effects", effectsOf(row), map[string]string{"disk": "destroys-data", "settings": "adopts", "api": "restarts",
		"tagged": "labels-only"})
	e.Equal("images", row.Images, []report.Image{{Kind: "Deployment", Name: "api", Container: "main", From: "app:1", To: "app:2"}})
	e.Equal("reason", row.Reason, "destroys data in PersistentVolumeClaim disk; 3 objects changed, 1 removed")
	e.Equal("whether the diff has the live value", strings.Contains(row.Diff, "by-hand"), true)
}

func TestForeseenFailureWritesNothing(t *testing.T) {
	t.Parallel()
	for effect, object := range map[string]string{"immutable": workload("Deployment", "b", "app:1", ""), "foreign": settings("a: b")} {
		t.Run(effect, func(t *testing.T) {
			e := clitest.New(t)
			deployed(e, holds("web", "", workload("Deployment", "a", "app:1", "")))
			e.Create("configmaps", settings("a: theirs"))
			e.Write("app/crds/widget.yaml", clitest.WidgetCRD)
			e.Releases(holds("web", "upgradeCRDs: true", object))
			e.Run(0, "diff").Says(effect, "apply would fail")
			e.Run(1, "diff", "--preflight")
			e.Run(1, "apply")
			e.Equal("history", e.History("web"), "deployed")
			e.Exists("customresourcedefinitions", "widgets."+e.Namespace+".example.test", false)
		})
	}
}

func TestOnlyTheRefusedObjectIsReplaced(t *testing.T) {
	e := clitest.New(t)
	const replace = "updateStrategy: replaceIfForbidden"
	deployed(e, holds("web", "", claim("disk", ""), settings("a: b"), workload("Deployment", "a", "app:1", "")))
	config := watch(e, "configmaps", "settings")
	e.Releases(holds("web", replace, claim("disk", "storageClassName: a, volumeMode: Block"), settings("a: b"),
		workload("Deployment", "b", "app:1", "")))
	e.Run(1, "apply").Says("disk")
	e.Equal("history", e.History("web"), "deployed")

	e.Releases(holds("web", replace, claim("disk", ""), settings("a: b"), workload("Deployment", "b", "app:1", "")))
	e.Run(0, "apply", "--preflight").Says("replaces Deployment api")
	e.Equal("selector", e.Field("deployments", "api", "spec.selector.matchLabels.app"), `"b"`)
	config("web")
}

func TestDataLossStopsTheWholeRun(t *testing.T) {
	e := clitest.New(t)
	deployed(e, holds("web", "", claim("disk", "")))
	e.Releases(holds("other", ""), holds("web", ""))
	path := filepath.Join(e.Dir, "plan")
	e.RunWithoutWrites(0, "diff").Says("apply would stop")
	for _, args := range [][]string{{"apply"}, {"sync"}, {"destroy", "--protect-data"}, {"diff", "--out", path}} {
		e.RunWithoutWrites(1, args...).Says("PersistentVolumeClaim NS/disk", "--allow-data-loss")
	}
	if _, err := os.Stat(path); err == nil {
		t.Error("a plan that would stop was saved")
	}
	e.Run(0, "diff", "--out", path, "--allow-data-loss")
	e.RunWithoutWrites(1, "apply", "--plan", path, "--protect-data")
	e.Run(0, "apply", "--plan", path)
	e.Exists("persistentvolumeclaims", "disk", false)
}

// claimOf makes a PersistentVolumeClaim that goes with a ConfigMap, through one more ConfigMap.
func claimOf(e *clitest.Env, owner string) {
	ownedBy := func(name string) string {
		return ", ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: " + name +
			", uid: " + e.Field("configmaps", name, "metadata.uid") + "}]"
	}
	e.Create("configmaps", "{apiVersion: v1, kind: ConfigMap, metadata: {name: between"+ownedBy(owner)+"}}")
	e.Create("persistentvolumeclaims", claim("owned"+ownedBy("between"), ""))
}

func TestOwnerOfAClaimIsProtectedAtAnyDepth(t *testing.T) {
	e := clitest.New(t)
	deployed(e, holds("web", "", settings("a: b")), holds("other", ""))
	e.Releases(holds("web", ""), holds("other", ""))
	path := filepath.Join(e.Dir, "plan")
	e.Run(0, "diff", "--out", path, "--allow-data-loss").NeverSays("destroys")
	claimOf(e, "settings")
	e.Run(0, "diff").Says("takes PersistentVolumeClaim owned with it")
	e.Run(1, "apply", "--plan", path).Says("make a new plan")
	e.Equal("history", e.History("web"), "deployed")

	e.Releases(holds("other", ""))
	e.Run(0, "apply", "--owner", e.Namespace, "--prune").Says("kept ConfigMap NS/settings")
	e.Exists("configmaps", "settings", true)
	e.Exists("configmaps", "web", false)
}

func TestWithoutPermissionOnClaimsCustomResourcesCountAsData(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.WidgetCRD, clitest.Widget, clitest.ConfigMap)
	e.Web("")
	e.Run(0, "apply")
	e.Chart(clitest.WidgetCRD)
	reviewer := e.AsTenant(`{apiGroups: [""], resources: [secrets], verbs: [get, list]}`)
	diff := reviewer.Run(0, "diff", "--report", "json").Says("list persistentvolumeclaims")
	for _, change := range diff.Rows()["web"].Changes {
		e.Equal("whether removing the "+change.Kind+" destroys data", change.Effects.Has(report.DestroysData), change.Kind == "Widget")
	}
}

func TestDeleteHookIsComparedButForWhatIsRandom(t *testing.T) {
	e := clitest.New(t)
	hook := func(image string) string {
		return strings.Replace(clitest.HookJob("pre-delete"), "migrate:1", image, 1) + "\n  backoffLimit: {{ randInt 1 1000000000 }}\n"
	}
	e.Chart(hook("drain:1"))
	e.Web("")
	e.Run(0, "apply")
	e.RunWithoutWrites(0, "apply", "--detailed-exitcode")
	e.Chart(hook("drain:2"))
	e.Run(2, "apply", "--detailed-exitcode").Says("drain:2")
	e.RunWithoutWrites(0, "apply", "--detailed-exitcode")
}

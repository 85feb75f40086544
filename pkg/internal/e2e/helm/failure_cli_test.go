package helm_test

import (
	"crypto/rand"
	"fmt"
	"strings"
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
)

func TestRollbackRestoresTheLastGoodRevision(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap, clitest.Deployment, clitest.ExtraPVC, clitest.HookJob("post-upgrade"))
	e.Web("")
	e.Run(0, "apply")
	e.Jobs.Set(testcluster.Fail)
	e.Web("values: [{greeting: bad, extra: true}], rollbackOnFailure: true, wait: false")
	row := e.Run(1, "apply", "--report", "json").Says("rolled back to revision 1").Rows()["web"]
	e.Equal("row", fmt.Sprintln(row.Result, row.StatusAfter, row.Revision, row.Diagnosis[0].Name), "failed deployed 3 web-post-upgrade\n")
	e.Equal("the restored revision", row.RolledBackTo, 1)
	e.Equal("history", e.History("web"), "superseded failed deployed")
	e.Equal("data", e.Field("configmaps", "web", "data"), `{"greeting":"hello"}`)
	e.Exists("configmaps", "web-extra", false)
}

func TestFailedRollbackReportsBothErrors(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap, clitest.HookJob("post-upgrade"), clitest.HookJob("pre-rollback"))
	e.Web("")
	e.Run(0, "apply")
	e.Jobs.Set(testcluster.Fail)
	e.Web("values: [{greeting: bad}], atomic: true")
	p := e.Run(1, "apply", "--report", "json").
		Says("web-post-upgrade failed", "the rollback to revision 1 failed too", "web-pre-rollback failed")
	e.Equal("status", p.Rows()["web"].StatusAfter, "failed")
	e.Equal("history", e.History("web"), "deployed failed failed")
}

func TestUndoingKeepsPVCsFromBeforeTheRun(t *testing.T) {
	e := clitest.New(t)
	e.FailUpgrade("{extra: true}", clitest.ConfigMap, clitest.ExtraPVC)
	e.Jobs.Set(testcluster.Fail)
	e.Web("values: [{extra: true}], rollbackOnFailure: true, wait: false, cleanupOnFail: true")
	e.Run(1, "apply").Says("rolled back", "kept PersistentVolumeClaim")
	e.Exists("persistentvolumeclaims", "web-data", true)
}

func TestCleanupOnFailRemovesOnlyWhatTheAttemptMade(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap, clitest.HookJob("post-upgrade"))
	e.Web("")
	e.Run(0, "apply")
	e.Jobs.Set(testcluster.Fail)
	e.Web("values: [{extra: true}], cleanupOnFail: true")
	e.Run(1, "apply")
	e.Exists("configmaps", "web-extra", false)
	e.Exists("configmaps", "web", true)
}

func TestAtomicFirstInstallIsUndoneAndSaysWhatWasNotReady(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.Deployment)
	e.Web("atomic: true, timeout: 1")
	row := e.Run(1, "apply", "--report", "json").Says("waiting: Deployment web", "timed out after 1s", "the install was undone").Rows()["web"]
	e.Equal("row", row.StatusAfter+" "+row.Diagnosis[0].Kind, "absent Deployment")
	e.Exists("deployments", "web", false)
}

func TestReinstallRunsTheHooksAndKeepsData(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.Deployment, clitest.PVC, clitest.HookJob("pre-delete"),
		"{{ if .Release.IsInstall }}"+clitest.HookJob("post-install")+"{{ end }}")
	e.Web("")
	e.Run(0, "apply")
	pvcUID := e.Field("persistentvolumeclaims", "web-data", "metadata.uid")
	e.Web("values: [{app: b}]")
	e.Run(1, "apply").Says("spec.selector", "updateStrategy: replaceIfForbidden")

	// Neither an object that is invalid anyway nor a protected one is a reason to uninstall.
	for _, values := range []string{"{app: b, replicas: -1}", "{app: b, access: ReadWriteMany}"} {
		e.Web("values: [" + values + "], updateStrategy: reinstallIfForbidden")
		e.Run(1, "apply").NeverSays("reinstalling")
	}
	e.Web("values: [{app: b}], updateStrategy: reinstallIfForbidden")
	e.Run(0, "apply").Says("reinstalling")
	e.Equal("history", e.History("web"), "superseded uninstalled deployed")
	e.Equal("jobs", e.FinishedJobs(), "web-post-install:succeed web-pre-delete:succeed web-post-install:succeed")
	e.Equal("claim", e.Field("persistentvolumeclaims", "web-data", "metadata.uid"), pvcUID)
	e.RunWithoutWrites(0, "apply", "--detailed-exitcode")
}

func TestFailureBlocksOnlyDependentsUnlessFailFast(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	e.NamedChart("db", clitest.HookJob("post-install"))
	e.Jobs.Set(testcluster.Fail)
	e.Releases(clitest.Release("db", "chart: ./db"), clitest.Release("api", "needs: [db]"), clitest.Release("front", "needs: [api]"),
		clitest.Release("cache", ""))
	e.Equal("--fail-fast", e.Results(1, "apply", "--fail-fast", "--concurrency", "1"),
		map[string]string{"db": "install failed", "api": "install blocked", "front": "install blocked", "cache": "install cancelled"})
	e.Equal("without it", e.Results(1, "apply"),
		map[string]string{"db": "recover failed", "api": "install blocked", "front": "install blocked", "cache": "install succeeded"})
}

func TestPlanningErrorsComeTogetherAndChangeNothing(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	e.NamedChart("broken", `{{ fail "no good" }}`)
	e.NamedChart("custom", clitest.Widget)
	e.NamedChart("big", clitest.ConfigMap)
	var noise strings.Builder
	for noise.Len() < 1500<<10 {
		noise.WriteString(rand.Text())
	}
	e.Write("big/dump.sql", noise.String())
	e.Write("library/Chart.yaml", "{apiVersion: v2, name: library, version: 1.0.0, type: library}")
	e.Releases(clitest.Release("fine", ""), clitest.Release("broken", "chart: ./broken"), clitest.Release("custom", "chart: ./custom"),
		clitest.Release("big", "chart: ./big"),
		clitest.Release("library", "chart: ./library"))
	e.RunWithoutWrites(1, "apply").Says("no good", "helmfile.yaml:3", "does not serve NS.example.test/v1 Widget", "dump.sql (", ".helmignore",
		"is a library chart")
}

func TestStrangersObjectIsNotTakenOver(t *testing.T) {
	e := clitest.New(t)
	e.CreateNamespace()
	e.Create("configmaps", "{apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {theirs: x}}")
	e.Chart(clitest.ConfigMap)
	e.Web("")
	e.Run(1, "apply").Says("belongs to no release", "takeOwnership")
	e.Equal("history", e.History("web"), "")
	e.Web("takeOwnership: true")
	e.Run(0, "apply")
	e.Equal("data", e.Field("configmaps", "web", "data"), `{"greeting":"hello","theirs":"x"}`)
}

func TestRefusedPatchDoesNotEchoSecrets(t *testing.T) {
	e := clitest.New(t)
	e.Chart("apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nimmutable: {{ .Values.immutable }}\n" +
		"stringData: {key: {{ .Values.key }}, pin: q7z}\n")
	e.Web("values: [{key: firstsecret, immutable: false}]")
	e.Run(0, "apply")
	e.Patch("secrets", "s", "stringData: {added: byanother}")
	e.Web("values: [{key: othersecret, immutable: perhaps}]")
	secrets := []string{"firstsecret", "othersecret", "Zmlyc3RzZWNyZXQ", "b3RoZXJzZWNyZXQ", "Ynlhbm90aGVy", "cTd6", "q7z"}
	e.Run(1, "apply", "--debug").Says("update Secret NS/s").NeverSays(secrets...)
	description := fmt.Sprint(e.Payload(2)["info"])
	for _, secret := range secrets {
		if strings.Contains(description, secret) {
			t.Errorf("the stored description has %s", secret)
		}
	}
}

func TestUnreadableStatusIsNotAbsent(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	e.Web("")
	row := e.Through(e.Cluster.User(t, "nobody")).Run(1, "apply", "--report", "json").Says("forbidden").Rows()["web"]
	e.Equal("row", fmt.Sprintln(row.StatusBefore, row.Action, row.Result), "unknown none failed\n")
}

func TestReinstallSparesAStatefulSetThatWouldTakeItsPVCsAlong(t *testing.T) {
	e := clitest.New(t)
	e.Chart(strings.Replace(strings.Replace(clitest.Deployment, "Deployment", "StatefulSet", 1),
		"spec:", "spec:\n  persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}", 1))
	e.Web("")
	e.Run(0, "apply")
	e.Web("values: [{app: b}], updateStrategy: reinstallIfForbidden")
	e.Run(1, "apply").Says("may hold data").NeverSays("reinstalling")
}

func TestReinstallKeepsAPVCThatIsAHook(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.Deployment, strings.Replace(clitest.PVC, "-data}", "-data, annotations: {helm.sh/hook: 'pre-install,pre-upgrade'}}", 1))
	e.Web("")
	e.Run(0, "apply")
	e.Web("values: [{app: b}], updateStrategy: reinstallIfForbidden")
	e.Run(0, "apply").Says("reinstalling", "kept PersistentVolumeClaim")
	e.Exists("persistentvolumeclaims", "web-data", true)
}

func TestReinstallSparesACustomResourceThatOwnsAPVC(t *testing.T) {
	e := clitest.New(t)
	fixedSize := `properties: {spec: {type: object, properties: {size: {type: integer, x-kubernetes-validations: [{rule: self == oldSelf}]}}}}`
	e.Chart(clitest.ConfigMap, clitest.Widget)
	e.Write("app/crds/widget.yaml", strings.Replace(clitest.WidgetCRD, "x-kubernetes-preserve-unknown-fields: true", fixedSize, 1))
	e.Web("")
	e.Run(0, "apply")
	e.Create("persistentvolumeclaims", `{apiVersion: v1, kind: PersistentVolumeClaim,
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}},
  metadata: {name: data, ownerReferences: [
    {apiVersion: NS.example.test/v1, kind: Widget, name: web, uid: `+e.Field("widgets", "web", "metadata.uid")+`}]}}`)
	before := e.Field("configmaps", "web", "metadata.uid")
	e.Web("values: [{size: 2}], updateStrategy: reinstallIfForbidden")
	e.Run(1, "apply").Says("may hold data").NeverSays("reinstalling")
	e.Equal("the UID of the release's other object", e.Field("configmaps", "web", "metadata.uid"), before)
}

func TestPersistentVolumeThatIsAHookIsKeptAndUpdated(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap, `apiVersion: v1
kind: PersistentVolume
metadata: {name: NS, annotations: {helm.sh/hook: "pre-install,pre-upgrade"}}
spec: {accessModes: [ReadWriteOnce], capacity: {storage: {{ .Values.size }}}, hostPath: {path: /data}}`)
	e.Web("values: [{size: 1Gi}]")
	e.Run(0, "apply")
	before := e.Field("persistentvolumes", e.Namespace, "metadata.uid")
	e.Web("values: [{size: 2Gi}]")
	e.Run(0, "apply")
	e.Equal("its UID", e.Field("persistentvolumes", e.Namespace, "metadata.uid"), before)
	e.Equal("its size", strings.Trim(e.Field("persistentvolumes", e.Namespace, "spec.capacity.storage"), `"`), "2Gi")
}

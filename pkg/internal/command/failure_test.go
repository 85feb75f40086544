package command_test

import (
	"crypto/rand"
	"fmt"
	"strings"
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
)

func TestRollbackRestoresTheLastGoodRevision(t *testing.T) {
	w := newWorld(t)
	w.chart(configMap, deployment, extraClaim, hookJob("post-upgrade"))
	w.web("")
	w.run(0, "apply")
	w.jobs.Set(testcluster.Fail)
	w.web("values: [{greeting: bad, extra: true}], rollbackOnFailure: true, wait: false")
	row := w.run(1, "apply", "--report", "json").says("rolled back to revision 1").rows()["web"]
	w.equal("row", fmt.Sprintln(row.Result, row.StatusAfter, row.Revision, row.Diagnosis[0].Name), "failed deployed 3 web-post-upgrade\n")
	w.equal("history", w.history("web"), "superseded failed deployed")
	w.equal("data", w.field("configmaps", "web", "data"), `{"greeting":"hello"}`)
	w.exists("configmaps", "web-extra", false)
}

func TestFailedRollbackReportsBothErrors(t *testing.T) {
	w := newWorld(t)
	w.chart(configMap, hookJob("post-upgrade"), hookJob("pre-rollback"))
	w.web("")
	w.run(0, "apply")
	w.jobs.Set(testcluster.Fail)
	w.web("values: [{greeting: bad}], atomic: true")
	p := w.run(1, "apply", "--report", "json").says("web-post-upgrade failed", "the rollback to revision 1 failed too", "web-pre-rollback failed")
	w.equal("status", p.rows()["web"].StatusAfter, "failed")
	w.equal("history", w.history("web"), "deployed failed failed")
}

func TestUndoingKeepsClaimsFromBeforeTheRun(t *testing.T) {
	w := newWorld(t)
	w.failUpgrade("{extra: true}", configMap, extraClaim)
	w.jobs.Set(testcluster.Fail)
	w.web("values: [{extra: true}], rollbackOnFailure: true, wait: false, cleanupOnFail: true")
	w.run(1, "apply").says("rolled back", "kept PersistentVolumeClaim")
	w.exists("persistentvolumeclaims", "web-data", true)
}

func TestCleanupOnFailRemovesOnlyWhatTheAttemptMade(t *testing.T) {
	w := newWorld(t)
	w.chart(configMap, hookJob("post-upgrade"))
	w.web("")
	w.run(0, "apply")
	w.jobs.Set(testcluster.Fail)
	w.web("values: [{extra: true}], cleanupOnFail: true")
	w.run(1, "apply")
	w.exists("configmaps", "web-extra", false)
	w.exists("configmaps", "web", true)
}

func TestAtomicFirstInstallIsUndoneAndSaysWhatWasNotReady(t *testing.T) {
	w := newWorld(t)
	w.chart(deployment)
	w.web("atomic: true, timeout: 1")
	row := w.run(1, "apply", "--report", "json").says("waiting: Deployment web", "timed out after 1s", "the install was undone").rows()["web"]
	w.equal("row", row.StatusAfter+" "+row.Diagnosis[0].Kind, "absent Deployment")
	w.exists("deployments", "web", false)
}

func TestReinstallRunsTheHooksAndKeepsData(t *testing.T) {
	w := newWorld(t)
	w.chart(deployment, claim, hookJob("pre-delete"), "{{ if .Release.IsInstall }}"+hookJob("post-install")+"{{ end }}")
	w.web("")
	w.run(0, "apply")
	claimUID := w.field("persistentvolumeclaims", "web-data", "metadata.uid")
	w.web("values: [{app: b}]")
	w.run(1, "apply").says("spec.selector", "updateStrategy: reinstallIfForbidden")

	// Neither an object that is invalid anyway nor a protected one is a reason to uninstall.
	for _, values := range []string{"{app: b, replicas: -1}", "{app: b, access: ReadWriteMany}"} {
		w.web("values: [" + values + "], updateStrategy: reinstallIfForbidden")
		w.run(1, "apply").neverSays("reinstalling")
	}
	w.web("values: [{app: b}], updateStrategy: reinstallIfForbidden")
	w.run(0, "apply").says("reinstalling")
	w.equal("history", w.history("web"), "superseded failed failed failed uninstalled deployed")
	w.equal("jobs", w.finishedJobs(), "web-post-install:succeed web-pre-delete:succeed web-post-install:succeed")
	w.equal("claim", w.field("persistentvolumeclaims", "web-data", "metadata.uid"), claimUID)
	w.runWithoutWrites(0, "apply", "--detailed-exitcode")
}

func TestFailureBlocksOnlyDependentsUnlessFailFast(t *testing.T) {
	w := newWorld(t)
	w.chart(configMap)
	w.namedChart("db", hookJob("post-install"))
	w.jobs.Set(testcluster.Fail)
	w.state(release("db", "chart: ./db"), release("api", "needs: [db]"), release("front", "needs: [api]"), release("cache", ""))
	w.equal("--fail-fast", w.results(1, "apply", "--fail-fast", "--concurrency", "1"),
		map[string]string{"db": "install failed", "api": "install blocked", "front": "install blocked", "cache": "install cancelled"})
	w.equal("without it", w.results(1, "apply"),
		map[string]string{"db": "recover failed", "api": "install blocked", "front": "install blocked", "cache": "install succeeded"})
}

func TestPlanningErrorsComeTogetherAndChangeNothing(t *testing.T) {
	w := newWorld(t)
	w.chart(configMap)
	w.namedChart("broken", `{{ fail "no good" }}`)
	w.namedChart("custom", widget)
	w.namedChart("big", configMap)
	var noise strings.Builder
	for noise.Len() < 1500<<10 {
		noise.WriteString(rand.Text())
	}
	w.write("big/dump.sql", noise.String())
	w.write("library/Chart.yaml", "{apiVersion: v2, name: library, version: 1.0.0, type: library}")
	w.state(release("fine", ""), release("broken", "chart: ./broken"), release("custom", "chart: ./custom"), release("big", "chart: ./big"),
		release("library", "chart: ./library"))
	w.runWithoutWrites(1, "apply").says("no good", "helmfile.yaml:3", "does not serve NS.example.test/v1 Widget", "dump.sql (", ".helmignore",
		"is a library chart")
}

func TestStrangersObjectIsNotTakenOver(t *testing.T) {
	w := newWorld(t)
	w.createNamespace()
	w.create("configmaps", "{apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {theirs: x}}")
	w.chart(configMap)
	w.web("")
	w.run(1, "apply").says("belongs to no release", "takeOwnership")
	w.equal("history", w.history("web"), "")
	w.web("takeOwnership: true")
	w.run(0, "apply")
	w.equal("data", w.field("configmaps", "web", "data"), `{"greeting":"hello","theirs":"x"}`)
}

func TestRefusedPatchDoesNotEchoSecrets(t *testing.T) {
	w := newWorld(t)
	w.chart("apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nimmutable: {{ .Values.immutable }}\nstringData: {key: {{ .Values.key }}, pin: q7z}\n")
	w.web("values: [{key: firstsecret, immutable: false}]")
	w.run(0, "apply")
	w.patch("secrets", "s", "stringData: {added: byanother}")
	w.web("values: [{key: othersecret, immutable: perhaps}]")
	secrets := []string{"firstsecret", "othersecret", "Zmlyc3RzZWNyZXQ", "b3RoZXJzZWNyZXQ", "Ynlhbm90aGVy", "cTd6", "q7z"}
	w.run(1, "apply", "--debug").says("update Secret NS/s").neverSays(secrets...)
	description := fmt.Sprint(w.payload(2)["info"])
	for _, secret := range secrets {
		if strings.Contains(description, secret) {
			t.Errorf("the stored description has %s", secret)
		}
	}
}

func TestUnreadableStatusIsNotAbsent(t *testing.T) {
	w := newWorld(t)
	w.chart(configMap)
	w.web("")
	row := w.through(w.cluster.User(t, "nobody")).run(1, "apply", "--report", "json").says("forbidden").rows()["web"]
	w.equal("row", fmt.Sprintln(row.StatusBefore, row.Action, row.Result), "unknown none failed\n")
}

func TestReinstallSparesAStatefulSetThatWouldTakeItsClaimsAlong(t *testing.T) {
	w := newWorld(t)
	w.chart(strings.Replace(strings.Replace(deployment, "Deployment", "StatefulSet", 1),
		"spec:", "spec:\n  persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}", 1))
	w.web("")
	w.run(0, "apply")
	w.web("values: [{app: b}], updateStrategy: reinstallIfForbidden")
	w.run(1, "apply").says("may hold data").neverSays("reinstalling")
}

func TestReinstallKeepsAClaimThatIsAHook(t *testing.T) {
	w := newWorld(t)
	w.chart(deployment, strings.Replace(claim, "-data}", "-data, annotations: {helm.sh/hook: 'pre-install,pre-upgrade'}}", 1))
	w.web("")
	w.run(0, "apply")
	w.web("values: [{app: b}], updateStrategy: reinstallIfForbidden")
	w.run(0, "apply").says("reinstalling", "kept PersistentVolumeClaim")
	w.exists("persistentvolumeclaims", "web-data", true)
}

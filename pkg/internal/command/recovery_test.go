package command_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
)

// failUpgrade installs "web", and then has an upgrade to the values fail in its last hook.
func (w *world) failUpgrade(values string, templates ...string) {
	w.Helper()
	w.chart(append(templates, hookJob("post-upgrade"))...)
	w.web("")
	w.run(0, "apply")
	w.jobs.Set(testcluster.Fail)
	w.web("values: [" + values + "]")
	w.run(1, "apply")
	w.equal("history", w.history("web"), "deployed failed")
	w.jobs.Set(testcluster.Succeed)
}

func TestRecoveryRestoresACustomResource(t *testing.T) {
	w := newWorld(t)
	w.failUpgrade("{size: 9, extra: true}", widgetDefinition, widget)
	w.equal("the failed revision's spec", w.field("widgets", "web", "spec"), `{"colour":"red","size":9}`)
	w.patch("widgets", "web", "spec: {byOperator: true}")
	w.web("")
	w.equal("results", w.results(0, "apply"), map[string]string{"web": "recover succeeded"})
	w.equal("spec", w.field("widgets", "web", "spec"), `{"byOperator":true,"size":1}`)
}

func TestRecoveryRemovesLeavingsAndKeepsClaims(t *testing.T) {
	w := newWorld(t)
	w.failUpgrade("{extra: true}", configMap, deployment, extraClaim)
	claimUID := w.field("persistentvolumeclaims", "web-data", "metadata.uid")
	w.web("")
	w.runWithoutWrites(2, "diff", "--detailed-exitcode").says("web-extra").neverSays("web-data")
	w.run(0, "apply").says("kept PersistentVolumeClaim NS/web-data")
	w.isDeployed("web")
	w.equal("claim", w.field("persistentvolumeclaims", "web-data", "metadata.uid"), claimUID)
	w.exists("configmaps", "web-extra", false)
	w.equal("data", w.field("configmaps", "web", "data"), `{"greeting":"hello"}`)
	if containers := w.field("deployments", "web", "spec.template.spec.containers"); strings.Contains(containers, "EXTRA") ||
		strings.Contains(containers, "cpu") || !strings.Contains(containers, "ALWAYS") {
		t.Errorf("containers: %s", containers)
	}
}

func TestRecoveryLeavesWhatAnotherReleaseHasTaken(t *testing.T) {
	w := newWorld(t)
	w.failUpgrade("{extra: true}", configMap)
	w.patch("configmaps", "web-extra", "metadata: {annotations: {meta.helm.sh/release-name: other}}")
	w.web("")
	w.run(0, "apply").says("left ConfigMap NS/web-extra alone")
	w.exists("configmaps", "web-extra", true)
}

func TestRecoveryDoesNotUnsetWhatTheFailedRevisionNeverSet(t *testing.T) {
	w := newWorld(t)
	w.chart(`apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
  {{ with .Values.class }}storageClassName: {{ . }}{{ end }}
`)
	w.web("")
	w.run(0, "apply")
	w.patch("persistentvolumeclaims", "data", "spec: {storageClassName: standard}") // as the default class would be
	w.web("values: [{class: fast}], updateStrategy: reinstallIfForbidden")
	w.run(1, "apply").says("no reinstall deletes an object that may hold data")
	w.web("")
	w.run(0, "apply")
	w.equal("class", w.field("persistentvolumeclaims", "data", "spec.storageClassName"), `"standard"`)
}

func TestRecoveryGetsPastAMalformedRevision(t *testing.T) {
	w := newWorld(t)
	w.chart(deployment)
	w.web("")
	w.run(0, "apply")
	w.chart(strings.Replace(deployment, `env: [`, `env: [{value: nameless}, {name: [a], value: x}, `, 1))
	w.run(1, "apply")
	w.chart(deployment)
	w.run(0, "apply")
	w.isDeployed("web")
}

func TestKeyLeavesASecretWrittenAsStringData(t *testing.T) {
	w := newWorld(t)
	w.chart("apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData: {a: one{{ if .Values.extra }}, b: two{{ end }}}\n")
	w.web("values: [{extra: true}]")
	w.run(0, "apply")
	w.web("")
	w.run(0, "apply")
	w.equal("data", w.field("secrets", "s", "data"), `{"a":"b25l"}`)
}

func TestFailedInstallIsInstalledAgainOverItsObjects(t *testing.T) {
	w := newWorld(t)
	hookClaim := strings.Replace(claim, "-data}", "-data, annotations: {helm.sh/hook: pre-install}}", 1)
	// With this policy, Helm's next attempt would collide with the failed Job.
	job := strings.Replace(hookJob("post-install"), "annotations: {", "annotations: {helm.sh/hook-delete-policy: hook-succeeded, ", 1)
	w.chart(configMap, hookClaim, job)
	w.jobs.Set(testcluster.Fail)
	w.web("historyMax: 2")
	w.run(1, "apply")
	uids := w.field("configmaps", "web", "metadata.uid") + w.field("persistentvolumeclaims", "web-data", "metadata.uid")
	w.web("historyMax: 2, atomic: true")
	for range 3 {
		w.run(1, "apply").says("not rolled back")
	}
	w.equal("history", w.history("web"), "failed failed")
	w.jobs.Set(testcluster.Succeed)
	w.web("historyMax: 2")
	w.run(0, "apply").says("kept PersistentVolumeClaim")
	w.equal("history", w.history("web"), "failed deployed")
	w.equal("objects", w.field("configmaps", "web", "metadata.uid")+w.field("persistentvolumeclaims", "web-data", "metadata.uid"), uids)
	if !strings.HasSuffix(w.finishedJobs(), "web-post-install:succeed") {
		t.Errorf("jobs: %s", w.finishedJobs())
	}
}

func TestHistoryMaxKeepsWhatRecoveryNeeds(t *testing.T) {
	w := newWorld(t)
	w.failUpgrade("{extra: true}", configMap, hookJob("pre-upgrade,pre-rollback"))
	w.web("historyMax: 1, values: [{greeting: other}]")
	w.jobs.Set(testcluster.Fail)
	w.run(1, "apply")
	w.equal("history", w.history("web"), "deployed failed failed")
	w.jobs.Set(testcluster.Succeed)
	w.run(0, "apply")
	w.equal("history", w.history("web"), "deployed")
}

func TestStuckUninstallAlwaysRecoversByUpgrade(t *testing.T) {
	w := newWorld(t)
	w.chart(configMap, hookJob("post-install"), hookJob("post-upgrade"))
	w.web("")
	w.run(0, "apply")
	w.rewrite(1, "uninstalling", time.Hour)
	w.jobs.Set(testcluster.Fail)
	w.run(1, "apply").says("these install hooks do not run: Job web-post-install")
	w.jobs.Set(testcluster.Succeed)
	w.run(0, "apply")
	w.equal("jobs", w.finishedJobs(), "web-post-install:succeed web-post-upgrade:fail web-post-upgrade:succeed")
}

func TestEveryBrokenStatusIsRecovered(t *testing.T) {
	t.Parallel()
	for _, status := range []string{"failed", "superseded", "unknown", "pending-install", "pending-upgrade", "pending-rollback", "uninstalling"} {
		t.Run(status, func(t *testing.T) {
			w := newWorld(t)
			w.chart(configMap)
			w.web("")
			w.run(0, "apply")
			w.run(0, "sync")
			w.rewrite(2, status, time.Hour)
			w.runWithoutWrites(1, "status", "--check").says("it is " + status + ", not deployed")
			row := w.run(0, "apply", "--report", "json").rows()["web"]
			w.equal("row", fmt.Sprintln(row.StatusBefore, row.Action, row.StatusAfter, row.Revision), status+" recover deployed 3\n")
			w.isDeployed("web")
		})
	}
}

func TestMarkingFailedKeepsWhatOthersWrote(t *testing.T) {
	w := newWorld(t)
	w.chart(configMap)
	w.web("")
	w.run(0, "apply")
	w.rewrite(1, "pending-upgrade", 0, func(fields map[string]any) {
		fields["apply_method"] = "ssa"
		fields["info"].(map[string]any)["rollback_revision"] = 7
	})
	w.patch("secrets", recordName(1), "metadata: {labels: {team: a}, annotations: {note: x}, finalizers: [example.test/backup]}")
	w.run(0, "apply", "--pending-grace", "0s").says("applied client-side")
	fields := w.payload(1)
	w.equal("payload", fmt.Sprint(fields["apply_method"], fields["info"].(map[string]any)["rollback_revision"]), "ssa7")
	w.equal("metadata", w.field("secrets", recordName(1), "metadata.annotations")+w.field("secrets", recordName(1), "metadata.finalizers"),
		`{"note":"x"}["example.test/backup"]`)
	w.equal("inherited label", w.field("secrets", recordName(2), "metadata.labels.team"), `"a"`)
	w.run(0, "sync").neverSays("client-side")
}

func TestRecoveryConvergesAfterAStorageErrorAtEachWrite(t *testing.T) {
	t.Parallel()
	// Marking failed, the new record, the hook's start, superseding and the final status.
	for n := range int32(5) {
		t.Run(fmt.Sprint(n+1), func(t *testing.T) {
			w := newWorld(t)
			w.failUpgrade("{extra: true}", configMap, extraClaim)
			w.rewrite(2, "pending-upgrade", time.Hour)
			w.web("")
			var writes atomic.Int32
			w.through(w.cluster.Proxy(t, func(response http.ResponseWriter, r *http.Request, next http.Handler) {
				if isWrite(r) && strings.Contains(r.URL.Path, "/secrets") && writes.Add(1) == n+1 {
					refuse(response, http.StatusBadRequest)
					return
				}
				next.ServeHTTP(response, r)
			})).run(1, "apply").says("refused by the test")
			w.run(0, "apply")
			w.isDeployed("web")
			w.equal("data", w.field("configmaps", "web", "data"), `{"greeting":"hello"}`)
			w.exists("configmaps", "web-extra", false)
			w.exists("persistentvolumeclaims", "web-data", true)
		})
	}
}

func TestKeptHookJobStillHasToPass(t *testing.T) {
	w := newWorld(t)
	kept := strings.Replace(hookJob("pre-upgrade"), "annotations: {", "annotations: {helm.sh/resource-policy: keep, ", 1)
	w.failUpgrade("{greeting: new}", configMap, kept)
	w.run(0, "apply")
	w.equal("jobs", w.finishedJobs(), "web-pre-upgrade:fail web-pre-upgrade:succeed web-post-upgrade:succeed")
}

func TestRecoveryRevertsAnIgnoredFieldThatTheChartChanged(t *testing.T) {
	w := newWorld(t)
	w.failUpgrade("{greeting: bad, extra: true}", configMap, deployment)
	w.web("driftIgnore: [{kind: ConfigMap, path: data.greeting}, {kind: ConfigMap, path: data.extra}, {kind: Deployment}]")
	w.run(0, "apply")
	w.equal("data", w.field("configmaps", "web", "data"), `{"greeting":"hello"}`)
	w.equal("the variable is left", strings.Contains(w.field("deployments", "web", "spec.template"), "EXTRA"), false)
}

func TestRecoveryGetsPastNamesThatCannotExist(t *testing.T) {
	w := newWorld(t)
	w.chart(strings.Replace(hookJob("pre-install"), "name: {{", "name: feature/{{", 1), strings.Replace(configMap, "{name: ", "{name: feature/", 1))
	w.web("")
	w.run(1, "apply")
	w.chart(configMap)
	w.run(0, "apply")
	w.isDeployed("web")
}

func TestKeptHookIsBroughtUpToDateUnlessItIsRandom(t *testing.T) {
	w := newWorld(t)
	const kept = ", annotations: {helm.sh/hook: pre-upgrade, helm.sh/resource-policy: keep}}"
	w.failUpgrade("{greeting: bad}", strings.Replace(configMap, "}}}", "}}"+kept, 1), strings.Replace(randomToken, "token}", "token"+kept, 1))
	before := w.field("configmaps", "web", "metadata.uid") + w.field("configmaps", "token", "data")
	w.web("")
	w.run(0, "apply").says("kept ConfigMap NS/token")
	w.equal("greeting", w.greeting("web"), "hello")
	w.equal("what had to stay", w.field("configmaps", "web", "metadata.uid")+w.field("configmaps", "token", "data"), before)
}

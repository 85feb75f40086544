package helm_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
)

func TestRecoveryRestoresACustomResource(t *testing.T) {
	underBothHelms(t, func(e *clitest.Env) {
		e.FailUpgrade("{size: 9, extra: true}", clitest.WidgetCRD, clitest.Widget)
		e.Equal("the failed revision's spec", e.Field("widgets", "web", "spec"), `{"colour":"red","size":9}`)
		e.Patch("widgets", "web", "spec: {byOperator: true}")
		e.Web("")
		e.Equal("results", e.Results(0, "apply"), map[string]string{"web": "recover succeeded"})
		e.Equal("spec", e.Field("widgets", "web", "spec"), `{"byOperator":true,"size":1}`)
	})
}

func TestRecoveryRemovesLeftoversAndKeepsPVCs(t *testing.T) {
	underBothHelms(t, func(e *clitest.Env) {
		e.FailUpgrade("{extra: true}", clitest.ConfigMap, clitest.Deployment, clitest.ExtraPVC)
		pvcUID := e.Field("persistentvolumeclaims", "web-data", "metadata.uid")
		e.Web("")
		e.RunWithoutWrites(2, "diff", "--detailed-exitcode").Says("web-extra").
			Says("web-data leaves the release and stays").NeverSays("PersistentVolumeClaim (v1) has been removed")
		e.Run(0, "apply").Says("kept PersistentVolumeClaim NS/web-data")
		e.IsDeployed("web")
		e.Equal("claim", e.Field("persistentvolumeclaims", "web-data", "metadata.uid"), pvcUID)
		e.Exists("configmaps", "web-extra", false)
		e.Equal("data", e.Field("configmaps", "web", "data"), `{"greeting":"hello"}`)
		if containers := e.Field("deployments", "web", "spec.template.spec.containers"); strings.Contains(containers, "EXTRA") ||
			strings.Contains(containers, "cpu") || !strings.Contains(containers, "ALWAYS") {
			e.Errorf("containers: %s", containers)
		}
	})
}

func TestRecoveryLeavesWhatAnotherReleaseHasTaken(t *testing.T) {
	underBothHelms(t, func(e *clitest.Env) {
		e.FailUpgrade("{extra: true}", clitest.ConfigMap)
		e.Patch("configmaps", "web-extra", "metadata: {annotations: {meta.helm.sh/release-name: other}}")
		e.Web("")
		e.Run(0, "apply").Says("left ConfigMap NS/web-extra alone")
		e.Exists("configmaps", "web-extra", true)
	})
}

func TestRecoveryDoesNotUnsetWhatTheFailedRevisionNeverSet(t *testing.T) {
	underBothHelms(t, func(e *clitest.Env) {
		e.Chart(`apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
  {{ with .Values.class }}storageClassName: {{ . }}{{ end }}
`, failingHook)
		e.Web("")
		e.Run(0, "apply")
		e.Patch("persistentvolumeclaims", "data", "spec: {storageClassName: standard}") // as the default class would be
		e.Web("values: [{class: fast}], updateStrategy: reinstallIfForbidden, forceConflicts: true")
		e.Run(1, "apply").Says("an object that may hold data is never replaced")
		// With a Job before it, the refusal is not foreseen, and leaves a failed revision.
		e.Web("values: [{class: fast, failAt: pre-upgrade}], forceConflicts: true")
		e.Run(1, "apply").Says("cannot be changed in place")
		e.Equal("history", e.History("web"), "deployed failed")
		e.Web("")
		e.Run(0, "apply")
		e.Equal("class", e.Field("persistentvolumeclaims", "data", "spec.storageClassName"), `"standard"`)
	})
}

func TestRecoveryGetsPastAMalformedRevision(t *testing.T) {
	underBothHelms(t, func(e *clitest.Env) {
		e.Chart(clitest.Deployment)
		e.Web("")
		e.Run(0, "apply")
		e.Chart(strings.Replace(clitest.Deployment, `env: [`, `env: [{value: nameless}, {name: [a], value: x}, `, 1))
		e.Run(1, "apply")
		e.Chart(clitest.Deployment)
		e.Run(0, "apply")
		e.IsDeployed("web")
	})
}

func TestFailedInstallIsInstalledAgainOverItsObjects(t *testing.T) {
	underBothHelms(t, func(e *clitest.Env) {
		hookPVC := strings.Replace(clitest.PVC, "-data}", "-data, annotations: {helm.sh/hook: pre-install}}", 1)
		// With this policy, Helm's next attempt would collide with the failed Job.
		job := strings.Replace(clitest.HookJob("post-install"), "annotations: {", "annotations: {helm.sh/hook-delete-policy: hook-succeeded, ", 1)
		e.Chart(clitest.ConfigMap, hookPVC, job)
		e.Jobs.Set(testcluster.Fail)
		e.Web("historyMax: 2")
		e.Run(1, "apply")
		uids := e.Field("configmaps", "web", "metadata.uid") + e.Field("persistentvolumeclaims", "web-data", "metadata.uid")
		e.Web("historyMax: 2, atomic: true")
		for range 3 {
			e.Run(1, "apply").Says("not rolled back")
		}
		e.Equal("history", e.History("web"), "failed failed")
		e.Jobs.Set(testcluster.Succeed)
		e.Web("historyMax: 2")
		e.Run(0, "apply").Says("kept PersistentVolumeClaim")
		e.Equal("history", e.History("web"), "failed deployed")
		e.Equal("objects", e.Field("configmaps", "web", "metadata.uid")+e.Field("persistentvolumeclaims", "web-data", "metadata.uid"), uids)
		if !strings.HasSuffix(e.FinishedJobs(), "web-post-install:succeed") {
			e.Errorf("jobs: %s", e.FinishedJobs())
		}
	})
}

func TestHistoryMaxKeepsWhatRecoveryNeeds(t *testing.T) {
	underBothHelms(t, func(e *clitest.Env) {
		e.FailUpgrade("{extra: true}", clitest.ConfigMap, clitest.HookJob("pre-upgrade,pre-rollback"))
		e.Web("historyMax: 1, values: [{greeting: other}]")
		e.Jobs.Set(testcluster.Fail)
		e.Run(1, "apply")
		e.Equal("history", e.History("web"), "deployed failed failed")
		e.Jobs.Set(testcluster.Succeed)
		e.Run(0, "apply")
		e.Equal("history", e.History("web"), "deployed")
	})
}

func TestStuckUninstallAlwaysRecoversByUpgrade(t *testing.T) {
	underBothHelms(t, func(e *clitest.Env) {
		e.Chart(clitest.ConfigMap, clitest.HookJob("post-install"), clitest.HookJob("post-upgrade"))
		e.Web("")
		e.Run(0, "apply")
		e.Rewrite(1, "uninstalling", time.Hour)
		e.Jobs.Set(testcluster.Fail)
		e.Run(1, "apply").Says("these install hooks do not run: Job web-post-install")
		e.Jobs.Set(testcluster.Succeed)
		e.Run(0, "apply")
		e.Equal("jobs", e.FinishedJobs(), "web-post-install:succeed web-post-upgrade:fail web-post-upgrade:succeed")
	})
}

func TestEveryBrokenStatusIsRecovered(t *testing.T) {
	t.Parallel()
	for _, status := range []string{
		"failed", "superseded", "unknown", "pending-install", "pending-upgrade", "pending-rollback", "uninstalling",
	} {
		t.Run(status, func(t *testing.T) {
			underBothHelms(t, func(e *clitest.Env) {
				e.Chart(clitest.ConfigMap)
				e.Web("")
				e.Run(0, "apply")
				e.Run(0, "sync")
				e.Rewrite(2, status, time.Hour)
				e.RunWithoutWrites(1, "status", "--check").Says("its status is " + status + ", not deployed")
				row := e.Run(0, "apply", "--report", "json").Rows()["web"]
				e.Equal("row", fmt.Sprintln(row.StatusBefore, row.Action, row.StatusAfter, row.Revision), status+" recover deployed 3\n")
				e.IsDeployed("web")
			})
		})
	}
}

func TestMarkingFailedKeepsWhatOthersWrote(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	e.Web("")
	e.Run(0, "apply")
	e.Rewrite(1, "pending-upgrade", 0, func(fields map[string]any) {
		fields["apply_method"] = "ssa"
		fields["info"].(map[string]any)["rollback_revision"] = 7
	})
	e.Patch("secrets", clitest.RecordName(1), "metadata: {labels: {team: a}, annotations: {note: x}, finalizers: [example.test/backup]}")
	e.Run(0, "apply", "--pending-grace", "0s")
	fields := e.Payload(1)
	e.Equal("payload", fmt.Sprint(fields["apply_method"], fields["info"].(map[string]any)["rollback_revision"]), "ssa7")
	e.Equal("metadata",
		e.Field("secrets", clitest.RecordName(1), "metadata.annotations")+e.Field("secrets", clitest.RecordName(1), "metadata.finalizers"),
		`{"note":"x"}["example.test/backup"]`)
	e.Equal("inherited label", e.Field("secrets", clitest.RecordName(2), "metadata.labels.team"), `"a"`)
}

func TestRecoveryConvergesAfterAStorageErrorAtEachWrite(t *testing.T) {
	t.Parallel()
	// Marking failed, the new record, the hook's start, superseding and the final status.
	for n := range int32(5) {
		t.Run(fmt.Sprint(n+1), func(t *testing.T) {
			underBothHelms(t, func(e *clitest.Env) {
				e.FailUpgrade("{extra: true}", clitest.ConfigMap, clitest.ExtraPVC)
				e.Rewrite(2, "pending-upgrade", time.Hour)
				e.Web("")
				var writes atomic.Int32
				e.Through(e.Cluster.Proxy(e, func(response http.ResponseWriter, r *http.Request, next http.Handler) {
					if clitest.IsWrite(r) && strings.Contains(r.URL.Path, "/secrets") && writes.Add(1) == n+1 {
						clitest.Refuse(response, http.StatusBadRequest)
						return
					}
					next.ServeHTTP(response, r)
				})).Run(1, "apply").Says("refused by the test")
				e.Run(0, "apply")
				e.IsDeployed("web")
				e.Equal("data", e.Field("configmaps", "web", "data"), `{"greeting":"hello"}`)
				e.Exists("configmaps", "web-extra", false)
				e.Exists("persistentvolumeclaims", "web-data", true)
			})
		})
	}
}

func TestKeptHookJobStillHasToPass(t *testing.T) {
	underBothHelms(t, func(e *clitest.Env) {
		kept := strings.Replace(clitest.HookJob("pre-upgrade"), "annotations: {", "annotations: {helm.sh/resource-policy: keep, ", 1)
		e.FailUpgrade("{greeting: new}", clitest.ConfigMap, kept)
		e.Run(0, "apply")
		e.Equal("jobs", e.FinishedJobs(), "web-pre-upgrade:fail web-pre-upgrade:succeed web-post-upgrade:succeed")
	})
}

func TestRecoveryRevertsAnIgnoredFieldThatTheChartChanged(t *testing.T) {
	underBothHelms(t, func(e *clitest.Env) {
		e.FailUpgrade("{greeting: bad, extra: true}", clitest.ConfigMap, clitest.Deployment)
		e.Web("driftIgnore: [{kind: ConfigMap, path: data.greeting}, {kind: ConfigMap, path: data.extra}, {kind: Deployment}]")
		e.Run(0, "apply")
		e.Equal("data", e.Field("configmaps", "web", "data"), `{"greeting":"hello"}`)
		e.Equal("the variable is left", strings.Contains(e.Field("deployments", "web", "spec.template"), "EXTRA"), false)
	})
}

func TestRecoveryGetsPastNamesThatCannotExist(t *testing.T) {
	underBothHelms(t, func(e *clitest.Env) {
		e.Chart(strings.Replace(clitest.HookJob("pre-install"), "name: {{", "name: feature/{{", 1),
			strings.Replace(clitest.ConfigMap, "{name: ", "{name: feature/", 1))
		e.Web("")
		e.Run(1, "apply")
		e.Chart(clitest.ConfigMap)
		e.Run(0, "apply")
		e.IsDeployed("web")
	})
}

func TestKeptHookIsBroughtUpToDateUnlessItIsRandom(t *testing.T) {
	underBothHelms(t, func(e *clitest.Env) {
		const kept = ", annotations: {helm.sh/hook: pre-upgrade, helm.sh/resource-policy: keep}}"
		e.FailUpgrade("{greeting: bad}", strings.Replace(clitest.ConfigMap, "}}}", "}}"+kept, 1),
			strings.Replace(clitest.RandomToken, "token}", "token"+kept, 1))
		before := e.Field("configmaps", "web", "metadata.uid") + e.Field("configmaps", "token", "data")
		e.Web("")
		e.Run(0, "apply").Says("kept ConfigMap NS/token")
		e.Equal("greeting", e.Greeting("web"), "hello")
		e.Equal("what had to stay", e.Field("configmaps", "web", "metadata.uid")+e.Field("configmaps", "token", "data"), before)
	})
}

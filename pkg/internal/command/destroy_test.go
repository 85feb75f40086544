package command_test

import (
	"strings"
	"testing"
	"time"

	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
)

func TestDestroyGoesInReverseOrderAndCanBeRepeated(t *testing.T) {
	w := newWorld(t)
	w.chart(configMap, keptClaim, hookJob("pre-delete"))
	w.state(release("web", "needs: [db]"), release("db", ""))
	w.run(0, "apply")
	w.jobs.Set(testcluster.Fail)
	w.equal("results", w.results(1, "destroy"), map[string]string{"web": "uninstall failed", "db": "uninstall blocked"})
	w.run(1, "destroy").says("destroy --purge-records -l name=web")
	w.jobs.Set(testcluster.Succeed)
	w.run(0, "destroy").says("kept PersistentVolumeClaim NS/db-data")
	w.equal("jobs", w.finishedJobs(), "web-pre-delete:fail web-pre-delete:fail web-pre-delete:succeed db-pre-delete:succeed")
	w.equal("histories", w.history("web")+w.history("db"), "")
	w.exists("configmaps", "web", false)
	w.runWithoutWrites(0, "destroy")
}

func TestUninstallTakesEveryStatusAndWhatFailedRevisionsLeft(t *testing.T) {
	t.Parallel()
	for _, status := range []string{"failed", "pending-upgrade", "uninstalling", "unknown"} {
		t.Run(status, func(t *testing.T) {
			w := newWorld(t)
			w.failUpgrade("{extra: true}", configMap)
			w.rewrite(2, status, time.Hour)
			w.web("installed: false")
			w.equal("results", w.results(0, "apply"), map[string]string{"web": "uninstall succeeded"})
			w.equal("history", w.history("web"), "")
			w.exists("configmaps", "web-extra", false)
		})
	}
}

func TestDeleteWaitNamesWhatStays(t *testing.T) {
	w := newWorld(t)
	w.chart(configMap)
	w.web("cascade: foreground, deleteWait: true, deleteTimeout: 1")
	w.run(0, "apply")
	w.run(1, "destroy").says("ConfigMap web", "timed out after 1s") // nothing here removes the foreground finalizer
	w.patch("configmaps", "web", "metadata: {finalizers: null}")
	w.run(0, "destroy")
}

func TestUndecodableRecordNamesThePurge(t *testing.T) {
	w := newWorld(t)
	w.chart(configMap)
	w.state(release("web", ""), release("web.v2", ""))
	w.run(0, "apply")
	w.run(0, "sync")
	w.patch("secrets", recordName(2), "stringData: {release: garbage!}")
	for _, verb := range []string{"apply", "destroy", "status"} {
		w.runWithoutWrites(1, verb).says("cannot be decoded", "destroy --purge-records")
	}
	w.run(0, "destroy", "--purge-records", "-l", "name=web").says("left ConfigMap NS/web in the cluster")
	w.exists("secrets", recordName(1), false)
	w.exists("secrets", recordName(2), false)
	w.isDeployed("web.v2")
	w.equal("results", w.results(0, "apply"), map[string]string{"web": "install succeeded", "web.v2": "none unchanged"})
}

func TestChartMayBringItsOwnNamespace(t *testing.T) {
	w := newWorld(t)
	w.chart(configMap, "apiVersion: v1\nkind: Namespace\nmetadata: {name: NS, labels: {team: a}}\n")
	w.web("")
	w.run(0, "apply")
	w.equal("label", w.field("namespaces", w.ns, "metadata.labels.team"), `"a"`)
	w.namedChart("plain", configMap)
	w.state(release("web", ""), release("other", "chart: ./plain, needs: [web]"))
	w.run(0, "apply")
	w.run(0, "destroy", "-l", "name=web").says("which holds release other")
	w.run(0, "apply")
	w.run(0, "destroy")
	w.exists("namespaces", w.ns, false)
}

func TestCleanupNamespace(t *testing.T) {
	t.Parallel()
	const keys = "cleanupNamespace: true, timeout: 1"
	for name, c := range map[string]struct {
		before, between func(*world)
		keeper          string
	}{
		"only leftovers and defaults": {between: func(w *world) {
			w.create("serviceaccounts", "{apiVersion: v1, kind: ServiceAccount, metadata: {name: default}}")
			w.create("pods", `{apiVersion: v1, kind: Pod, spec: {containers: [{name: c, image: i}]},
  metadata: {name: p, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: gone, uid: "1"}]}}`)
		}},
		"not ours": {before: (*world).createNamespace, keeper: "helmright did not create it"},
		"a stranger's object": {keeper: "it holds ConfigMap theirs", between: func(w *world) {
			w.create("configmaps", "{apiVersion: v1, kind: ConfigMap, metadata: {name: theirs}}")
		}},
		"a kept claim": {keeper: "it holds PersistentVolumeClaim web-data", before: func(w *world) { w.chart(keptClaim) }},
		"another release": {keeper: "the file wants release other there", between: func(w *world) {
			w.state(release("web", keys), release("other", ""))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.chart(configMap, hookJob("post-install"))
			w.web("")
			if c.before != nil {
				c.before(w)
			}
			w.run(0, "apply")
			w.run(0, "destroy") // as if the cleanup had been interrupted
			w.web(keys)
			if c.between != nil {
				c.between(w)
			}
			w.run(0, "destroy", "-l", "name=web").says(c.keeper)
			w.exists("namespaces", w.ns, c.keeper != "")
		})
	}
}

func TestCancelledFirstInstallIsUndone(t *testing.T) {
	w := newWorld(t)
	w.chart(configMap, hookJob("post-install"))
	w.web("cleanupNamespace: true")
	w.jobs.Set(testcluster.Hang)
	p := w.start("apply")
	w.awaitJob()
	p.signal().exits(1).says("the install was undone")
	w.equal("history", w.history("web"), "")
	w.exists("namespaces", w.ns, false)
	if text := w.run(1, "apply").text(); !strings.Contains(text, "is being deleted") || strings.Contains(text, "no rights") {
		t.Errorf("apply into the terminating namespace says:\n%s", text)
	}
}

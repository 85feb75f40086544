package deploy_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
	"github.com/helmright/helmright/pkg/internal/dev/testnode"
	"github.com/helmright/helmright/pkg/report"
)

func database(replicas int, size, policy string) string {
	return workload("StatefulSet", "db", testnode.Ready.Image(),
		fmt.Sprintf("serviceName: db, replicas: %d, persistentVolumeClaimRetentionPolicy: {%s}, "+
			"volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: %s}}}}]",
			replicas, policy, size))
}

// claimUIDs maps the name of each PersistentVolumeClaim that is not being deleted to its UID.
func claimUIDs(e *clitest.Env) map[string]string {
	list, err := e.API("persistentvolumeclaims").List(e.Context(), metav1.ListOptions{})
	e.Must(err)
	uids := map[string]string{}
	for _, item := range list.Items {
		if item.GetDeletionTimestamp() == nil {
			uids[item.GetName()] = string(item.GetUID())
		}
	}
	return uids
}

func TestRollbackScalesDownAndKeepsTheClaims(t *testing.T) {
	e := clitest.NewLive(t)
	for _, replicas := range []int{1, 2} {
		deployed(e, holds("web", "wait: true", database(replicas, "1Gi", "whenScaled: Delete")))
	}
	before := claimUIDs(e)
	e.Releases(holds("web", "", database(1, "1Gi", "whenScaled: Delete")))
	e.Run(1, "apply").Says("StatefulSet NS/api")
	e.Run(0, "rollback", "-l", "name=web").Says("kept the PersistentVolumeClaims")
	e.AwaitGone("pods", "api-1")
	e.Equal("policy", e.Field("statefulsets", "api", "spec.persistentVolumeClaimRetentionPolicy.whenScaled"), `"Delete"`)
	e.Equal("claims", claimUIDs(e), before)
	e.Equal("the owners of the dropped pod's claim", e.Field("persistentvolumeclaims", "data-api-1", "metadata.ownerReferences"), "null")
}

func TestReplacedStatefulSetKeepsItsPodsAndClaims(t *testing.T) {
	e := clitest.NewLive(t)
	deployed(e, holds("web", "wait: true", database(1, "1Gi", "whenDeleted: Delete")))
	claims, pod := claimUIDs(e), e.Field("pods", "api-0", "metadata.uid")
	deployed(e, holds("web", "wait: true, updateStrategy: replaceIfForbidden", database(1, "2Gi", "whenDeleted: Delete")))
	e.Equal("claims", claimUIDs(e), claims)
	e.Equal("pod", e.Field("pods", "api-0", "metadata.uid"), pod)
}

// layout says which release wants which object.
type layout struct {
	names []string
	owner map[string]int
}

var movables = map[string]string{"one": claim("one", ""), "two": claim("two", ""), "api": database(1, "1Gi", "whenDeleted: Delete")}

// mutate moves, drops and brings back objects, and may rename a release.
func (l *layout) mutate(random *rand.Rand, step int) {
	for _, name := range slices.Sorted(maps.Keys(movables)) {
		if random.IntN(2) == 0 {
			l.owner[name] = random.IntN(2*len(l.names)+1) / 2 // one in seven is dropped
		}
	}
	if random.IntN(3) == 0 {
		l.names[random.IntN(len(l.names))] = fmt.Sprint("renamed", step)
	}
}

// releases writes the layout in a random order of needs. The failing release, if there is one, has an object that the server refuses.
func (l *layout) releases(random *rand.Rand, failing int) (releases []string) {
	previous := ""
	for _, i := range random.Perm(len(l.names)) {
		var objects []string
		for _, name := range slices.Sorted(maps.Keys(movables)) {
			if l.owner[name] == i {
				objects = append(objects, movables[name])
			}
		}
		if i == failing {
			objects = append(objects, "{apiVersion: batch/v1, kind: Job, metadata: {name: invalid}}")
		}
		keys := fmt.Sprintf("needs: [%s], rollbackOnFailure: %t, wait: false, cleanupOnFail: %t", previous, random.IntN(2) == 0,
			random.IntN(2) == 0)
		releases = append(releases, holds(l.names[i], keys, objects...))
		if random.IntN(2) == 0 {
			previous = l.names[i]
		}
	}
	return releases
}

// killedAfter lets some writes through, and then nothing more, as if the run had died.
func killedAfter(e *clitest.Env, writes int) *clitest.Env {
	var seen atomic.Int64
	return e.Through(e.Cluster.Proxy(e, func(response http.ResponseWriter, r *http.Request, next http.Handler) {
		// Leases pass, so that the next run need not wait for them to run out.
		if isLease := strings.Contains(r.URL.Path, "/leases"); !isLease && clitest.IsWrite(r) && seen.Add(1) > int64(writes) {
			clitest.Refuse(response, http.StatusTeapot)
			return
		}
		next.ServeHTTP(response, r)
	}))
}

func TestNoClaimIsLostUnlessThePlanSaysSo(t *testing.T) {
	t.Parallel()
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			e, random := clitest.NewLive(t), rand.New(rand.NewPCG(seed, 0))
			l := layout{names: []string{"a", "b", "c"}, owner: map[string]int{"one": 0, "two": 1, "api": 2}}
			deployed(e, l.releases(random, -1)...)
			e.AwaitField("statefulsets", "api", "status.readyReplicas", "1")
			apply := []string{"apply", "--owner", e.Namespace, "--prune", "--allow-data-loss", "--report", "json"}
			for step := range 5 {
				before := claimUIDs(e)
				l.mutate(random, step)
				failing, troubled := -1, e
				if random.IntN(2) == 0 {
					failing = random.IntN(len(l.names))
				} else {
					troubled = killedAfter(e, random.IntN(10))
				}
				e.Releases(l.releases(random, failing)...)
				first := troubled.Start(apply...)
				first.Wait()
				e.Releases(l.releases(random, -1)...)
				second := e.Run(0, apply...)
				allowLosses(before, first.Rows(), second.Rows())
				after := claimUIDs(e)
				for name, uid := range before {
					if after[name] != uid {
						t.Fatalf("step %d lost %s:\n%s\n%s", step, name, first.Text(), second.Text())
					}
				}
				e.Run(0, "diff", "--detailed-exitcode", "--owner", e.Namespace, "--prune")
				l.settle(e)
			}
		})
	}
}

// allowLosses takes out of claims those whose loss a report has announced.
func allowLosses(claims map[string]string, reports ...map[string]report.Release) {
	for _, rows := range reports {
		for _, row := range rows {
			for _, change := range row.Changes {
				if change.Effects.Has(report.DestroysData) {
					delete(claims, change.Name)
					delete(claims, "data-"+change.Name+"-0")
				}
			}
		}
	}
}

// settle deletes by hand what a recovery or a prune has kept and nobody wants, as its warning suggests, and waits for the controllers.
func (l *layout) settle(e *clitest.Env) {
	for name, owner := range l.owner {
		resource := map[bool]string{true: "statefulsets", false: "persistentvolumeclaims"}[name == "api"]
		if owner < len(l.names) {
			e.Equal("the owner of "+name, e.Get(resource, name).GetAnnotations()["meta.helm.sh/release-name"], l.names[owner])
			continue
		}
		if e.Get(resource, name) != nil {
			e.Remove(resource, name)
		}
		e.AwaitGone(resource, name)
	}
	if l.owner["api"] < len(l.names) {
		e.AwaitField("statefulsets", "api", "status.readyReplicas", "1")
	} else {
		e.AwaitGone("persistentvolumeclaims", "data-api-0")
	}
}

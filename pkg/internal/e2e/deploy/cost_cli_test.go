package deploy_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
)

func manyReleases(e *clitest.Env, n int) {
	e.Chart(clitest.ConfigMap)
	releases := make([]string, n)
	for i := range releases {
		releases[i] = clitest.Release(fmt.Sprint("r", i), "")
	}
	e.Releases(releases...)
}

func TestUnchangedReleaseCostsOneRequestWhateverItsHistory(t *testing.T) {
	e := clitest.New(t)
	manyReleases(e, 20)
	for range 3 {
		e.Run(0, "sync")
		watched, seen := e.Recorded()
		watched.Run(0, "apply")
		// Three for the cluster's version and APIs, four for the namespace, and one for the chart's one kind.
		e.Equal("requests", []int{len(seen.Reads), len(seen.Writes)}, []int{3 + 4 + 1 + 20, 0})
	}
}

func TestRequestsInFlightAreBounded(t *testing.T) {
	e := clitest.New(t)
	manyReleases(e, 80)
	e.Run(0, "apply")
	var mu sync.Mutex
	var now, most int
	count := func(change int) {
		mu.Lock()
		defer mu.Unlock()
		now += change
		most = max(most, now)
	}
	e.Through(e.Cluster.Proxy(t, func(response http.ResponseWriter, r *http.Request, next http.Handler) {
		count(1)
		time.Sleep(300 * time.Millisecond)
		count(-1)
		next.ServeHTTP(response, r)
	})).Run(0, "apply")
	if most < 2 || most > 64 {
		t.Errorf("%d requests were in flight at once", most)
	}
}

// inClusterOf has the cluster claim that it has so many namespaces, and counts the requests for namespaces and for ConfigMaps.
func inClusterOf(t *testing.T, e *clitest.Env, namespaces int, refusesWholeLists bool) (*clitest.Env, *atomic.Int32) {
	var requests atomic.Int32
	return e.Through(e.Cluster.Proxy(t, func(response http.ResponseWriter, r *http.Request, next http.Handler) {
		forNamespaces := strings.HasPrefix(r.URL.Path, "/api/v1/namespaces") && strings.Count(r.URL.Path, "/") < 5
		if forNamespaces || strings.HasSuffix(r.URL.Path, "/configmaps") {
			requests.Add(1)
		}
		switch {
		case r.URL.Path == "/api/v1/namespaces" && r.URL.Query().Get("limit") == "1":
			response.Header().Set("Content-Type", "application/json")
			fmt.Fprintf(response, `{"apiVersion": "meta.k8s.io/v1", "kind": "PartialObjectMetadataList",
				"metadata": {"continue": "next", "remainingItemCount": %d}, "items": [{}]}`, namespaces-1)
		case r.URL.Path == "/api/v1/configmaps" && refusesWholeLists:
			clitest.Refuse(response, http.StatusForbidden)
		default:
			next.ServeHTTP(response, r)
		}
	})), &requests
}

func TestManyNamespacesShareTheirLists(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	file := "releases:\n"
	for i := range 10 {
		file += fmt.Sprintf("  - {name: web, namespace: %s-%d, chart: ./app}\n", e.Namespace, i)
	}
	e.Write("helmfile.yaml", file)
	e.Run(0, "apply")
	for _, cluster := range []struct {
		namespaces        int
		refusesWholeLists bool
		configMapLists    int32
	}{{20, false, 1}, {21, false, 10}, {20, true, 11}} {
		watched, requests := inClusterOf(t, e, cluster.namespaces, cluster.refusesWholeLists)
		watched.Run(0, "apply", "--detailed-exitcode")
		// One list reads the run's namespaces, and one counts the cluster's.
		e.Equal(fmt.Sprint("requests in ", cluster), requests.Load(), 2+cluster.configMapLists)

		// The other namespaces still have an object of this name.
		e.Must(e.Cluster.Client.CoreV1().ConfigMaps(e.Namespace+"-3").Delete(t.Context(), "web", metav1.DeleteOptions{}))
		testcluster.Eventually(t, "the missing object to be noticed", func() bool {
			return strings.Contains(watched.Run(0, "apply").Text(), "upgraded")
		})
		testcluster.Eventually(t, "the server's cache to have it again", func() bool {
			list, err := e.Cluster.Client.CoreV1().ConfigMaps(e.Namespace+"-3").List(t.Context(), metav1.ListOptions{ResourceVersion: "0"})
			return err == nil && len(list.Items) == 1
		})
	}
}

func TestUpgradeReadsAnUnchangedRecordOnce(t *testing.T) {
	e := clitest.New(t)
	manyReleases(e, 1)
	e.Run(0, "apply")
	watched, seen := e.Recorded()
	watched.Run(0, "sync")
	reads := slices.DeleteFunc(seen.Reads, func(path string) bool { return !strings.HasSuffix(path, ".r0.v1") })
	e.Equal("reads of the record", len(reads), 1)
}

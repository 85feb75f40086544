package deploy_test

import (
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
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

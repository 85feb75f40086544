package deploy_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
)

func TestOutageShorterThanTheLeaseFailsNothing(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	e.Web("")
	var back atomic.Pointer[time.Time]
	e.Through(e.Cluster.Proxy(e, func(response http.ResponseWriter, r *http.Request, next http.Handler) {
		if clitest.IsWrite(r) && strings.Contains(r.URL.Path, "/configmaps") {
			back.CompareAndSwap(nil, new(time.Now().Add(12*time.Second)))
		}
		if until := back.Load(); until != nil && time.Now().Before(*until) {
			clitest.Refuse(response, http.StatusBadGateway)
			return
		}
		next.ServeHTTP(response, r)
	})).Run(0, "apply")
	e.Equal("history", e.History("web"), "deployed")
}

package helm_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
)

const manyConfigMaps = `{{- range until 70 }}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: c{{ . }}}, data: {greeting: {{ $.Values.greeting }}}}
{{- end }}`

// largeRelease is deployed, and then has one object that has lost Helm's label, and one that is gone.
func largeRelease(t *testing.T) *clitest.Env {
	e := clitest.New(t)
	e.Chart(manyConfigMaps)
	e.Web("values: [{greeting: old}]")
	e.Run(0, "apply")
	e.Patch("configmaps", "c1", `{"metadata": {"labels": null}}`)
	e.Remove("configmaps", "c2")
	e.Web("values: [{greeting: new}]")
	return e
}

func singleReads(seen *clitest.Traffic) (names []string) {
	for _, path := range seen.Reads {
		if _, name, ok := strings.Cut(path, "/configmaps/"); ok {
			names = append(names, name)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func TestUpgradeListsALargeKindAndReadsWhatTheListLacks(t *testing.T) {
	e := largeRelease(t)
	watched, seen := e.Recorded()
	watched.Run(0, "apply")
	e.Equal("the objects that were read singly", singleReads(seen), []string{"c1", "c2"})
	e.Equal("the greetings", []string{e.Greeting("c0"), e.Greeting("c1"), e.Greeting("c2")}, []string{"new", "new", "new"})
}

func TestUninstallListsALargeKindAndLeavesWhatIsAnothers(t *testing.T) {
	e := largeRelease(t)
	e.Patch("configmaps", "c3", `{"metadata": {"annotations": {"meta.helm.sh/release-name": "other"}}}`)
	watched, seen := e.Recorded()
	watched.Run(0, "destroy").Says("c3 alone")
	e.Equal("the objects that were read singly", singleReads(seen), []string{"c1", "c2"})
	for name, stays := range map[string]bool{"c0": false, "c1": false, "c3": true, "c69": false} {
		e.Exists("configmaps", name, stays)
	}
}

func TestLargeReleaseNeedsNoPermissionToList(t *testing.T) {
	e := largeRelease(t)
	limited := e.Through(e.Cluster.Proxy(t, func(response http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method == http.MethodGet && strings.HasSuffix(r.URL.Path, "/configmaps") {
			clitest.Refuse(response, http.StatusForbidden)
			return
		}
		next.ServeHTTP(response, r)
	}))
	limited.Run(0, "apply")
	e.Equal("the greeting", e.Greeting("c69"), "new")
	limited.Run(0, "destroy")
	e.Exists("configmaps", "c69", false)
}

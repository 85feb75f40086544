package helm_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
)

const manyOfTwoKinds = `{{ range $n := until 10 }}{{ range $kind := list "ConfigMap" "ServiceAccount" }}
---
{apiVersion: v1, kind: {{ $kind }}, metadata: {name: o{{ $n }}, labels: {step: {{ $.Values.step | default "one" }}}}}
{{ end }}{{ end }}`

func configMap(metadata, data string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata: {%s}\ndata: {%s}\n", metadata, data)
}

func namesOf(e *clitest.Env, resource string) string {
	e.Helper()
	list, err := e.API(resource).List(e.Context(), metav1.ListOptions{})
	e.Must(err)
	var names []string
	for _, item := range list.Items {
		names = append(names, item.GetName())
	}
	return strings.Join(names, " ")
}

func TestKindIsWrittenSideBySideAndKindsInOrder(t *testing.T) {
	e := clitest.New(t)
	e.Chart(manyOfTwoKinds)
	for _, step := range []struct{ command, keys, order string }{
		{"apply", "", "serviceaccounts configmaps"},
		{"apply", "values: [{step: two}]", "serviceaccounts configmaps"},
		{"destroy", "", "configmaps serviceaccounts"},
	} {
		var mu sync.Mutex
		var order []string
		arrived, eight := map[string]int{}, map[string]chan struct{}{"configmaps": make(chan struct{}), "serviceaccounts": make(chan struct{})}
		e.Web(step.keys)
		e.Through(e.Cluster.Proxy(e, func(response http.ResponseWriter, r *http.Request, next http.Handler) {
			_, resource, _ := strings.Cut(r.URL.Path, e.Namespace+"/")
			resource, _, _ = strings.Cut(resource, "/")
			if !clitest.IsWrite(r) || eight[resource] == nil {
				next.ServeHTTP(response, r)
				return
			}
			mu.Lock()
			order = append(order, resource)
			arrived[resource]++
			if arrived[resource] == 8 {
				close(eight[resource])
			}
			mu.Unlock()
			select {
			case <-eight[resource]:
				next.ServeHTTP(response, r)
			case <-time.After(20 * time.Second):
				clitest.Refuse(response, http.StatusForbidden)
			}
		})).Run(0, step.command)
		e.Equal("the order of kinds in "+step.command, strings.Join(slices.Compact(order), " "), step.order)
	}
}

func TestRefusedObjectIsTriedAgainAfterTheRest(t *testing.T) {
	e := clitest.New(t)
	e.Chart(`{{ range $name, $port := .Values.ports }}
---
{apiVersion: v1, kind: Service, metadata: {name: {{ $name }}}, spec: {type: {{ if $port }}NodePort{{ else }}ClusterIP{{ end }},
  ports: [{port: 80{{ with $port }}, nodePort: {{ . }}{{ end }}}]}}
{{ end }}`)
	e.Web("values: [{ports: {a: 30011, b: 0}}]")
	e.Run(0, "apply")
	e.Web("values: [{ports: {a: 30012, b: 30011}}]")
	refused := make(chan struct{})
	answered := sync.OnceFunc(func() { close(refused) })
	e.Through(e.Cluster.Proxy(e, func(response http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method == http.MethodPatch && strings.HasSuffix(r.URL.Path, "/services/a") && clitest.IsWrite(r) {
			<-refused
		}
		next.ServeHTTP(response, r)
		if clitest.IsWrite(r) && strings.HasSuffix(r.URL.Path, "/services/b") {
			answered()
		}
	})).Run(0, "apply")
	e.Equal("whether b has the port", strings.Contains(e.Field("services", "b", "spec.ports"), "30011"), true)
}

func TestRefusedCreateLeavesWhatHelmLeaves(t *testing.T) {
	c := clitest.New(t).CompareWith(clitest.Helm3)
	c.Both(func(e *clitest.Env) { e.Chart(configMap("name: bad", "'not a key': x"), clitest.Deployment) })
	c.Upgrade(clitest.Upgrade{Code: 1})
	c.Ours.Exists("deployments", "web", true)
}

// losingAReply passes the first create of a resource on, and cuts the connection instead of answering.
func losingAReply(e *clitest.Env, resource string) *clitest.Env {
	var lost atomic.Bool
	e.Cleanup(func() { e.Equal("whether a reply was lost", lost.Load(), true) })
	return e.Through(e.Cluster.Proxy(e, func(response http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method != http.MethodPost || !clitest.IsWrite(r) || !strings.HasSuffix(r.URL.Path, "/"+resource) || lost.Swap(true) {
			next.ServeHTTP(response, r)
			return
		}
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		next.ServeHTTP(httptest.NewRecorder(), r)
		panic(http.ErrAbortHandler)
	}))
}

func TestCreateWhoseReplyWasLostIsFound(t *testing.T) {
	e := clitest.New(t)
	e.Chart("{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: NodePort, ports: [{port: 80, nodePort: 30021}]}}")
	e.Web("")
	losingAReply(e, "services").Run(0, "apply")
	e.Equal("history", e.History("web"), "deployed")
}

func TestCreateWhoseReplyWasLostCountsAsThisRuns(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	e.Web("")
	e.Run(0, "apply")
	e.Chart(clitest.ConfigMap, clitest.PVC, strings.Replace(clitest.Deployment, "name: main", "name: Invalid_Name", 1))
	e.Web("cleanupOnFail: true")
	losingAReply(e, "persistentvolumeclaims").Run(1, "apply")
	e.Exists("persistentvolumeclaims", "web-data", false)
}

func TestHookWithAGeneratedNameRunsOnceForEachDeploy(t *testing.T) {
	e := clitest.New(t)
	e.Chart(strings.Replace(clitest.HookJob("pre-install,pre-upgrade"), "  name:", "  generateName:", 1))
	e.Web("")
	losingAReply(e, "jobs").Run(0, "sync")
	e.Equal("Jobs", len(strings.Fields(namesOf(e, "jobs"))), 1)
	e.Run(0, "sync")
	e.Equal("Jobs", len(strings.Fields(namesOf(e, "jobs"))), 2)
}

func TestObjectThatHelmRefusesIsRefusedBeforeAnyWrite(t *testing.T) {
	e := clitest.New(t)
	e.Web("")
	for metadata, says := range map[string]string{
		"name: a, labels: {build: 42}":       "metadata.labels.build",
		"name: a, labels: [build]":           "metadata.labels",
		"name: a, finalizers: example.test/": "metadata.finalizers",
		"generateName: note-":                "generateName",
	} {
		e.Chart(clitest.ConfigMap, configMap(metadata, ""))
		e.RunWithoutWrites(1, "sync").Says(says, "templates/1.yaml")
	}
}

func TestExportedManifestIsInstalledAndUpgraded(t *testing.T) {
	e := clitest.New(t)
	e.Chart(configMap(`name: web, resourceVersion: "1", uid: 0b0e8c3e-7c1f-4f55-9d57-6f0d1c1f0a11, creationTimestamp: "2020-01-01T00:00:00Z"`,
		"greeting: {{ .Values.greeting }}"))
	for _, greeting := range []string{"one", "two"} {
		e.Web("values: [{greeting: " + greeting + "}]")
		e.Run(0, "apply")
		e.Equal("greeting", e.Greeting("web"), greeting)
	}
}

func TestLaterCopyOfAnObjectWins(t *testing.T) {
	e := clitest.New(t)
	e.Chart(configMap("name: web", "greeting: first"), configMap("name: web", "greeting: second"))
	e.Web("")
	for range 3 {
		e.Run(0, "sync")
		e.Equal("greeting", e.Greeting("web"), "second")
	}
	e.RunWithoutWrites(0, "apply", "--detailed-exitcode")
	e.Chart(configMap("name: web", "greeting: first"), configMap("name: web", "greeting: third"))
	e.Run(0, "apply")
	e.Equal("greeting", e.Greeting("web"), "third")
}

func TestChartsOwnCRDWinsOverItsSubcharts(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	e.NamedChart("app/charts/inner")
	e.Write("app/charts/inner/Chart.yaml", "{apiVersion: v2, name: inner, version: 1.0.0}")
	for folder, shortName := range map[string]string{"app": "parent", "app/charts/inner": "child"} {
		e.Write(folder+"/crds/widget.yaml", strings.Replace(clitest.WidgetCRD, "kind: Widget", "kind: Widget, shortNames: ["+shortName+"]", 1))
	}
	e.Web("")
	e.Run(0, "apply")
	e.Equal("short names", e.Field("customresourcedefinitions", widgetCRDName(e), "spec.names.shortNames"), `["parent"]`)
}

func widgetCRDName(e *clitest.Env) string { return "widgets." + e.Namespace + ".example.test" }

func TestAnyResourcePolicyOutlivesAnUninstall(t *testing.T) {
	c := clitest.New(t).CompareWith(clitest.Helm3)
	c.Both(func(e *clitest.Env) {
		e.Chart(clitest.ConfigMap, configMap("name: retained, annotations: {helm.sh/resource-policy: retain}", ""),
			"{apiVersion: v1, kind: List, metadata: {annotations: {helm.sh/resource-policy: keep}}, items: "+
				"[{apiVersion: v1, kind: ConfigMap, metadata: {name: item}}]}")
	})
	c.Upgrade(clitest.Upgrade{})
	c.Uninstall()
	c.Ours.Equal("what is left", namesOf(c.Ours, "configmaps"), "item retained")
}

func TestNullTakesALabelOffTheRecord(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	for _, labels := range []string{"team=blue,tier=front", "team=null"} {
		e.Write("helmfile.yaml", "helmDefaults: {syncArgs: ['--labels="+labels+"']}\nreleases:\n"+clitest.Release("web", ""))
		e.Run(0, "sync")
	}
	labels := e.Get("secrets", clitest.RecordName(2)).GetLabels()
	e.Equal("team and tier", []string{labels["team"], labels["tier"]}, []string{"", "front"})
}

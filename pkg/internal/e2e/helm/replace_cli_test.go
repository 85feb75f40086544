package helm_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
)

const (
	replaces   = "updateStrategy: replaceIfForbidden, "
	reinstalls = "updateStrategy: reinstallIfForbidden, "

	frontService = "apiVersion: v1\nkind: Service\nmetadata: {name: front}\nspec: {{ toJson .Values.service }}\n"
	plainWidget  = "apiVersion: NS.example.test/v1\nkind: Widget\nmetadata: {name: web}\nspec: {{ .Values.widget }}\n"
)

func uidOf(e *clitest.Env, resource, name string) string {
	return e.Field(resource, name, "metadata.uid")
}

func TestServiceIsReplacedOnlyIfItsAddressesAreFree(t *testing.T) {
	underBothHelms(t, func(e *clitest.Env) {
		e.Chart(frontService)
		e.Web("values: [{service: {type: NodePort, ports: [{port: 80}]}}]")
		e.Run(0, "apply")
		e.Create("services", "{apiVersion: v1, kind: Service, metadata: {name: other}, spec: {type: NodePort, ports: [{port: 80}]}}")
		before := uidOf(e, "services", "front")
		for _, service := range []string{
			"{type: NodePort, ports: " + e.Field("services", "other", "spec.ports") + "}",
			"{ports: [{port: 80}], clusterIP: " + e.Field("services", "other", "spec.clusterIP") + "}",
		} {
			e.Web(replaces + "values: [{service: " + service + "}]")
			e.Run(1, "apply").NeverSays("replaces", "replacing")
			e.Equal("the Service", uidOf(e, "services", "front"), before)
		}
		e.Web(replaces + "values: [{service: {ports: [{port: 80}], clusterIP: None}}]")
		e.Run(0, "apply").Says("replaces Service front")
	})
}

func TestNothingGoesThatAFullQuotaWouldRefuse(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap, clitest.Deployment)
	e.Web("")
	e.Run(0, "apply")
	before := uidOf(e, "configmaps", "web") + uidOf(e, "deployments", "web")
	fill := func(resource string) {
		name := strings.Split(resource, ".")[0]
		e.Create("resourcequotas", fmt.Sprintf(
			"{apiVersion: v1, kind: ResourceQuota, metadata: {name: %s}, spec: {hard: {count/%s: 0}}}", name, resource))
		e.Patch("resourcequotas", name, fmt.Sprintf("status: {hard: {count/%s: 0}, used: {count/%[1]s: 1}}", resource), "status")
	}
	fill("configmaps")
	e.Web(reinstalls + "values: [{app: b}]")
	e.Run(1, "apply").Says("not reinstalled", "exceeded quota")
	fill("deployments.apps")
	e.Web(replaces + "values: [{app: b}]")
	e.Run(0, "diff").Says("a new object would be refused too")
	e.Run(1, "apply").Says("exceeded quota")
	e.Equal("history", e.History("web"), "deployed failed")
	e.Equal("the objects", uidOf(e, "configmaps", "web")+uidOf(e, "deployments", "web"), before)
}

func TestCustomResourceIsReplacedOnlyAsTheDiffShows(t *testing.T) {
	e := clitest.New(t)
	e.Chart(plainWidget)
	e.Write("app/crds/widget.yaml", strings.Replace(clitest.WidgetCRD, "x-kubernetes-preserve-unknown-fields: true",
		"properties: {spec: {type: object, properties: {parts: {type: array, items: {type: string}}, "+
			"size: {type: integer, x-kubernetes-validations: [{rule: self >= oldSelf}]}}}}", 1))
	want := func(keys, widget string) {
		e.Web(keys + "serverSide: true, forceConflicts: true, values: [{widget: '" + widget + "'}]")
	}
	want("", "{size: 5, parts: [a]}")
	e.Run(0, "apply")
	before := uidOf(e, "widgets", "web")

	want(replaces, "{size: 7, parts: null}")
	e.Run(1, "diff", "--preflight").NeverSays("replaces", "replaceIfForbidden")
	// Without driftIgnore, the edit below would fail the plan before the server is asked.
	want(replaces+"driftIgnore: [{path: spec.size}], ", "{size: 8}")
	e.Run(0, "diff", "--out", e.Dir+"/plan").NeverSays("replaces")
	e.Patch("widgets", "web", "spec: {size: 9}")
	e.Run(1, "apply", "--plan", e.Dir+"/plan").Says("the diff did not show")
	want(reinstalls, "{size: 8}")
	e.Run(1, "apply").NeverSays("reinstalling")
	e.Equal("the Widget", uidOf(e, "widgets", "web"), before)

	want(replaces, "{size: 5, parts: [a]}")
	e.Run(0, "diff").Says("replaces Widget web", "spec.size")
	e.Run(0, "apply")
	e.Equal("size", e.Field("widgets", "web", "spec.size"), "5")
}

func TestReplacementIsTakenBackAfterAFailure(t *testing.T) {
	t.Parallel()
	for _, strategy := range []string{replaces, reinstalls} {
		t.Run(strategy, func(t *testing.T) {
			e := clitest.New(t)
			e.Chart(clitest.Deployment, failingHook)
			e.Web("")
			e.Run(0, "apply")
			e.Jobs.Set(testcluster.Fail)
			e.Web(replaces + "values: [{app: b, failAt: post-upgrade}]")
			e.Run(1, "apply")
			e.Web(strategy)
			e.Run(0, "diff").Says("replaces Deployment web")
			e.Run(0, "apply")
			e.Equal("selector", e.Field("deployments", "web", "spec.selector.matchLabels.app"), `"a"`)
		})
	}
}

func TestReplacedStatefulSetGetsItsPods(t *testing.T) {
	e := clitest.NewLive(t)
	e.Chart(`apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  selector: {matchLabels: {app: {{ .Values.app }}}}
  template:
    metadata: {labels: {app: {{ .Values.app }}}}
    spec: {containers: [{name: main, image: example.test/ready}]}
  volumeClaimTemplates:
  {{- range .Values.claims }}
    - {metadata: {name: {{ . }}}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
  {{- end }}
`)
	want := func(values string) { e.Web(replaces + "wait: true, timeout: 60, values: [{" + values + "}]") }
	want("app: a, claims: [data]")
	e.Run(0, "apply")
	claim := uidOf(e, "persistentvolumeclaims", "data-db-0")
	refusing := func(refuses func(*http.Request) bool) *clitest.Env {
		return e.Through(e.Cluster.Proxy(t, func(response http.ResponseWriter, r *http.Request, next http.Handler) {
			if r.Method == http.MethodDelete && strings.Contains(r.URL.Path, "/pods/") && refuses(r) {
				clitest.Refuse(response, http.StatusForbidden)
				return
			}
			next.ServeHTTP(response, r)
		}))
	}

	want("app: b, claims: [data]")
	set := uidOf(e, "statefulsets", "db")
	refusing(func(*http.Request) bool { return true }).Run(1, "apply").Says("nothing was replaced")
	e.Equal("the StatefulSet", uidOf(e, "statefulsets", "db"), set)
	refusing(func(*http.Request) bool { return uidOf(e, "statefulsets", "db") != set }).Run(1, "apply").Says("cannot take over its pod")
	e.Run(0, "apply").Says("deleted Pod NS/db-0")

	want("app: b, claims: [data, logs]")
	e.Run(0, "apply").Says("deleted Pod NS/db-0")
	e.Equal("the claim", uidOf(e, "persistentvolumeclaims", "data-db-0"), claim)
}

func TestDeletionFailsOnlyIfItCannotBeJudged(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap, clitest.Deployment)
	e.Web("")
	e.Run(0, "apply")
	ownedClaim := func(name, owner string) {
		e.Create("persistentvolumeclaims", "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: "+name+", ownerReferences: ["+
			owner+"]}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}")
	}
	ownedClaim("theirs", "{apiVersion: apps/v1, kind: StatefulSet, name: theirs, uid: theirs}")
	e.Create("pods", "{apiVersion: v1, kind: Pod, spec: {containers: [{name: main, image: app}]}, metadata: {name: web-1, ownerReferences: "+
		"[{apiVersion: apps/v1, kind: Deployment, name: web, uid: "+uidOf(e, "deployments", "web")+"}]}}")
	ownedClaim("web-1-scratch", "{apiVersion: v1, kind: Pod, name: web-1, controller: true, uid: "+uidOf(e, "pods", "web-1")+"}")
	failing := func(method, suffix string, code int) *clitest.Env {
		return e.Through(e.Cluster.Proxy(t, func(response http.ResponseWriter, r *http.Request, next http.Handler) {
			if r.Method == method && strings.HasSuffix(r.URL.Path, suffix) {
				clitest.Refuse(response, code)
				return
			}
			next.ServeHTTP(response, r)
		}))
	}
	failing(http.MethodGet, "/persistentvolumeclaims", http.StatusBadRequest).Run(1, "destroy").Says("find the PersistentVolumeClaims")
	e.Equal("history", e.History("web"), "failed")
	failing(http.MethodDelete, "/deployments/web", http.StatusConflict).Run(1, "destroy").Says("delete Deployment")
	failing(http.MethodGet, "/statefulsets/theirs", http.StatusBadRequest).Run(0, "destroy").NeverSays("destroys-data")
	e.Exists("deployments", "web", false)
}

package helm_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
)

const (
	loginSecret = `apiVersion: v1
kind: Secret
metadata: {name: login}
{{ with .Values.data }}data: {{ toJson . }}{{ end }}
stringData:
  {{ range $key, $value := .Values.stringData }}
  {{ $key }}: {{ $value }}
  {{ end }}
`
	workload = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {{ toJson .Values.pod }}
`
	// failingHook runs at the event that the value failAt names.
	failingHook = `{{ with .Values.failAt }}
apiVersion: batch/v1
kind: Job
metadata: {name: check, annotations: {helm.sh/hook: {{ . }}}}
spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: "check:1"}]}}}
{{ end }}`
)

func TestOnlyKeysThatLeaveASecretsDataOrNeverWereGoodAreRemoved(t *testing.T) {
	t.Parallel()
	for _, serverSide := range [][2]bool{{false, false}, {true, true}, {false, true}, {true, false}} {
		t.Run(fmt.Sprint(serverSide), func(t *testing.T) {
			e := clitest.New(t)
			e.Chart(loginSecret, failingHook)
			e.Jobs.Set(testcluster.Fail)
			e.Web(fmt.Sprintf("serverSide: %t, values: [{data: {old: eA==, last: eA==}, stringData: {user: a, once: x, unset: x}}]", serverSide[0]))
			e.Run(0, "apply")
			sync := func(code int, values, want string) {
				e.Helper()
				e.Web(fmt.Sprintf("serverSide: %t, values: [%s]", serverSide[1], values))
				e.Run(code, "sync")
				e.Equal("data after "+values, e.Field("secrets", "login", "data"), want)
			}
			const stay = `"once":"eA==","unset":"eA==","user":"Yg=="}`
			sync(0, `{data: {last: eA==}, stringData: {user: b, unset: ""}}`, `{"last":"eA==",`+stay)
			sync(0, "{stringData: {user: b}}", `{`+stay)
			sync(1, "{stringData: {user: b, bad: x}, failAt: post-upgrade}", `{"bad":"eA==",`+stay)
			sync(0, "{stringData: {user: b}}", `{`+stay)
			e.RunWithoutWrites(0, "diff", "--drift", "--detailed-exitcode")
		})
	}
}

func TestLabelWithoutAValueStaysEmpty(t *testing.T) {
	underBothHelms(t, func(e *clitest.Env) {
		e.Chart("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web, labels: {scraped: null}, annotations: {note: null}}\n")
		e.Web("")
		for range 2 {
			e.Run(0, "sync")
			e.Equal("values",
				e.Field("configmaps", "web", "metadata.labels.scraped")+e.Field("configmaps", "web", "metadata.annotations.note"), `""""`)
		}
	})
}

func TestListsThatRepeatAKeyFollowTheChartAndKeepOthersItems(t *testing.T) {
	e := clitest.New(t)
	e.Chart(workload)
	const (
		tcp, udp    = `{"containerPort":53,"protocol":"TCP"}`, `{"containerPort":53,"protocol":"UDP"}`
		theirs      = `{"containerPort":9153,"protocol":"TCP"}`
		info, debug = `{"name":"LEVEL","value":"info"}`, `{"name":"LEVEL","value":"debug"}`
	)
	for i, step := range [][2]string{{tcp, info}, {tcp + "," + udp, info + "," + debug}, {udp + "," + tcp, debug + "," + info}, {udp, info}} {
		e.Web(fmt.Sprintf("values: [{pod: {containers: [{name: main, image: a, ports: [%s], env: [%s]}]}}]", step[0], step[1]))
		e.Run(0, "apply")
		if i == 0 {
			editAs(e, "other", "deployments", "web", "spec: {template: {spec: {containers: [{name: main, ports: ["+theirs+"]}]}}}")
		}
		got := e.Field("deployments", "web", "spec.template.spec.containers")
		ours := strings.NewReplacer(theirs+",", "", ","+theirs, "").Replace(got)
		if ours == got || !strings.Contains(ours, `"ports":[`+step[0]+"]") || !strings.Contains(ours, `"env":[`+step[1]+"]") {
			t.Fatalf("the chart has %s, and the containers are %s", step, got)
		}
	}
}

// draw makes a chart's values, from so few names that revisions overlap.
type draw struct{ *rand.Rand }

func (d draw) one(choices ...string) string { return choices[d.IntN(len(choices))] }

// some gives the field with some of the items, or nothing. brackets is "[]" or "{}".
func (d draw) some(field, brackets string, items ...string) string {
	items = slices.DeleteFunc(items, func(string) bool { return d.IntN(2) == 0 })
	if len(items) == 0 {
		return ""
	}
	return field + ": " + brackets[:1] + strings.Join(items, ", ") + brackets[1:] + ", "
}

func (d draw) container(name string, port int) string {
	variable := func(name string) string {
		return "{name: " + name + ", " + d.one(`value: "1"`, `value: "2"`, "valueFrom: {fieldRef: {fieldPath: metadata.name}}") + "}"
	}
	return fmt.Sprintf(`{name: %s, image: "app:%s", `, name, d.one("1", "2")) +
		d.some("env", "[]", variable("A"), variable("B"), variable("C")) + d.some("args", "[]", "a", "b") +
		d.some("ports", "[]", fmt.Sprintf("{containerPort: %d}", port), fmt.Sprintf("{containerPort: %d, protocol: UDP}", port)) +
		d.one("", "livenessProbe: {httpGet: {port: 80}}, ", "livenessProbe: {tcpSocket: {port: 80}}, ") +
		d.one("", "resources: {limits: {cpu: 0.5}}", "resources: {requests: {memory: 1024Mi}}") + "}"
}

func (d draw) values() string {
	volume := func(name string) string {
		return "{name: " + name + ", " + d.one("emptyDir: {}", "configMap: {name: c}") + "}"
	}
	containers := d.one("", d.container("proxy", 81)+", ") + d.container("main", 80) + d.one("", ", "+d.container("logs", 82))
	return "pod: {containers: [" + containers + "], " + d.some("volumes", "[]", volume("cache"), volume("conf")) + "}, " +
		"widget: {size: " + d.one("1", "2") + ", " + d.some("parts", "[]", "a", "b") +
		d.some("limits", "{}", "cpu: "+d.one("1", "2"), "disk: 1") + "}"
}

// fail leaves a revision that stopped before its first object, at the second, or after the last, and that may have been killed there.
func (d draw) fail(e *clitest.Env, values string) {
	e.Helper()
	e.Web("historyMax: 0, values: [{" + values + ", " + d.one("failAt: pre-upgrade", "failAt: post-upgrade", "refused: true") + "}]")
	e.Run(1, "sync")
	if history := strings.Fields(e.History("web")); history[len(history)-1] == "failed" && d.IntN(3) == 0 {
		e.Rewrite(len(history), "pending-upgrade", time.Hour)
	}
}

// expectClean compares the objects with what the server makes of the values alone, and of what others have added.
func expectClean(e *clitest.Env, values string) {
	e.Helper()
	var wanted struct{ Pod, Widget map[string]any }
	e.Must(yaml.Unmarshal([]byte("{"+values+"}"), &wanted))
	clean := e.Get("deployments", "web")
	clean.Object["metadata"] = map[string]any{"name": "clean"}
	e.Must(unstructured.SetNestedField(clean.Object, wanted.Pod, "spec", "template", "spec"))
	clean, err := e.API("deployments").Create(e.Context(), clean, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
	e.Must(err)
	want, _, _ := unstructured.NestedMap(clean.Object, "spec", "template", "spec")
	got, _, _ := unstructured.NestedMap(e.Get("deployments", "web").Object, "spec", "template", "spec")
	containers := got["containers"].([]any)
	got["containers"] = slices.DeleteFunc(slices.Clone(containers), func(c any) bool { return c.(map[string]any)["name"] == "injected" })
	e.Equal("others' containers", len(containers)-len(got["containers"].([]any)), 1)
	e.Equal("the pod", got, want)
	wanted.Widget["theirs"] = true
	widget, err := json.Marshal(wanted.Widget)
	e.Must(err)
	e.Equal("the custom resource", e.Field("widgets", "web", "spec"), string(widget))
}

func TestRecoveryFromAnyHistoryEqualsACleanUpgrade(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			underBothHelms(t, func(e *clitest.Env) {
				d := draw{rand.New(rand.NewPCG(seed, 5))}
				// The server refuses the name of that label, so the Deployment is written and the custom resource is not.
				e.Chart(workload, failingHook, clitest.WidgetCRD, "apiVersion: NS.example.test/v1\nkind: Widget\n"+
					"metadata: {name: web{{ if .Values.refused }}, labels: {a b: c}{{ end }}}\nspec: {{ toJson .Values.widget }}\n")
				e.Jobs.Set(testcluster.Fail)
				good := d.values()
				e.Web("values: [{" + good + "}]")
				e.Run(0, "sync")
				editAs(e, "injector", "deployments", "web", "spec: {template: {spec: {containers: [{name: injected, image: side}]}}}")
				e.Patch("widgets", "web", "spec: {theirs: true}")
				for range 4 {
					drawn := []string{good}
					for range d.IntN(4) {
						drawn = append(drawn, d.values())
						d.fail(e, drawn[len(drawn)-1])
					}
					good = d.one(d.values(), d.one(drawn...)) // something new, a revert or a retry
					e.Logf("good, and then failed:\n%s\nrecovering to %s", strings.Join(drawn, "\n"), good)
					e.Web("historyMax: 0, values: [{" + good + "}]")
					e.Run(0, "sync")
					e.IsDeployed("web")
					expectClean(e, good)
				}
			})
		})
	}
}

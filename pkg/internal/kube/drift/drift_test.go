package drift_test

import (
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/helmright/helmright/pkg/internal/kube/drift"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/internal/ui/diff"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A kind makes an object around some of its fields.
type kind string

const (
	container kind = "{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, %}]}}"
	pod       kind = "{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {%}}"
	service   kind = "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {%}}"
	workload  kind = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, %}"
	configMap kind = "{apiVersion: v1, kind: ConfigMap, metadata: {name: web}, %}"
	secret    kind = "{apiVersion: v1, kind: Secret, metadata: {name: web}, %}"
	role      kind = "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: web}, %}"
	custom    kind = "{apiVersion: a.test/v1, kind: Widget, metadata: {name: web}, spec: {%}}"
	metadata  kind = "{apiVersion: a.test/v1, kind: Widget, metadata: {%}}"
)

func (k kind) with(fields string) manifest.Object {
	return must(manifest.Parse(strings.Replace(string(k), "%", fields, 1)))[0]
}

// same stands for no drift.
const same = "same"

var comparisons = []struct {
	name               string
	kind               kind
	wanted, live, seen string
}{
	{"edited value", configMap, "data: {a: x, b: x}", "data: {a: z, b: x, c: x}", "data: {a: z, b: x}"},
	{"deleted key", configMap, "data: {a: x}", "", "data: {}"},
	{"deleted empty value", configMap, "data: {a: '', b: x}", "data: {b: x}", "data: {b: x}"},
	{"text like a quantity", configMap, "data: {a: 1000m}", "data: {a: '1'}", "data: {a: '1'}"},
	{"scaled up from zero", workload, "spec: {replicas: 0}", "spec: {replicas: 3}", "spec: {replicas: 3}"},
	{"zero that was edited", workload, "spec: {minReadySeconds: 0}", "spec: {minReadySeconds: 9}", "spec: {minReadySeconds: 9}"},
	{"status", workload, "status: {replicas: 1}", "status: {replicas: 2}", same},
	{"false that was edited", pod, "hostNetwork: false", "hostNetwork: true", "hostNetwork: true"},
	{"false that is stored", pod, "automountServiceAccountToken: false", "", ""},
	{"type of a volume", pod, "volumes: [{name: a, emptyDir: {}}]", "volumes: [{name: a, hostPath: {path: /}}]", "volumes: [{name: a}]"},
	{"sidecar", pod, "containers: [{name: a, image: a}]", "containers: [{name: s, image: s}, {name: a, image: a}]", same},
	{"image behind a sidecar", pod, "containers: [{name: a, image: a}]", "containers: [{name: s}, {name: a, image: b}]",
		"containers: [{name: a, image: b}]"},
	{"added toleration", pod, "tolerations: [{key: a}]", "tolerations: [{key: b}, {key: a}]", same},
	{"edited toleration", pod, "tolerations: [{key: a}, {key: b}]", "tolerations: [{key: c}, {key: b}]", "tolerations: [{key: c}, {key: b}]"},
	{"removed variable", container, "env: [{name: A}, {name: B}]", "env: [{name: B}]", "env: [{name: B}]"},
	{"filled variable", container, "env: [{name: A, value: ''}]", "env: [{name: A, value: x}]", "env: [{name: A, value: x}]"},
	{"added argument", container, "args: [a]", "args: [a, b]", "args: [a, b]"},
	{"reordered arguments", container, "args: [a, b]", "args: [b, a]", "args: [b, a]"},
	{"equal quantity", container, "resources: {limits: {memory: 1Gi}}", "resources: {limits: {memory: '1073741824'}}", same},
	{"other quantity", container, "resources: {limits: {memory: 1Gi}}", "resources: {limits: {memory: 1G}}",
		"resources: {limits: {memory: 1G}}"},
	{"edited port", service, "ports: [{port: 80}]", "ports: [{port: 81, protocol: TCP}]", "ports: [{port: 81}]"},
	{"port used twice", service, "ports: [{port: 53, protocol: TCP}, {port: 53, protocol: UDP}]",
		"ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]", same},
	{"edited stringData", secret, "stringData: {a: x, b: x}", "data: {a: eg==, b: eA==}", "stringData: {a: z, b: x}"},
	{"deleted stringData", secret, "stringData: {a: x}", "", "stringData: {}"},
	{"aggregated rules", role, "aggregationRule: {}, rules: [{verbs: [get]}]", "rules: [{verbs: [list]}]", same},
	{"injected bundle", custom, "caBundle: Cg==", "caBundle: YQ==", same},
	{"custom value", custom, "size: 1, on: false", "size: 2, on: true, more: 1", "size: 2, on: true"},
	{"custom type", custom, "size: {a: 1}, b: 1", "size: [1], b: {a: 1}", "size: [1], b: {a: 1}"},
	{"custom version", custom, "version: '1.10'", "version: '1.1'", "version: '1.1'"},
	{"rewritten by an operator", custom, "a: '', b: [], c: {d: 0}, every: 1h, size: 1024Mi, limits: {cpu: 1}",
		"every: 1h0m0s, size: 1Gi, limits: {cpu: '1'}", same},
	{"custom list", custom, "users: [{name: a, role: x}]", "users: [{name: b}, {name: a, role: z}]", "users: [{name: a, role: z}]"},
	{"label", metadata, "labels: {a: x}", "labels: {a: z, b: x}", "labels: {a: z}"},
	{"Helm's label", metadata, "labels: {app.kubernetes.io/managed-by: me}", "labels: {app.kubernetes.io/managed-by: Helm}", same},
	{"added finalizer", metadata, "finalizers: [a]", "finalizers: [b, a]", same},
}

func TestCompare(t *testing.T) {
	for _, c := range comparisons {
		wanted := c.kind.with(c.wanted)
		seen, drifted := drift.Compare(wanted, c.kind.with(c.live).Body, nil)
		want := wanted
		if c.seen != same {
			want = c.kind.with(c.seen)
		}
		if d := cmp.Diff(want.Body, seen.Body); d != "" || drifted != (c.seen != same) {
			t.Errorf("%s: drifted is %v\n%s", c.name, drifted, d)
		}
		if !reflect.DeepEqual(wanted, c.kind.with(c.wanted)) {
			t.Errorf("%s: the wanted object was changed", c.name)
		}
	}
}

func TestThePathsOfADriftIgnoreIt(t *testing.T) {
	for _, c := range comparisons {
		wanted := c.kind.with(c.wanted)
		live := c.kind.with(c.live).Body
		seen, _ := drift.Compare(wanted, live, nil)
		var rules []spec.DriftRule
		for _, path := range diff.Paths(wanted, seen) {
			rules = append(rules, spec.DriftRule{Path: path})
		}
		if _, drifted := drift.Compare(wanted, live, rules); drifted {
			t.Errorf("%s: drifted despite %v", c.name, rules)
		}
		if _, drifted := drift.Compare(drift.KeepIgnored(wanted, live, rules), live, nil); drifted {
			t.Errorf("%s: a repair would change %v", c.name, rules)
		}
	}
}

func TestARepairKeepsWhatRulesIgnore(t *testing.T) {
	const (
		two      = "containers: [{name: a, image: a}, {name: b, image: b}]"
		reversed = "containers: [{name: b, image: B}, {name: a, image: A}]"
	)
	for _, c := range []struct {
		rule                 spec.DriftRule
		kind                 kind
		wanted, live, repair string
	}{
		{spec.DriftRule{Kind: "deploy*", Name: "w?b", Path: "spec.replicas"}, workload, "spec: {replicas: 1, paused: true}",
			"spec: {replicas: 5}", "spec: {replicas: 5, paused: true}"},
		{spec.DriftRule{Name: "api", Path: "spec.replicas"}, workload, "spec: {replicas: 1}", "spec: {replicas: 5}", "spec: {replicas: 1}"},
		{spec.DriftRule{Kind: "ConfigMap"}, configMap, "data: {a: x}", "data: {a: z}", "data: {a: z}"},
		{spec.DriftRule{Path: "data.app.conf"}, configMap, "data: {app.conf: x, app: x}", "data: {app.conf: z, app: z}",
			"data: {app.conf: z, app: x}"},
		{spec.DriftRule{Path: `data.app\.conf`}, configMap, "data: {app.conf: x, b: x}", "data: {b: z}", "data: {b: x}"},
		{spec.DriftRule{Path: "data.*"}, configMap, "data: {a: x}", "data: {a: z, b: z}", "data: {a: z}"},
		{spec.DriftRule{Path: "data.a"}, secret, "stringData: {a: x, b: x}", "data: {a: eg==, b: eg==}", "stringData: {a: z, b: x}"},
		{spec.DriftRule{Path: "stringData.a"}, secret, "stringData: {a: x}", "data: {a: /w==}", "stringData: {}, data: {a: /w==}"},
		{spec.DriftRule{Path: "spec.containers[*].image"}, pod, two, reversed, "containers: [{name: a, image: A}, {name: b, image: B}]"},
		{spec.DriftRule{Path: "spec.containers[name=b].image"}, pod, two, reversed, "containers: [{name: a, image: a}, {name: b, image: B}]"},
		{spec.DriftRule{Path: "spec.containers.0.image"}, pod, two, reversed, "containers: [{name: a, image: A}, {name: b, image: b}]"},
		{spec.DriftRule{Path: "spec.containers[*].image"}, pod, two, "containers: [{name: a, image: a}]", two},
	} {
		got := drift.KeepIgnored(c.kind.with(c.wanted), c.kind.with(c.live).Body, []spec.DriftRule{c.rule})
		if d := cmp.Diff(c.kind.with(c.repair).Body, got.Body); d != "" || drift.CheckRule(c.rule) != nil {
			t.Errorf("%+v: %v\n%s", c.rule, drift.CheckRule(c.rule), d)
		}
	}
}

func TestMalformedRulesAreRefused(t *testing.T) {
	for _, rule := range []spec.DriftRule{
		{}, {Kind: "["}, {Name: "a["}, {Path: "/spec/replicas"}, {Path: "$.spec"}, {Path: "spec..replicas"},
		{Path: "spec."}, {Path: "."}, {Path: "spec[a"}, {Path: "spec.rep*"}, {Path: "spec replicas"},
	} {
		if drift.CheckRule(rule) == nil {
			t.Errorf("%+v is accepted", rule)
		}
	}
}

// eachEdit changes one string or number after the other, and calls check while it is changed.
func eachEdit(tree any, check func()) {
	edit := func(value any, set func(any)) {
		switch leaf := value.(type) {
		case string:
			if leaf != "" {
				set(leaf + "x")
				check()
			}
		case int64:
			if leaf != 0 {
				set(leaf + 1)
				check()
			}
		default:
			eachEdit(value, check)
		}
		set(value)
	}
	switch node := tree.(type) {
	case map[string]any:
		for key, value := range node {
			edit(value, func(edited any) { node[key] = edited })
		}
	case []any:
		for i, value := range node {
			edit(value, func(edited any) { node[i] = edited })
		}
	}
}

func TestEveryEditOfASpecIsDrift(t *testing.T) {
	text := string(must(os.ReadFile("testdata/kinds.yaml")))
	live := must(manifest.Parse(text))
	for i, wanted := range must(manifest.Parse(text)) {
		if wanted.Name == "headless" {
			continue // It has settings that the server drops.
		}
		eachEdit(live[i].Body["spec"], func() {
			if _, drifted := drift.Compare(wanted, live[i].Body, nil); !drifted {
				t.Errorf("%s: an edit of %v is missed", wanted.Key(), diff.Paths(wanted, live[i]))
			}
		})
	}
}

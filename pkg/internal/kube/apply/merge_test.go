package apply

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"sigs.k8s.io/yaml"
)

// some picks each of the choices, or not.
func some(random *rand.Rand, choices ...any) []any {
	return slices.DeleteFunc(choices, func(any) bool { return random.IntN(2) == 0 })
}

func filled(fields map[string]any) map[string]any {
	for name, value := range fields {
		if items, isList := value.([]any); isList && len(items) == 0 {
			delete(fields, name)
		}
	}
	return fields
}

// randomPod draws from so few names that revisions overlap. Its lists may repeat a key.
func randomPod(random *rand.Rand) map[string]any {
	variable := func(name string) any {
		if random.IntN(3) == 0 {
			return map[string]any{"name": name, "valueFrom": map[string]any{"fieldRef": map[string]any{"fieldPath": "metadata.name"}}}
		}
		return map[string]any{"name": name, "value": fmt.Sprint(random.IntN(2))}
	}
	port := func(number float64, protocol string) any {
		return map[string]any{"containerPort": number, "protocol": protocol}
	}
	container := func(name string) any {
		return filled(map[string]any{
			"name": name, "args": some(random, "-a", "-b"),
			"env":   some(random, variable("A"), variable("B"), variable("A")),
			"ports": some(random, port(53, "TCP"), port(53, "UDP"), port(80, "TCP")),
		})
	}
	volume := func(name string) any {
		return map[string]any{"name": name, []string{"emptyDir", "downwardAPI"}[random.IntN(2)]: map[string]any{}}
	}
	labels := map[string]any{"always": "1"}
	for _, name := range some(random, "a", "b", "c") {
		labels[name.(string)] = fmt.Sprint(random.IntN(3))
	}
	return map[string]any{
		"apiVersion": "v1", "kind": "Pod", "metadata": map[string]any{"name": "p", "labels": labels},
		"spec": filled(map[string]any{
			"containers": append(some(random, container("proxy"), container("logs")), container("main")),
			"volumes":    some(random, volume("cache"), volume("conf")),
		}),
	}
}

// patched is the live object after the server has taken the merge's patch.
func patched(t *testing.T, m Merge) (result map[string]any) {
	t.Helper()
	kind, patch, err := m.patch()
	if err != nil {
		t.Fatal(err)
	}
	document, _ := json.Marshal(m.Live)
	if kind == types.MergePatchType {
		document, err = jsonpatch.MergePatch(document, patch)
	} else {
		document, err = strategicpatch.StrategicMergePatch(document, patch, corev1.Pod{})
	}
	if err != nil || json.Unmarshal(document, &result) != nil {
		t.Fatalf("patch %s: %v", patch, err)
	}
	return result
}

// However many revisions have failed, before or after reaching the object, the next one leaves
// exactly its own fields and those that others have added.
func TestMergeConverges(t *testing.T) {
	rank := map[any]int{"injected": 1}
	for seed := range uint64(400) {
		random := rand.New(rand.NewPCG(seed, 0))
		m := Merge{Good: randomPod(random)}
		if seed%4 != 0 {
			m.goType = reflect.TypeFor[corev1.Pod]()
		}
		withTheirs := func(pod map[string]any) map[string]any {
			pod = runtime.DeepCopyJSON(pod)
			asMap(asMap(pod["metadata"])["labels"])["theirs"] = "1"
			if spec := asMap(pod["spec"]); m.goType != nil {
				spec["containers"] = append(spec["containers"].([]any), map[string]any{"name": "injected"})
			}
			return pod
		}
		m.Live = withTheirs(m.Good)
		for range random.IntN(4) {
			m.Wanted = randomPod(random)
			if random.IntN(2) == 0 {
				m.Live = patched(t, m)
			}
			m.Tried = append(m.Tried, m.Wanted)
		}
		m.Wanted = randomPod(random)
		got := patched(t, m)
		// A strategic patch keeps the order of our items, and may move theirs.
		slices.SortStableFunc(asMap(got["spec"])["containers"].([]any), func(a, b any) int {
			return rank[asMap(a)["name"]] - rank[asMap(b)["name"]]
		})
		if difference := cmp.Diff(withTheirs(m.Wanted), got); difference != "" {
			t.Fatalf("seed %d (-want +got):\n%s", seed, difference)
		}
	}
}

func TestRecoveryTakesDefaultsAlongAndLeavesWhatOthersAdded(t *testing.T) {
	parse := func(text string) (body map[string]any) {
		if err := yaml.Unmarshal([]byte(text), &body); err != nil {
			t.Fatal(err)
		}
		return body
	}
	const managers = `managedFields: [{manager: other, operation: Update, fieldsV1: {"f:metadata": {"f:annotations": {"f:theirs": {}}},
  "f:spec": {"f:containers": {'k:{"name":"main"}': {"f:env": {'k:{"name":"THEIRS"}': {".": {}}, 'k:{"name":"BOTH"}': {".": {}}}}}}}}]`
	good := parse(`{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: main}]}}`)
	m := Merge{
		goType: reflect.TypeFor[corev1.Pod](), Good: good, Wanted: good,
		Tried: []map[string]any{
			parse(`{metadata: {annotations: {bad: x}},
  spec: {containers: [{name: main, env: [{name: BAD}], livenessProbe: {httpGet: {port: 80}}}]}}`),
			parse(`{spec: {schedulerName: refused, containers: [{name: main, env: [{name: BOTH, value: refused}]}]}}`),
		},
		Live: parse(`{apiVersion: v1, kind: Pod, metadata: {name: p, annotations: {bad: x, theirs: x}, ` + managers + `},
  spec: {schedulerName: default, containers: [{name: main, env: [{name: BAD}, {name: THEIRS}, {name: BOTH, value: x}],
    livenessProbe: {httpGet: {port: 80, scheme: HTTP}, periodSeconds: 10}}]}}`),
	}
	want := parse(`{apiVersion: v1, kind: Pod, metadata: {name: p, annotations: {theirs: x}, ` + managers + `}, spec: {schedulerName: default,
  containers: [{name: main, env: [{name: THEIRS}, {name: BOTH, value: x}]}]}}`)
	if difference := cmp.Diff(want, patched(t, m)); difference != "" {
		t.Errorf("(-want +got):\n%s", difference)
	}
}

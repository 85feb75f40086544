package apply

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
)

func randomPod(random *rand.Rand) map[string]any {
	labels, variables := map[string]any{"always": "1"}, []any{map[string]any{"name": "ALWAYS", "value": "1"}}
	for _, name := range []string{"a", "b", "c", "d"} {
		if random.IntN(2) == 0 {
			labels[name] = fmt.Sprint(random.IntN(3))
		}
		if random.IntN(2) == 0 {
			variables = append(variables, map[string]any{"name": name, "value": fmt.Sprint(random.IntN(3))})
		}
	}
	return map[string]any{
		"apiVersion": "v1", "kind": "Pod", "metadata": map[string]any{"name": "p", "labels": labels},
		"spec": map[string]any{"containers": []any{map[string]any{"name": "main", "env": variables}}},
	}
}

// patched is the live object after the server has taken the merge's patch.
func patched(t *testing.T, m Merge) (result map[string]any) {
	t.Helper()
	kind, patch, err := m.patch()
	if err != nil {
		t.Fatal(err)
	}
	if patch == nil {
		return m.Live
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
	withTheirs := func(pod map[string]any) map[string]any {
		return widen(pod, map[string]any{"metadata": map[string]any{"labels": map[string]any{"theirs": "1"}}}, nil)
	}
	for seed := range uint64(400) {
		random := rand.New(rand.NewPCG(seed, 0))
		m := Merge{kind: schema.GroupVersionKind{Version: "v1", Kind: "Pod"}, Good: randomPod(random)}
		if seed%2 == 0 {
			m.kind.Group = "custom.example.test"
		}
		m.Live = withTheirs(m.Good)
		for range random.IntN(4) {
			if m.Wanted = randomPod(random); random.IntN(2) == 0 {
				m.Live = patched(t, m)
			}
			m.Tried = append(m.Tried, m.Wanted)
		}
		m.Wanted = randomPod(random)
		if difference := cmp.Diff(withTheirs(m.Wanted), patched(t, m)); difference != "" {
			t.Fatalf("seed %d (-want +got):\n%s", seed, difference)
		}
	}
}

package manifest

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestIdentitiesAreThoseOfParse(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	oneOf := func(texts ...string) string { return texts[random.IntN(len(texts))] }
	for range 2000 {
		metadata := []string{
			oneOf("name: web", `name: "web"`, "name: 'a.b' # note", "name: 010", "name: >-\n     web", "name: system:web"),
			oneOf("namespace: shop", "namespace:", `namespace: ""`, "namespace: null", "# namespace: no", ""),
			oneOf("labels:\n     name: other\n     namespace: other", "ownerReferences:\n  - name: other\n    kind: Other", "labels: {name: x}"),
		}
		random.Shuffle(len(metadata), func(i, j int) { metadata[i], metadata[j] = metadata[j], metadata[i] })
		parts := []string{
			oneOf("apiVersion: v1", `apiVersion: "apps/v1"`), oneOf("kind: Secret", "kind:   Role  ", "kind: AllowList"),
			oneOf("metadata:\n  "+strings.Join(metadata, "\n  "), "metadata: {name: flow, namespace: shop}"),
			oneOf("data:\n  name: |\n    kind: Other", "subjects:\n- kind: Other\n  name: other", "# kind: Other",
				"items: [{apiVersion: v1, kind: Pod, metadata: {name: item}}]"),
		}
		random.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
		stream := strings.ReplaceAll("---\n# Source: a\n"+strings.Join(parts, "\n")+"\n---\n", "\n", oneOf("\n", "\r\n"))
		parsed, err := Parse(stream)
		if err != nil {
			continue
		}
		same := func(a, b Object) bool { return a.Key() == b.Key() && a.APIVersion == b.APIVersion }
		if got := (&Cache{}).Identities(stream); !slices.EqualFunc(got, parsed, same) {
			t.Fatalf("got %v for:\n%s", got, stream)
		}
	}
}

func TestSets(t *testing.T) {
	objects, err := Parse(`spec: {ports: [{}, {name: a}], "a.b": {c: false}, none: null, blank: {inner: ""}, sizes: 1}`)
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]bool{
		"spec.ports[0].name": true, "spec.a.b.c": true, "spec.ports": true,
		"spec.ports[0].port": false, "spec.ports.name": false, "spec.none": false, "spec.blank": false, "spec.size": false, "spec.sizes2": false,
	} {
		if got := objects[0].Sets(path); got != want {
			t.Errorf("%s is set: %t", path, got)
		}
	}
}

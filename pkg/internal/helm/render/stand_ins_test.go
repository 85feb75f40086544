package render

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func randomFiles(random *rand.Rand) map[string]string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	files := map[string]string{}
	for i := range 3 {
		var text strings.Builder
		text.WriteString(pick("", "\n", "---\n"))
		for n := range random.IntN(3) {
			if n > 0 {
				text.WriteString(pick("---\n", "--- \n\n", "---\r\n", "---", "--- # note\n", "---\n---\n", "---\n\n---\n", "---\n# only a note\n---\n",
					"---\n  \n  "))
			}
			text.WriteString(pick("", "# note\n", "apiVersion: v1\n") + "kind: " + pick("Service", "Secret", "Widget", `"Namespace"`, "Pod # a") +
				pick("\n", "\r\n"))
			text.WriteString(pick("metadata: {name: a}", "Kind: Job", `metadata: {annotations: {"helm.sh\x2fhook": test}}`,
				"metadata: {annotations: {a: [1]}}", "metadata: {annotations: {helm.sh/hook: test}}", "data:\n  text: |\n    kind: Job") +
				pick("\n", " \n\n", "\r\n"))
		}
		files[fmt.Sprintf("app/templates/%d.yaml", i)] = text.String()
	}
	return files
}

func TestStandInsSortAsTheirDocuments(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	valid := 0
	for round := range 4000 {
		helm := []library{helm3{}, helm4{}}[round%2]
		files := randomFiles(random)
		var stored sorted
		if round%4 < 2 {
			stored, _ = helm.sort(files) // none is stored if it fails
		}
		files["app/templates/2.yaml"] = randomFiles(random)["app/templates/0.yaml"]
		want, wantErr := helm.sort(files)
		got, err := sortKnowing(helm, files, stored.manifest)
		if difference := cmp.Diff(want, got, cmp.AllowUnexported(sorted{})); difference != "" || fmt.Sprint(err) != fmt.Sprint(wantErr) {
			t.Fatalf("round %d: %v, %v\n%s\n%q", round, wantErr, err, difference, files)
		}
		if err == nil {
			valid++
		}
		files["app/templates/2.yaml"] += "\n---\nkind: Service\n  broken: [\n"
		if _, err := sortKnowing(helm, files, stored.manifest); err == nil {
			t.Fatalf("round %d: a broken document passes", round)
		}
	}
	if valid < 500 {
		t.Errorf("only %d rounds had valid files", valid)
	}
}

func TestWithoutSchemasKeepsAllElse(t *testing.T) {
	const before, after = "versions:\n- name: v1\n  schema:\n    openAPIV3Schema:\n", "  served: true\n---\nkind: Other\n"
	if got := withoutSchemas(before + "      type: object\n\n# note\n      description: |\n        text\n" + after); got != before+after {
		t.Errorf("got\n%s", got)
	}
}

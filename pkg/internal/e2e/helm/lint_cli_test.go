package helm_test

import (
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
)

func TestLintNamesThePlaceOfEachUnusedValue(t *testing.T) {
	e := clitest.New(t)
	e.Chart(namedConfigMap("web", `{image: "{{ .Values.image.tag }}", labels: {{ toJson .Values.labels | quote }}}`))
	e.Write("app/values.yaml", "image: {tag: one}\n")
	used := "x-shared: &shared {team: web}\r\nlabels: *shared\r\nimage:\r\n  tag: two\r\n"
	e.Write("web.yaml", used+"  pullSecret: none\r\nlabel: {a: b}\r\n")
	e.Write("helmfile.yaml",
		"releases:\n  - name: web\n    chart: ./app\n    values:\n      - web.yaml\n      - inline: 1\n    set:\n"+
			"      - {name: image.old, value: x}\n")
	e.Run(0, "lint")
	e.Run(1, "lint", "--unused-values").Says(
		"web.yaml:5: the chart does not read the value image.pullSecret",
		"web.yaml:6: the chart does not read the value label; did you mean labels?",
		"helmfile.yaml:6: the chart does not read the value inline", "helmfile.yaml:8: the chart does not read the value image.old",
	).NeverSays("x-shared", "image.tag", "team")
	e.Write("web.yaml", used)
	e.Web("values: [web.yaml]")
	e.Run(0, "lint", "--unused-values")
}

func TestValuesOfKustomizationsAndPatchTemplatesAreUsed(t *testing.T) {
	e := clitest.New(t)
	e.Write("base/kustomization.yaml", "resources: [a.yaml]\n")
	e.Write("base/a.yaml", namedConfigMap("a", "{}"))
	e.Write("patch.yaml.gotmpl", "target: {kind: ConfigMap}\npatch: [{op: add, path: /data, value: {a: {{ .Values.patched }}}}]\n")
	e.Web("chart: ./base, jsonPatches: [patch.yaml.gotmpl], values: [{namePrefix: x-, patched: b, other: c}]")
	e.Run(1, "lint", "--unused-values").Says("the value other").NeverSays("namePrefix", "the value patched")
}

func TestNearMissIsAWarningOfDiffAndApply(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	e.Web("values: [{greting: hi, leftOver: 1}]")
	for _, command := range []string{"diff", "apply", "apply"} {
		e.Run(0, command).Says("the value greting; did you mean greeting?").NeverSays("leftOver")
	}
}

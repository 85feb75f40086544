package deploy_test

import (
	"strings"
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
)

// changedMiddle has one line that changes, with unchanged ones on both sides.
const changedMiddle = `apiVersion: v1
kind: ConfigMap
metadata: {name: web}
data: {a: far-above, b: just-above, c: {{ .Values.middle | default "before" }}, d: just-below}
`

func TestFlagsThatShapeTheDiff(t *testing.T) {
	e := clitest.New(t)
	installWeb(e, "", changedMiddle)
	e.Web("values: [{middle: after}]")
	e.Run(0, "diff").Says("far-above", "c: after").NeverSays("\x1b[")
	e.Run(0, "diff", "--context", "1").Says("just-above", "c: after", "just-below").NeverSays("far-above")
	e.Run(0, "diff", "--diff-args", "--context 0").Says("c: after").NeverSays("just-above")
	e.Run(0, "diff", "--color").Says("\x1b[")
	e.Run(0, "diff", "--color", "--no-color").NeverSays("\x1b[")
}

func TestFlagStripTrailingCR(t *testing.T) {
	e := clitest.New(t)
	installWeb(e, `values: [{greeting: "one\r\ntwo\r\n"}]`, clitest.ConfigMap)
	e.Web(`values: [{greeting: "one\ntwo\n"}]`)
	e.Run(2, "diff", "--detailed-exitcode").Says(`one\r`)
	e.Run(2, "diff", "--detailed-exitcode", "--strip-trailing-cr").NeverSays(`one\r`, "greeting")
}

func TestFlagSuppressSecrets(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap, "{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {door-code: open-sesame}}")
	e.Web("")
	e.Run(0, "diff").Says("door-code")
	e.Run(0, "diff", "--suppress-secrets").Says("login", "greeting: hello").NeverSays("door-code")
}

func TestFlagIncludeTests(t *testing.T) {
	e := clitest.New(t)
	installWeb(e, "", clitest.ConfigMap, clitest.HookJob("test"))
	e.Chart(clitest.ConfigMap, strings.Replace(clitest.HookJob("test"), "migrate:1", "migrate:2", 1))
	e.Run(0, "diff", "--detailed-exitcode").NeverSays("migrate:2")
	e.Run(2, "diff", "--detailed-exitcode", "--include-tests").Says("migrate:2")
}

func TestFlagHideNotes(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	e.Write("app/templates/NOTES.txt", "Thank you for installing")
	e.Web("")
	e.Run(0, "sync").Says("Thank you for installing")
	e.Run(0, "sync", "--hide-notes").NeverSays("Thank you for installing")
}

func TestFlagQuiet(t *testing.T) {
	e := clitest.New(t)
	installWeb(e, "", clitest.ConfigMap)
	if e.Run(0, "sync").Stderr.String() == "" {
		t.Error("a run without the flag prints no progress")
	}
	e.Equal("progress", e.Run(0, "sync", "--quiet").Says("succeeded").Stderr.String(), "")
}

func TestFlagValidate(t *testing.T) {
	e := clitest.New(t)
	e.CreateNamespace()
	e.Create("configmaps", "{apiVersion: v1, kind: ConfigMap, metadata: {name: need}, data: {greeting: from-the-cluster}}")
	e.Chart(`{apiVersion: v1, kind: ConfigMap, metadata: {name: web},
  data: {greeting: {{ dig "data" "greeting" "offline" (lookup "v1" "ConfigMap" .Release.Namespace "need") }} }}`)
	e.Web("")
	e.Run(0, "template").Says("greeting: offline")
	e.RunWithoutWrites(0, "template", "--validate").Says("greeting: from-the-cluster")
}

func TestFlagLLMModel(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	e.Web("")
	e.Run(0, "doctor", "--llm-api-key", "key")
	e.Run(1, "doctor", "--llm-api-key", "key", "--llm-model", "reviewer").Says("model")
}

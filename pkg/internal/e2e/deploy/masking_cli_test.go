package deploy_test

import (
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
)

func TestFormerSecretsStayMasked(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	const deployed = "values: [{greeting: 'ref+echo://first'}]"
	e.Web(deployed)
	e.Run(0, "apply", "--show-secrets").Says("secret-first")
	for _, keys := range []string{"values: [{greeting: 'ref+echo://rotated'}]", "values: [{greeting: plain}]", "installed: false"} {
		e.Web(keys)
		e.Run(0, "diff").Says("-   greeting:").NeverSays("secret-first", "secret-rotated")
	}

	// In a record of plain Helm's, the file has to say which values are secret.
	e.Rewrite(1, "deployed", 0, func(fields map[string]any) {
		note, _ := fields["helmright"].(map[string]any)
		e.Equal("the stored note", []any{note["version"], note["secretValues"]}, []any{1.0, []any{[]any{"greeting"}}})
		delete(fields, "helmright")
	})
	for _, keys := range []string{"values: [{greeting: 'ref+echo://rotated'}]", "installed: false, " + deployed} {
		e.Web(keys)
		e.Run(0, "diff").Says("greeting:").NeverSays("secret-first", "secret-rotated")
	}
}

func TestAFormerSecretInAPatchStaysMasked(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	patched := func(token string) string {
		e.Write("patch.yaml.gotmpl", "{apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {url: 'db://"+token+"@shop' }}")
		return "strategicMergePatches: [patch.yaml.gotmpl]"
	}
	e.Web(patched(`{{ fetchSecretValue "ref+echo://first" }}`))
	e.Run(0, "apply")
	// With the reference gone, only the record says what was secret.
	for _, keys := range []string{"", "installed: false"} {
		e.Web(keys)
		e.Run(0, "diff").Says("url: db://<secret 1>@shop").NeverSays("secret-first")
	}
	// Without the record's note, its place does.
	e.Rewrite(1, "deployed", 0, func(fields map[string]any) { delete(fields, "helmright") })
	e.Web(patched(`{{ fetchSecretValue "ref+echo://rotated" }}`))
	e.Run(0, "apply").Says("url: db://<secret 1>@shop").NeverSays("secret-first", "secret-rotated")

	e.Patch("configmaps", "web", `{"data": {"url": "db://secret-first@shop", "greeting": "edited"}}`)
	e.Run(0, "diff", "--drift").Says("edited", "data.greeting, data.url changed by").NeverSays("secret-first", "secret-rotated")
}

func TestAWordInASecretGarblesNoOtherRelease(t *testing.T) {
	e := clitest.New(t)
	e.NamedChart("db", clitest.ConfigMap, "{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {user: postgres}}")
	e.Chart(clitest.ConfigMap, `{{ if .Values.broken }}{{ fail "postgres is missing" }}{{ end }}`)
	db := clitest.Release("db", "chart: ./db, values: [{greeting: own-postgres}]")
	// The second time db is unchanged, and its live Secret is read.
	for _, greeting := range []string{"postgres-exporter:1", "postgres-exporter:2"} {
		e.Releases(db, clitest.Release("web", "values: [{greeting: '"+greeting+"'}]"))
		e.Run(0, "apply", "--drift").Says(greeting).NeverSays("own-postgres")
	}
	e.Releases(db, clitest.Release("web", "values: [{broken: true}]"))
	e.Run(1, "diff").Says("postgres is missing")
}

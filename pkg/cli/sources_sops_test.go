package cli_test

import (
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/testrepo"
)

func TestEveryFormOfSopsFile(t *testing.T) {
	m := newMachine(t)
	m.writeChart("app", testrepo.Chart("app", "1.0.0").With("templates/data.yaml", "# data {{ .Values.data }}\n"))
	for name, c := range map[string]struct{ content, want string }{
		"whole.yaml.enc":    {m.encrypt("a.enc", "greeting: hush-whole\n"), `"hush-whole"`},
		"whole.yaml.gotmpl": {m.encrypt("a.enc", "greeting: hush-template\n{{ if true }}\nother: 1\n{{ end }}\n"), `"hush-template"`},
		"json.yaml":         {m.encrypt("a.json", `{"greeting": "hush-json", "data": "beside"}`), `"hush-json"`},
		"yaml.json":         {m.encrypt("a.yaml", "greeting: hush-yaml\n"), `"hush-yaml"`},
		"data.enc":          {m.encrypt("a.yaml", "data: 'greeting: hush-inner'\n"), "data greeting: hush-inner"},
		"data.json":         {m.encrypt("a.json", `{"data": "hush-data"}`), "data hush-data"},
	} {
		m.write(testrepo.Files{name: c.content, "helmfile.yaml": "releases: [{name: web, chart: ./app, secrets: [" + name + "]}]"})
		wantText(t, m.run(0, "template").stdout, c.want)
		wantNoText(t, m.run(0, "build", "--embed-values").stdout, "hush-")
	}
	for content, want := range map[string]string{m.encrypt("a.env", "A=hush-hush\n"): "dotenv", m.encrypt("a.enc", "hush-hush"): "odd.enc"} {
		m.write(testrepo.Files{"odd.enc": content, "helmfile.yaml": "releases: [{name: web, chart: ./app, secrets: [odd.enc]}]"})
		failure := m.run(1, "template").stderr
		wantText(t, failure, want)
		wantNoText(t, failure, "hush-")
	}
}

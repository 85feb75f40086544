package cli_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/helmright/helmright/pkg/internal/dev/testrepo"
)

func publish(site *testrepo.Repository, name string, versions ...string) {
	for _, version := range versions {
		site.Publish(testrepo.Chart(name, version))
	}
}

// shopWith serves versions of the chart app, and returns the first line of a release file that declares it.
func shopWith(m *machine, versions ...string) (*testrepo.Repository, string) {
	site := testrepo.NewRepository(m.t, testrepo.Options{})
	publish(site, "app", versions...)
	return site, fmt.Sprintf("repositories: [{name: shop, url: %q}]\n", site.URL)
}

// wantListed compares a command's JSON list, each row as the values of some keys.
func (m *machine) wantListed(keys, args string, want ...string) {
	m.t.Helper()
	var rows []map[string]any
	check(m.t, json.Unmarshal([]byte(m.run(0, append(strings.Fields(args), "--output", "json")...).stdout), &rows))
	var got []string
	for _, row := range rows {
		var cells []string
		for key := range strings.FieldsSeq(keys) {
			cells = append(cells, fmt.Sprint(row[key]))
		}
		got = append(got, strings.Join(cells, " "))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		m.t.Errorf("%s (-want +got):\n%s", args, diff)
	}
}

func TestOutdatedListsNewerCharts(t *testing.T) {
	m := newMachine(t)
	site, shop := shopWith(m, "1.0.0", "1.0.3", "1.10.0", "1.9.0", "2.0.0", "3.0.0-rc.1", "3.0.0-rc.2")
	registry := testrepo.NewRegistry(t, testrepo.Options{}, testrepo.Chart("db", "5.0.0"), testrepo.Chart("db", "5.1.0+up2"))
	m.writeChart("local", testrepo.Chart("local", "0.1.0"))
	m.write(testrepo.Files{"helmfile.yaml": shop + strings.ReplaceAll(`releases:
  - {name: behind, chart: shop/app, version: 1.0.0, skipRefresh: true}
  - {name: daring, chart: shop/app, version: 3.0.0-rc.1}
  - {name: ranged, chart: shop/app, version: ~1.0}
  - {name: pulled, chart: "oci://HOST/charts/db", version: 5.0.0, plainHttp: true}
  - {name: tagged, chart: "oci://HOST/charts/db:5.0.0", plainHttp: true}
  - {name: fresh, chart: shop/app, version: 2.0.0}
  - {name: newest, chart: shop/app}
  - {name: gone, chart: shop/app, version: 1.0.0, installed: false}
  - {name: local, chart: ./local}
`, "HOST", registry.Host())})
	m.wantListed("name current latest line", "outdated",
		"behind 1.0.0 2.0.0 3", "daring 3.0.0-rc.1 3.0.0-rc.2 4", "pulled 5.0.0 5.1.0+up2 6", "ranged 1.0.3 2.0.0 5", "tagged 5.0.0 5.1.0+up2 7")
	if got := append(site.Requests(), registry.Requests()...); !cmp.Equal(got, []string{"/index.yaml", "/v2/charts/db/tags/list"}) {
		t.Errorf("asked for %v", got)
	}
	for flags, want := range map[string]string{"--level patch": "1.0.3", "--level minor": "1.10.0", "--devel": "3.0.0-rc.2"} {
		m.wantListed("latest", "outdated -l name=behind "+flags, want)
	}
	schema, err := jsonschema.NewCompiler().Compile("../../docs/outdated.schema.json")
	check(t, err)
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(m.run(2, "outdated", "--detailed-exitcode", "--output", "json").stdout))
	check(t, err)
	check(t, schema.Validate(document))
	wantText(t, m.run(0, "outdated").stdout, "CHART", "helmfile.yaml:3")
	wantText(t, m.run(0, "outdated", "-l", "name=fresh", "--detailed-exitcode", "--output", "json").stdout, "[]")
	wantText(t, m.run(1, "outdated", "--level", "huge").stderr, "patch, minor or major")

	site.Close()
	before := m.read("helmfile.yaml")
	wantText(t, m.run(1, "outdated", "--detailed-exitcode", "--write").stderr, "release behind", site.Host())
	if m.read("helmfile.yaml") != before {
		t.Error("a failed run wrote a version")
	}
}

func TestOutdatedWritesOnlyLiteralVersions(t *testing.T) {
	m := newMachine(t)
	site, shop := shopWith(m, "1.0.0", "1.10.0")
	publish(site, "db", "1.0.0", "1.2.0")
	file := strings.ReplaceAll("\uFEFFvalues: [{v: 1.0.0}] # für 1.0.0\n---\n"+shop+`templates:
  common: {chart: shop/app, version: @}
  mixed: {version: 1.0.0}
  partly: {chart: shop/app, version: 1.0.0}
releases:
- name: plain
  chart: shop/app
  values: [{version: 1.0.0}]
  version:   &v '@'  # was 1.0.0
- {name: alias, chart: shop/app, version: *v}
- {name: flow, labels: {a: "für 1.0.0"}, chart: shop/app, version: "@"}
{{ range list "x" "long" }}
- {name: loop-{{ . }}, chart: shop/app, version: @}
{{ end }}
- {name: a, inherit: [{template: common}]}
- {name: b, inherit: [{template: common}]}
- {name: c, chart: shop/app, inherit: [{template: mixed}]}
- {name: d, chart: shop/db, inherit: [{template: mixed}]}
- {name: e, inherit: [{template: partly}]}
- {name: frozen, inherit: [{template: partly}]}
- {name: computed, chart: shop/app, version: {{ .Values.v }}, values: [{version: 1.0.0}]}
- {name: suffixed, chart: shop/app, version: 1.0.0{{ "" }}}
`, "\n", "\r\n")
	m.write(testrepo.Files{"real.gotmpl": strings.ReplaceAll(file, "@", "1.0.0")})
	target := filepath.Join(m.dir, "real.gotmpl")
	check(t, os.Chmod(target, 0o640))
	check(t, os.Symlink(target, filepath.Join(m.dir, "helmfile.yaml.gotmpl")))
	wantText(t, m.run(0, "outdated", "--write", "-l", "name!=frozen").stderr, "from {{ .Values.v }}", "release d shares",
		"release frozen shares")
	if diff := cmp.Diff(strings.ReplaceAll(file, "@", "1.10.0"), m.read("real.gotmpl")); diff != "" {
		t.Error(diff)
	}
	if info, err := os.Stat(target); err != nil || info.Mode().Perm() != 0o640 {
		t.Errorf("the mode has changed: %v, %v", info, err)
	}
}

func TestOutdatedBringsEveryLockFileAlong(t *testing.T) {
	m := newMachine(t)
	site, shop := shopWith(m, "1.0.0")
	m.write(testrepo.Files{"helmfile.yaml.gotmpl": "environments: {default: {}, production: {}}\n---\n" + shop +
		`lockFilePath: {{ .Environment.Name }}.lock
releases:
  - {name: exact, chart: shop/app, version: 1.0.0}
  - {name: ranged, chart: shop/app, version: ^1}
`})
	m.run(0, "deps")
	m.run(0, "-e", "production", "deps")
	publish(site, "app", "1.1.0", "1.2.0", "2.0.0")
	m.wantListed("name written", "outdated --write --level minor -l name=exact", "exact 1.2.0")
	for _, environment := range []string{"default", "production"} {
		m.wantListed("name version", "list -e "+environment, "exact 1.2.0", "ranged 1.0.0")
	}
	wantText(t, m.run(0, "outdated", "--write", "-l", "name=ranged").stderr, `outside its range "^1"`)
	m.wantListed("name version", "list", "exact 1.2.0", "ranged 1.2.0")
	m.wantListed("name version", "list -e production", "exact 1.2.0", "ranged 1.0.0")
}

func TestOneLockFileServesAllEnvironments(t *testing.T) {
	m := newMachine(t)
	site, shop := shopWith(m, "1.0.0", "2.0.0")
	publish(site, "tool", "5.0.0")
	declare := func(environments string) {
		m.write(testrepo.Files{"helmfile.yaml.gotmpl": "environments:\n" + environments + "\n---\n" + shop + `releases:
  - {name: web, chart: shop/app, version: "{{ .Values.range }}"}
{{- if eq .Environment.Name "production" }}
  - {name: tool, chart: shop/tool}
{{- end }}
`})
	}
	const staging = "  staging: {values: [{range: ^2}]}\n  preview: {values: [{range: ^2}]}\n"
	declare(staging + "  production: {values: [{range: ^1}]}")
	m.run(0, "-e", "staging", "deps")
	publish(site, "app", "1.1.0", "2.1.0")
	publish(site, "tool", "5.1.0")
	m.run(0, "-e", "staging", "deps")
	m.wantListed("version", "list -e preview", "2.1.0")
	m.wantListed("version", "list -e production", "5.0.0", "1.0.0")
	wantNoText(t, m.read("helmfile.lock"), "2.0.0")

	publish(site, "app", "2.2.0")
	declare(staging + "  production: {values: [{range: '>=2.0.0'}]}")
	wantText(t, m.run(1, "-e", "staging", "deps").stderr, "release web of production keeps 2.1.0", "lockFilePath")
	wantNoText(t, m.read("helmfile.lock"), "2.2.0")

	for _, unknown := range []string{staging + "  production: {values: [absent.yaml]}", "  {{ .Environment.Name }}: {values: [{range: ^2}]}"} {
		declare(unknown)
		wantText(t, m.run(0, "-e", "staging", "deps").stderr, "No entry is dropped")
		m.wantListed("version", "list -e staging", "2.2.0")
		wantText(t, m.read("helmfile.lock"), "1.0.0", "5.0.0")
	}
	declare(staging)
	m.run(0, "-e", "staging", "deps")
	wantNoText(t, m.read("helmfile.lock"), "1.0.0", "tool")
}

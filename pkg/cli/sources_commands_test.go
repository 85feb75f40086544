package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/testrepo"
)

func (m *machine) read(name string) string {
	m.t.Helper()
	data, err := os.ReadFile(filepath.Join(m.dir, name))
	check(m.t, err)
	return string(data)
}

func openShop(m *machine) *testrepo.Repository {
	site := testrepo.NewRepository(m.t, testrepo.Options{}, testrepo.Chart("app", "1.0.0"), testrepo.Chart("db", "5.0.0"))
	m.writeChart("local", testrepo.Chart("local", "0.1.0", "dependencies: [{name: db, version: ^5, repository: '@shop'}]"))
	m.write(testrepo.Files{"helmfile.yaml": fmt.Sprintf(`
repositories: [{name: shop, url: %q}]
releases:
  - {name: app, namespace: web, chart: shop/app, version: ^1}
  - {name: db, chart: shop/db}
  - {name: local, chart: ./local}
`, site.URL)})
	return site
}

func TestDepsMovesOnlyWhatIsSelected(t *testing.T) {
	m := newMachine(t)
	site := openShop(m)
	m.run(0, "deps")
	site.Publish(testrepo.Chart("app", "1.1.0"))
	site.Publish(testrepo.Chart("db", "5.1.0"))
	wantNoText(t, m.run(0, "template").stdout, "1.1.0", "5.1.0")

	m.run(0, "-l", "name=app", "deps")
	wantText(t, m.read("helmfile.lock"), "version: 1.1.0", "version: 5.0.0")
	wantText(t, m.read("local/Chart.lock"), "version: 5.0.0")

	before := m.read("helmfile.lock")
	m.write(testrepo.Files{"helmfile.yaml": m.read("helmfile.yaml") + "  - {name: typo, chart: shop/ap}\n"})
	wantText(t, m.run(1, "deps").stderr, "release typo", `no chart "ap"`)
	if m.read("helmfile.lock") != before {
		t.Error("a failed run changed the lock file")
	}
}

func TestReposFetchAndCache(t *testing.T) {
	m := newMachine(t)
	site := openShop(m)
	wantText(t, m.run(0, "cache", "info").stdout, m.home, "Files: 0")
	wantText(t, m.run(0, "repos").stdout, "shop", "2 charts")
	m.run(0, "fetch", "--output-dir", "out")
	wantText(t, m.read("out/web/app/shop/app/^1/app/Chart.yaml"), "version: 1.0.0")
	wantText(t, m.read("out/local/local/latest/charts/db/Chart.yaml"), "version: 5.0.0")
	m.run(0, "fetch", "--output-dir", "flat", "--output-dir-template", "{{ .OutputDir }}/{{ .Release.Name }}")
	wantText(t, m.read("flat/db/db/Chart.yaml"), "name: db")

	site.Close()
	m.run(0, "template", "--skip-refresh")
	wantText(t, m.run(1, "repos").stdout, "failed")
	m.run(0, "cache", "cleanup")
	m.run(1, "template", "--skip-refresh")
	m.run(1, "cache", "clean")
}

func TestFetchWritesAFileThatNeedsNoNetwork(t *testing.T) {
	m := newMachine(t)
	site := openShop(m)
	m.write(testrepo.Files{"helmfile.yaml": m.read("helmfile.yaml") +
		`  - {name: extended, inherit: [{template: common}], dependencies: [{chart: shop/db}]}
templates: {common: {chart: shop/app, values: [{greeting: inherited}]}}
`})
	want := m.run(0, "template").stdout
	m.run(1, "fetch", "--write-output")
	m.write(testrepo.Files{"offline.yaml": m.run(0, "fetch", "--output-dir", "vendor", "--write-output").stdout})
	site.Close()
	if got := m.run(0, "-f", "offline.yaml", "template").stdout; got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

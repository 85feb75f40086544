package cli_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/helmright/helmright/pkg/internal/dev/testrepo"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
)

func machineWithExample(t *testing.T, name string) *machine {
	t.Helper()
	m := newMachine(t)
	m.setenv("PATH=" + os.Getenv("PATH"))
	check(t, os.CopyFS(m.dir, os.DirFS("../../examples/"+name)))
	return m
}

func objectsIn(t *testing.T, stream string) map[string]map[string]any {
	t.Helper()
	objects, err := manifest.Parse(stream)
	check(t, err)
	bodies := map[string]map[string]any{}
	for _, object := range objects {
		bodies[object.Key().String()] = object.Body
	}
	return bodies
}

func TestPatchesExampleGivesHelmfilesObjects(t *testing.T) {
	m := machineWithExample(t, "patches")
	want, err := os.ReadFile("../../testdata/patches/objects.yaml")
	check(t, err)
	o := m.run(0, "-q", "template")
	if diff := cmp.Diff(objectsIn(t, string(want)), objectsIn(t, o.stdout)); diff != "" || o.stderr != "" {
		t.Error(diff, o.stderr)
	}
	if left := m.homeContent(); left != "" {
		t.Errorf("a run with local charts left %q", left)
	}
}

func TestSecretsExample(t *testing.T) {
	m := machineWithExample(t, "secrets")
	wantText(t, m.run(0, "template").stdout, `password: "example-password"`, "postgres://api:example-password@db/shop")
	m.write(testrepo.Files{"secrets.yaml": m.encrypt("secrets.yaml", "password: something-else\n")})
	wantText(t, m.run(0, "-e", "sops", "template").stdout, `password: "something-else"`)
}

func TestSourcesExample(t *testing.T) {
	m := machineWithExample(t, "sources")
	wantText(t, m.run(0, "-l", "name=local", "template").stdout, "app.kubernetes.io/instance: local")

	site := testrepo.NewRepository(t, testrepo.Options{}, testrepo.Chart("app", "1.2.0"))
	registry := testrepo.NewRegistry(t, testrepo.Options{}, testrepo.Chart("app", "1.0.0"))
	git := testrepo.NewGit(t, testrepo.Options{}, teamFiles("hello"))
	servers := fmt.Sprintf("--state-values-set=repository=%s,registry=%s/charts,git=%s/team.git", site.URL, registry.Host(), git.URL)
	m.run(0, servers, "--oci-plain-http", "deps")
	wantText(t, m.run(0, servers, "--oci-plain-http", "template").stdout, "from-repository-app", "from-registry-app", "from-git-app")
}

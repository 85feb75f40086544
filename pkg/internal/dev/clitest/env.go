// Package clitest runs helmright's command line in tests, on files in a temporary folder and a throwaway cluster.
// In the text that a test passes in, NS stands for its namespace. Only tests may import the package.
package clitest

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
)

// Env is a folder, and a namespace on a real API server. The namespace does not exist at first.
type Env struct {
	*testing.T
	Cluster *testcluster.Cluster
	// Jobs ends the namespace's Jobs. It is nil on a cluster with controllers.
	Jobs           *testcluster.Jobs
	Namespace, Dir string
	// Kubeconfig is what the next run connects with.
	Kubeconfig string

	environ, flags []string
}

// New marks the test as parallel, and gives it a cluster without controllers.
func New(t *testing.T) *Env {
	t.Parallel()
	return NewSerial(t)
}

// NewSerial is New for a test that is parallel already, or must not be.
func NewSerial(t *testing.T) *Env { return NewOn(t, testcluster.Get(t)) }

// NewOn is NewSerial on a cluster without controllers that the test has started itself.
func NewOn(t *testing.T, cluster *testcluster.Cluster) *Env {
	e := newEnv(t, cluster)
	e.Jobs = cluster.Jobs(t, e.Namespace)
	return e
}

// NewLive marks the test as parallel, and gives it a cluster with real controllers, whose pods behave as package testnode says.
func NewLive(t *testing.T) *Env {
	t.Parallel()
	e := newEnv(t, testcluster.GetLive(t))
	t.Cleanup(func() {
		// Pods that crash would go on costing the other tests time. The namespace may never have been made.
		_ = e.Cluster.Client.CoreV1().Namespaces().Delete(context.Background(), e.Namespace, metav1.DeleteOptions{})
	})
	return e
}

func newEnv(t *testing.T, cluster *testcluster.Cluster) *Env {
	return &Env{T: t, Cluster: cluster, Namespace: cluster.Namespace(t), Dir: t.TempDir(), Kubeconfig: cluster.Kubeconfig}
}

// Through returns the same folder and namespace as seen with another kubeconfig.
func (e *Env) Through(kubeconfig string) *Env {
	other := *e
	other.Kubeconfig = kubeconfig
	return &other
}

// WithEnv returns an Env whose runs have these NAME=value variables. Each such run is a child process
// that starts in Dir, so the tests that run beside it see nothing of them.
func (e *Env) WithEnv(variables ...string) *Env {
	other := *e
	other.environ = slices.Concat(e.environ, []string{asProgram + "=1"}, variables)
	return &other
}

// WithFlags returns an Env that adds these flags to each command line.
func (e *Env) WithFlags(flags ...string) *Env {
	other := *e
	other.flags = slices.Concat(e.flags, flags)
	return &other
}

// Must fails the test on an error.
func (e *Env) Must(err error) {
	e.Helper()
	if err != nil {
		e.Fatal(err)
	}
}

// Equal fails the test if got differs from want.
func (e *Env) Equal(what string, got, want any) {
	e.Helper()
	if difference := cmp.Diff(want, got); difference != "" {
		e.Fatalf("%s (-want +got):\n%s", what, difference)
	}
}

// Write writes a file in Dir, and returns its path.
func (e *Env) Write(name, content string) string {
	e.Helper()
	path := filepath.Join(e.Dir, name)
	e.Must(os.MkdirAll(filepath.Dir(path), 0o755))
	e.Must(os.WriteFile(path, []byte(strings.ReplaceAll(content, "NS", e.Namespace)), 0o600))
	return path
}

// Chart writes the chart ./app anew.
func (e *Env) Chart(templates ...string) { e.NamedChart("app", templates...) }

// NamedChart writes the chart in the folder of that name anew.
func (e *Env) NamedChart(name string, templates ...string) {
	e.Helper()
	e.Must(os.RemoveAll(filepath.Join(e.Dir, name)))
	e.Write(name+"/Chart.yaml", "apiVersion: v2\nname: "+name+"\nversion: 1.0.0\n")
	for i, template := range templates {
		e.Write(fmt.Sprintf("%s/templates/%d.yaml", name, i), template)
	}
}

// Release is an entry of `releases` with more keys in YAML's flow style. Its chart is ./app unless they name one.
func Release(name, keys string) string {
	if !strings.Contains(keys, "chart:") {
		keys = "chart: ./app, " + keys
	}
	return fmt.Sprintf("  - {name: %s, namespace: NS, %s}\n", name, keys)
}

// Releases writes helmfile.yaml with these entries, which Release makes.
func (e *Env) Releases(releases ...string) {
	e.Write("helmfile.yaml", "releases:\n"+strings.Join(releases, ""))
}

// Web makes the one release "web" the release file's content.
func (e *Env) Web(keys string) { e.Releases(Release("web", keys)) }

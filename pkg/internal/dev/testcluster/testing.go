package testcluster

import (
	"fmt"
	"os"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

// shared is a cluster that the tests of one binary share.
type shared struct {
	once    sync.Once
	cluster *Cluster
	err     error
}

var plain, second, live shared

func (s *shared) get(t testing.TB, start func() (*Cluster, error)) *Cluster {
	t.Helper()
	if testing.Short() {
		t.Skip("needs a cluster")
	}
	s.once.Do(func() { s.cluster, s.err = start() })
	if s.err != nil {
		t.Fatal(s.err)
	}
	return s.cluster
}

// Main runs a package's tests, and stops the clusters that they started. Call it from TestMain.
func Main(m *testing.M) int {
	code := m.Run()
	var stops errgroup.Group
	for _, cluster := range []*Cluster{plain.cluster, second.cluster, live.cluster} {
		if cluster != nil {
			stops.Go(cluster.Stop)
		}
	}
	if err := stops.Wait(); err != nil {
		fmt.Fprintln(os.Stderr, "stopping the test cluster:", err)
		return 1
	}
	return code
}

// Get returns the cluster that the package's tests share, and starts it on first use. The test fails if it cannot start.
// Under -short, the test is skipped.
func Get(t testing.TB) *Cluster {
	t.Helper()
	return plain.get(t, Start)
}

// GetSecond is Get for another cluster of the same kind.
func GetSecond(t testing.TB) *Cluster {
	t.Helper()
	return second.get(t, Start)
}

// GetLive is Get for another cluster, which has controllers and a node.
func GetLive(t testing.TB) *Cluster {
	t.Helper()
	return live.get(t, StartLive)
}

// Namespace returns a name that no other test uses. It does not create the namespace.
func (*Cluster) Namespace(testing.TB) string {
	return "t-" + rand.String(10)
}

// User returns the path of a kubeconfig for a user who has no RBAC permissions until a binding gives some.
func (c *Cluster) User(t testing.TB, name string) string {
	t.Helper()
	c.users.Lock()
	defer c.users.Unlock()
	user, err := c.env.AddUser(envtest.User{Name: name}, nil)
	if err != nil {
		t.Fatal(err)
	}
	path, err := c.WriteKubeconfig(user.Config())
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// Jobs is StartJobs for the length of a test.
func (c *Cluster) Jobs(t testing.TB, namespace string) *Jobs {
	return c.StartJobs(t.Context(), namespace)
}

// Proxy is StartProxy for the length of a test.
func (c *Cluster) Proxy(t testing.TB, intercept Interceptor) (kubeconfig string) {
	t.Helper()
	kubeconfig, stop, err := c.StartProxy(intercept)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(stop)
	return kubeconfig
}

// Eventually waits until done reports true, and fails the test if that takes a minute.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited a minute for %s", what)
		}
	}
}

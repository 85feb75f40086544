// Package testcluster runs a throwaway etcd and kube-apiserver on loopback, for the tests, the demo and the benchmark.
//
// Start and Get give only those two. Nothing sets the status of a workload or collects garbage, a deleted namespace
// or PersistentVolumeClaim stays terminating, and Jobs stands in for the Job controller.
// StartLive and GetLive add Kubernetes' own controllers and scheduler, and the stand-in node of package testnode.
package testcluster

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// Context is the name of the one context in the kubeconfig of a cluster, a user or a proxy.
const Context = "sandbox"

const startTimeout = 2 * time.Minute

// Cluster is a running control plane. Its clients and its kubeconfig have every permission.
type Cluster struct {
	Config     *rest.Config
	Kubeconfig string
	Client     kubernetes.Interface
	Dynamic    dynamic.Interface

	env *envtest.Environment
	dir string
	// stops end the controllers and the node.
	stops []func()
	// users guards envtest's certificate authority, which counts its serial numbers without a lock.
	users sync.Mutex
}

// Start starts a control plane. The caller must Stop it.
func Start() (*Cluster, error) {
	dir, err := os.MkdirTemp("", "helmright-cluster-")
	if err != nil {
		return nil, err
	}
	c := &Cluster{dir: dir}
	if err := c.start(); err != nil {
		return nil, errors.Join(err, c.Stop())
	}
	return c, nil
}

// Without a logger, envtest prints a stack trace once the process is 30 seconds old.
var silenceEnvtest = sync.OnceFunc(func() { log.SetLogger(klog.New(log.NullLogSink{})) })

func (c *Cluster) start() error {
	silenceEnvtest()
	env, err := environment(c.dir)
	if err != nil {
		return err
	}
	c.Config, err = env.Start()
	if err != nil {
		_ = env.Stop() // Whatever did start; the first error is the one that explains.
		return fmt.Errorf("starting etcd and kube-apiserver: %w", err)
	}
	c.env = env
	c.Config.QPS = -1
	c.Config.WarningHandler = rest.NoWarnings{}
	if c.Client, err = kubernetes.NewForConfig(c.Config); err != nil {
		return err
	}
	if c.Dynamic, err = dynamic.NewForConfig(c.Config); err != nil {
		return err
	}
	c.Kubeconfig, err = c.WriteKubeconfig(c.Config)
	return err
}

func environment(dir string) (*envtest.Environment, error) {
	var err error
	etcd := &envtest.Etcd{DataDir: filepath.Join(dir, "etcd-data")}
	if etcd.Path, err = tethered("etcd", dir); err != nil {
		return nil, err
	}
	api := &envtest.APIServer{CertDir: dir}
	if api.Path, err = tethered("kube-apiserver", dir); err != nil {
		return nil, err
	}
	api.Configure().
		// Services get loopback addresses, so that a chart's webhook cannot make the server dial out.
		Set("service-cluster-ip-range", "127.64.0.0/16").
		Set("advertise-address", "127.0.0.1").
		Set("kubelet-preferred-address-types", "InternalIP").
		Set("endpoint-reconciler-type", "none").
		Set("shutdown-watch-termination-grace-period", "100ms")
	return &envtest.Environment{
		ControlPlane: envtest.ControlPlane{Etcd: etcd, APIServer: api},
		// Left unset, USE_EXISTING_CLUSTER would turn the tests on the user's own cluster.
		UseExistingCluster:       new(false),
		ControlPlaneStartTimeout: startTimeout,
		ControlPlaneStopTimeout:  startTimeout, // The default of 20 seconds is too short on a loaded machine.
	}, nil
}

// Stop ends the servers and removes their files.
func (c *Cluster) Stop() error {
	for _, stop := range c.stops {
		stop()
	}
	var err error
	if c.env != nil {
		err = c.env.Stop()
	}
	return errors.Join(err, os.RemoveAll(c.dir))
}

// WriteKubeconfig saves the server and credentials of config in a file that lasts until Stop, and returns its path.
func (c *Cluster) WriteKubeconfig(config *rest.Config) (string, error) {
	dir, err := os.MkdirTemp(c.dir, "user-")
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, "kubeconfig")
	return path, writeKubeconfig(path, map[string]*rest.Config{Context: config})
}

// Environ is the environment for a program that must see this cluster and the given home,
// and none of the user's own clusters, credentials or Helm settings.
func (c *Cluster) Environ(home string) []string {
	environ := []string{"HOME=" + home, "KUBECONFIG=" + c.Kubeconfig}
	for _, name := range []string{"PATH", "TMPDIR", "TERM", "LANG", "NO_COLOR"} {
		if value, ok := os.LookupEnv(name); ok {
			environ = append(environ, name+"="+value)
		}
	}
	return environ
}

package testcluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/helmright/helmright/pkg/internal/dev/testnode"
)

// controllers leaves out those that need a node's heartbeat, a network or metrics.
var controllers = []string{
	"daemonset-controller", "deployment-controller", "job-controller", "replicaset-controller", "statefulset-controller",
	"garbage-collector-controller", "namespace-controller", "ttl-after-finished-controller",
	"persistentvolume-binder-controller", "persistentvolume-protection-controller", "persistentvolumeclaim-protection-controller",
	"resourcequota-controller", "root-ca-certificate-publisher-controller", "serviceaccount-controller",
}

// StartLive starts a control plane with kube-controller-manager, kube-scheduler and a stand-in node. The caller must Stop it.
func StartLive() (*Cluster, error) {
	c, err := Start()
	if err != nil {
		return nil, err
	}
	if err := c.startControllers(); err != nil {
		return nil, errors.Join(err, c.Stop())
	}
	return c, nil
}

func (c *Cluster) startControllers() error {
	stop, err := testnode.Start(c.Client)
	if err != nil {
		return fmt.Errorf("starting the stand-in node: %w", err)
	}
	c.stops = append(c.stops, stop)
	ctx, exited := context.WithCancelCause(context.Background())
	defer exited(nil)
	err = errors.Join(
		c.startComponent("kube-scheduler", exited),
		c.startComponent("kube-controller-manager", exited, "--controllers", strings.Join(controllers, ","),
			"--flex-volume-plugin-dir", filepath.Join(c.dir, "flex")),
	)
	if err != nil {
		return err
	}
	if err := c.runJob(ctx); err != nil {
		return fmt.Errorf("waiting for the controllers to run a first Job: %w", errors.Join(err, context.Cause(ctx)))
	}
	return nil
}

// startComponent runs a client of the API server until Stop. If it ends, exited gets its output.
func (c *Cluster) startComponent(name string, exited func(error), args ...string) error {
	program, err := tethered(name, c.dir)
	if err != nil {
		return err
	}
	log, err := os.Create(filepath.Join(c.dir, name+".log"))
	if err != nil {
		return err
	}
	defer log.Close()
	process := exec.Command(program, append(args, "--kubeconfig", c.Kubeconfig, "--secure-port=0", "--leader-elect=false",
		"--kube-api-qps=500", "--kube-api-burst=500")...)
	process.Stdout, process.Stderr = log, log
	if err := process.Start(); err != nil {
		return err
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		err := process.Wait()
		output, _ := os.ReadFile(log.Name())
		exited(fmt.Errorf("%s ended (%w):\n%s", name, err, output))
	}()
	c.stops = append(c.stops, func() {
		_ = process.Process.Signal(syscall.SIGTERM) // It fails only if the process has ended.
		<-done
	})
	return nil
}

// runJob returns once a Job has succeeded, which takes the controller manager, the scheduler and the node.
func (c *Cluster) runJob(ctx context.Context) error {
	jobs := c.Client.BatchV1().Jobs(metav1.NamespaceSystem)
	job, err := jobs.Create(ctx, &batchv1.Job{
		ObjectMeta: metav1.ObjectMeta{Name: "startup-check"},
		Spec: batchv1.JobSpec{Template: corev1.PodTemplateSpec{Spec: corev1.PodSpec{
			RestartPolicy: corev1.RestartPolicyNever, Containers: []corev1.Container{{Name: "main", Image: testnode.Done.Image()}},
		}}},
	}, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	return wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, startTimeout, true, func(ctx context.Context) (bool, error) {
		current, err := jobs.Get(ctx, job.Name, metav1.GetOptions{})
		return err == nil && current.Status.Succeeded > 0, err
	})
}

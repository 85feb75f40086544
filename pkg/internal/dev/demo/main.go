// Command demo shows helmright at work on a copy of the examples, against a throwaway cluster.
// It fails if any step ends otherwise than it says.
package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"k8s.io/klog/v2"

	"github.com/helmright/helmright/pkg/internal/command"
	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
)

// namespace is the one that the quickstart's releases go into.
const namespace = "quickstart"

// asHelmright is the variable that makes this program act as helmright.
// That saves a newcomer the build of the secret stores' clients, which the demo does not use.
const asHelmright = "HELMRIGHT_DEMO_AS_PROGRAM"

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	if os.Getenv(asHelmright) != "" {
		klog.SetSlogLogger(slog.New(slog.DiscardHandler))
		os.Exit(command.Run(ctx, os.Args[1:], command.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}, command.Backends{}))
	}
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: demo EXAMPLES")
		os.Exit(2)
	}
	err := run(ctx, os.Args[1])
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, examples string) (err error) {
	s := &stage{}
	if s.helmright, err = os.Executable(); err != nil {
		return err
	}
	home, err := os.MkdirTemp("", "helmright-demo-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(home)) }()
	s.dir = filepath.Join(home, "examples", "quickstart")
	if err := os.CopyFS(filepath.Dir(s.dir), os.DirFS(examples)); err != nil {
		return err
	}

	if err := s.holdMigrations(); err != nil {
		return err
	}

	fmt.Println("Starting a Kubernetes control plane on loopback. Your kubeconfig is not used.")
	fmt.Println("Its node only pretends to run containers, and the demo decides how each migration ends.")
	cluster, err := testcluster.StartLive()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, cluster.Stop()) }()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s.env = append(cluster.Environ(home), asHelmright+"=1")
	s.pods = cluster.Client.CoreV1().Pods(namespace)
	go s.endMigrations(ctx)

	for i, scene := range scenes {
		fmt.Printf("\n== %d. %s\n", i+1, scene.title)
		if err := scene.play(s, ctx); err != nil {
			return fmt.Errorf("step %d: %w", i+1, err)
		}
	}
	fmt.Println("\nEvery release is deployed. Removing the cluster.")
	return nil
}

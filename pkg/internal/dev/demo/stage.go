package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"

	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
)

// stage does what a user would, and says so.
type stage struct {
	helmright, dir string
	env            []string
	pods           corev1client.PodInterface
	// migrations holds the testnode.Behaviour of the pods of Jobs.
	migrations atomic.Value
}

func (s *stage) command(ctx context.Context, args ...string) *exec.Cmd {
	fmt.Printf("\n$ helmright %s\n", strings.Join(args, " "))
	cmd := exec.CommandContext(ctx, s.helmright, args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = s.dir, s.env, os.Stdout, os.Stderr
	return cmd
}

// run fails unless helmright exits with the wanted code.
func (s *stage) run(ctx context.Context, want int, args ...string) error {
	cmd := s.command(ctx, args...)
	err := cmd.Run()
	if cmd.ProcessState == nil || ctx.Err() != nil {
		return err
	}
	code := cmd.ProcessState.ExitCode()
	if code != want {
		return fmt.Errorf("helmright exited with %d, not %d", code, want)
	}
	if code != 0 {
		fmt.Printf("(exit code %d)\n", code)
	}
	return nil
}

func (s *stage) edit(file, from, to string) error {
	fmt.Printf("\nIn %s, %q becomes %q.\n", file, from, to)
	return s.replace(file, from, to)
}

func (s *stage) replace(file, from, to string) error {
	path := filepath.Join(s.dir, file)
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if !strings.Contains(string(content), from) {
		return fmt.Errorf("%s does not say %q", file, from)
	}
	return os.WriteFile(path, []byte(strings.Replace(string(content), from, to, 1)), 0o600)
}

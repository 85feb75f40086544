package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/helmright/helmright/pkg/internal/dev/testnode"
)

var scenes = []struct {
	title string
	play  func(*stage, context.Context) error
}{
	{"Install three releases, each after the one it needs", (*stage).install},
	{"Apply again: there is nothing to do", (*stage).repeat},
	{"Change a value, see the diff, and apply it", (*stage).change},
	{"An upgrade whose migration fails", (*stage).fail},
	{"An upgrade that is killed halfway, as a cancelled CI job is", (*stage).kill},
	{"Both are broken, and the files have not changed since", (*stage).inspect},
	{"One apply heals both, once the killed run's Lease has run out", (*stage).heal},
	{"A rollout whose image does not exist is caught with its cause, and undone", (*stage).badImage},
	{"The right image rolls out, and is waited for", (*stage).goodImage},
	{"Look at the history, and undo the last run", (*stage).undo},
	{"A change that fails its test in staging does not reach production", (*stage).promote},
}

func (s *stage) install(ctx context.Context) error {
	return s.run(ctx, 0, "apply", "--suppress-diff")
}

func (s *stage) repeat(ctx context.Context) error {
	return s.run(ctx, 0, "apply", "--detailed-exitcode")
}

func (s *stage) change(ctx context.Context) error {
	if err := s.edit("values/web.yaml", "replicas: 2", "replicas: 3"); err != nil {
		return err
	}
	return s.run(ctx, 0, "apply")
}

func (s *stage) fail(ctx context.Context) error {
	s.migrations.Store(testnode.Crash)
	if err := s.edit("values/api.yaml", "greeting: API version 1", "greeting: API version 2"); err != nil {
		return err
	}
	return s.run(ctx, 1, "apply", "-l", "name=api", "--suppress-diff")
}

func (s *stage) kill(ctx context.Context) error {
	s.migrations.Store(testnode.Unready)
	if err := s.edit("values/web.yaml", "greeting: Hello", "greeting: Welcome"); err != nil {
		return err
	}
	apply := s.command(ctx, "apply", "-l", "name=web", "--suppress-diff")
	if err := apply.Start(); err != nil {
		return err
	}
	err := wait.PollUntilContextTimeout(ctx, 500*time.Millisecond, time.Minute, false, func(context.Context) (bool, error) {
		return len(s.runningMigrations(ctx)) > 0, nil
	})
	err = errors.Join(err, apply.Process.Kill())
	_ = apply.Wait() // It only reports the kill.
	fmt.Println("\n(killed with SIGKILL)")
	return err
}

func (s *stage) inspect(ctx context.Context) error {
	return s.run(ctx, 1, "status", "--check")
}

func (s *stage) heal(ctx context.Context) error {
	s.migrations.Store(testnode.Done)
	if err := s.run(ctx, 0, "apply", "--suppress-diff"); err != nil {
		return err
	}
	return s.run(ctx, 0, "status", "--check")
}

func (s *stage) badImage(ctx context.Context) error {
	err := errors.Join(
		s.edit("helmfile.yaml", "values: [values/web.yaml]", "values: [values/web.yaml]\n    atomic: true\n    failAfter: 3"),
		s.edit("values/web.yaml", "replicas: 3", "replicas: 3\nimage: "+testnode.Missing.Image()),
	)
	if err != nil {
		return err
	}
	return s.run(ctx, 1, "apply", "--suppress-diff")
}

func (s *stage) goodImage(ctx context.Context) error {
	if err := s.edit("values/web.yaml", testnode.Missing.Image(), "busybox:1.38"); err != nil {
		return err
	}
	if err := s.run(ctx, 0, "apply", "--suppress-diff"); err != nil {
		return err
	}
	return s.run(ctx, 0, "status", "--health", "--check")
}

func (s *stage) undo(ctx context.Context) error {
	if err := s.run(ctx, 0, "history"); err != nil {
		return err
	}
	return s.run(ctx, 0, "rollback", "--before", "last")
}

func (s *stage) promote(ctx context.Context) error {
	s.dir = filepath.Join(filepath.Dir(s.dir), "stages")
	fmt.Println("\nThis step works on a copy of examples/stages, whose test passes if the page says Hello.")
	apply := []string{"-e", "staging,eu+us", "apply", "--test", "--suppress-diff"}
	// The node runs no containers, so this stands for what the test would find.
	outcome := testnode.ImageTemplate(`contains "Hello" .Values.greeting`)
	if err := s.replace("charts/web/templates/test.yaml", "{{ .Values.image }}", outcome); err != nil {
		return err
	}
	if err := s.run(ctx, 0, apply...); err != nil {
		return err
	}
	if err := s.edit("helmfile.yaml.gotmpl", "greeting: Hello", "greeting: Helo, world"); err != nil {
		return err
	}
	if err := s.run(ctx, 1, apply...); err != nil {
		return err
	}
	if err := s.edit("helmfile.yaml.gotmpl", "Helo", "Hello"); err != nil {
		return err
	}
	return s.run(ctx, 0, apply...)
}

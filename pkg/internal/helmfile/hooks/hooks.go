// Package hooks runs the hooks of release files. These are not the hooks of a Helm chart.
// It starts programs, and writes to a cluster only through Runner.Apply.
package hooks

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/internal/tracing"
)

// stopGrace is how long a hook has to end after it is asked to, and how long
// a child that it left behind may hold its output open.
const stopGrace = 2 * time.Second

// Runner fires hooks. It is safe for concurrent use.
type Runner struct {
	Log *slog.Logger
	// Apply serves kubectlApply. The ID gives the context and the default namespace.
	Apply func(ctx context.Context, id spec.ID, manifests string) error
	// Environ gives the variables that point a program at a context of the kubeconfig. It may be nil.
	Environ func(kubeContext string) ([]string, error)
	// Ran is called after each program, which may have changed any file. It may be nil.
	Ran func()
}

const disableVariable = "HELMFILE_DISABLE_HOOKS"

// checkAllowed refuses hooks where they are turned off, whatever their events.
// Skipping one could deploy something that the file does not intend.
func checkAllowed(hooks []spec.Hook) error {
	if disabled, _ := strconv.ParseBool(os.Getenv(disableVariable)); !disabled || len(hooks) == 0 {
		return nil
	}
	return fmt.Errorf("%s: hooks are turned off by %s; remove the hook %s, or unset the variable",
		hooks[0].Source, disableVariable, hooks[0].Name)
}

// Fire runs those of hooks that listen for event, in order, and stops at the first that fails.
// failure is what hooks see as .Event.Error. A file's own hooks have an id without a name.
func (r Runner) Fire(ctx context.Context, id spec.ID, hooks []spec.Hook, event spec.Event, failure error) (ran bool, err error) {
	if err := checkAllowed(hooks); err != nil {
		return false, err
	}
	log := r.Log
	if id.Name != "" {
		log = log.With("release", id.String())
	}
	for _, hook := range hooks {
		if !slices.Contains(hook.Events, event) {
			continue
		}
		ran = true
		title := fmt.Sprintf("%s hook %s", event, hook.Name)
		_, span := tracing.Start(ctx, "hook", fmt.Sprintf("%s %s", event, hook.Name))
		command, err := hook.Command(ctx, event, failure)
		if err == nil {
			log.Debug("Running " + title + ".")
			err = r.run(ctx, id, command, &transcript{log: log, title: title, show: hook.ShowLogs})
		}
		span.End(err)
		if err != nil {
			return true, fmt.Errorf("%s (%s): %w", title, hook.Source, err)
		}
	}
	return ran, nil
}

func (r Runner) run(ctx context.Context, id spec.ID, command spec.Command, out *transcript) error {
	if command.ApplyFilename == "" && command.ApplyKustomize == "" {
		return r.runProgram(ctx, id.Context, command, out)
	}
	manifests, err := readManifests(ctx, command)
	if err != nil {
		return err
	}
	if err := r.Apply(ctx, id, manifests); err != nil {
		return err
	}
	out.line("applied " + command.ApplyFilename + command.ApplyKustomize)
	return nil
}

func (r Runner) runProgram(ctx context.Context, kubeContext string, command spec.Command, out *transcript) error {
	cmd := exec.CommandContext(ctx, command.Program, command.Args...)
	cmd.Dir = command.Dir
	if r.Environ != nil {
		cluster, err := r.Environ(kubeContext)
		if err != nil {
			return err
		}
		cmd.Env = append(cmd.Environ(), cluster...)
	}
	if r.Ran != nil {
		defer r.Ran()
	}
	cmd.Stdout, cmd.Stderr = out, out
	cmd.WaitDelay = stopGrace
	killRest := stopWithChildren(cmd)
	err := cmd.Run()
	out.flush()
	switch {
	case err != nil && ctx.Err() != nil:
		killRest()
		return fmt.Errorf("stopped: %w", context.Cause(ctx))
	// A hook may leave a child running on purpose, such as a port forward.
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		return nil
	case out.show || len(out.last) == 0:
		return err
	}
	return fmt.Errorf("%w; its last output:\n    %s", err, strings.Join(out.last, "\n    "))
}

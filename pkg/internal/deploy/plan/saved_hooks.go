package plan

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/helmright/helmright/pkg/internal/spec"
)

// failureToCome stands in for the error of a failed release in a hook's saved command.
const failureToCome = "HELMRIGHT_FAILURE_TO_COME"

// savedHook is a hook rendered ahead for one event, since its template and values stay behind.
type savedHook struct {
	Name     string        `json:"name,omitempty"`
	Source   spec.Position `json:"source"`
	Event    spec.Event    `json:"event"`
	ShowLogs bool          `json:"showLogs,omitempty"`
	Command  spec.Command  `json:"command"`
	// AfterFailure is the command of a postsync hook when the release has failed.
	AfterFailure *spec.Command `json:"afterFailure,omitempty"`
}

// saveHooks leaves out prepare and cleanup, which surround the render and so have run already.
func saveHooks(ctx context.Context, hooks []spec.Hook) (saved []savedHook, err error) {
	for _, hook := range hooks {
		for _, event := range hook.Events {
			if !slices.Contains([]spec.Event{spec.PreApply, spec.PreSync, spec.PreUninstall, spec.PostUninstall, spec.PostSync}, event) {
				continue
			}
			entry := savedHook{Name: hook.Name, Source: hook.Source, Event: event, ShowLogs: hook.ShowLogs}
			if entry.Command, err = hook.Command(ctx, event, nil); err != nil {
				return nil, err
			}
			if event == spec.PostSync {
				command, err := hook.Command(ctx, event, errors.New(failureToCome))
				if err != nil {
					return nil, err
				}
				entry.AfterFailure = &command
			}
			saved = append(saved, entry)
		}
	}
	return saved, nil
}

func restoreHooks(saved []savedHook) []spec.Hook {
	hooks := make([]spec.Hook, len(saved))
	for i, entry := range saved {
		hooks[i] = spec.Hook{
			Name: entry.Name, Source: entry.Source, Events: []spec.Event{entry.Event}, ShowLogs: entry.ShowLogs, Command: entry.command,
		}
	}
	return hooks
}

func (h savedHook) command(_ context.Context, _ spec.Event, failure error) (spec.Command, error) {
	command := h.Command
	if failure != nil && h.AfterFailure != nil {
		command = *h.AfterFailure
		command.Args = slices.Clone(command.Args)
		for i, arg := range command.Args {
			command.Args[i] = strings.ReplaceAll(arg, failureToCome, failure.Error())
		}
	}
	command.Dir = usableDir(command.Dir)
	return command, nil
}

// usableDir is the state file's folder where this machine has it, and else the working directory.
func usableDir(dir string) string {
	if _, err := os.Stat(dir); err != nil {
		dir, _ = os.Getwd() // "" means the same to a program that is started
	}
	return dir
}

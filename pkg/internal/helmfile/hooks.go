package helmfile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/helmright/helmright/pkg/internal/helmfile/gotmpl"
	"github.com/helmright/helmright/pkg/internal/spec"
)

var (
	fileEvents    = []string{string(spec.Prepare), string(spec.Cleanup)}
	releaseEvents = append([]string{
		string(spec.PreApply), string(spec.PreSync), string(spec.PreUninstall), string(spec.PostUninstall), string(spec.PostSync),
	}, fileEvents...)
)

// hookData is the dot of a hook's command and arguments. Release is nil for a file's own hooks.
type hookData struct {
	stateData
	Release         *release
	HelmfileCommand string
	Event           struct {
		Name  string
		Error error
	}
}

// hooks prepares the hooks of a release, or with a nil owner those of the file.
func (f *file) hooks(written []hook, owner *release) ([]spec.Hook, error) {
	var hooks []spec.Hook
	for _, h := range written {
		if err := f.checkHook(h); err != nil {
			return nil, fmt.Errorf("the hook at %s %w", h.at, err)
		}
		hooks = append(hooks, spec.Hook{
			Name: cmp.Or(h.Name, h.Command, "kubectlApply"), Source: h.at, Events: f.hookEvents(h, owner), ShowLogs: h.ShowLogs,
			Command: func(ctx context.Context, event spec.Event, failure error) (spec.Command, error) {
				data := hookData{stateData: f.finalData(), Release: owner, HelmfileCommand: f.run.Mode.hookCommand(event)}
				data.Event.Name = string(event)
				data.Event.Error = failure
				return f.renderHook(ctx, h, data)
			},
		})
	}
	return hooks, nil
}

func (f *file) checkHook(h hook) error {
	applies := h.KubectlApply != (kubectlApply{})
	switch {
	case h.KubectlApply.Filename != "" && h.KubectlApply.Kustomize != "":
		return errors.New("has both filename and kustomize in kubectlApply; make two hooks of it")
	case applies && h.Command != "":
		f.notes.warn("%s: this hook's command is ignored, because it has kubectlApply. Make two hooks of it.", h.at)
	}
	return nil
}

// hookEvents only warns of an event that never comes, since helmfile runs such files.
func (f *file) hookEvents(h hook, owner *release) []spec.Event {
	var events []spec.Event
	for _, name := range h.Events {
		switch {
		case !slices.Contains(releaseEvents, name):
			f.notes.warn("%s: there is no event %q, so it never fires this hook. Use one of %s.", h.at, name, strings.Join(releaseEvents, ", "))
		case owner == nil && !slices.Contains(fileEvents, name):
			f.notes.warn("%s: %s never fires a top-level hook, which gets only prepare and cleanup. Move the hook into a release.", h.at, name)
		default:
			events = append(events, spec.Event(name))
		}
	}
	return events
}

func (f *file) renderHook(ctx context.Context, h hook, data hookData) (spec.Command, error) {
	command := spec.Command{Dir: f.dir, ApplyFilename: h.KubectlApply.Filename, ApplyKustomize: h.KubectlApply.Kustomize}
	switch {
	case h.KubectlApply != (kubectlApply{}):
	case h.Command == "":
		return command, errors.New("it has nothing to run; give it a command or kubectlApply")
	default:
		command.Program = h.Command
		command.Args = slices.Clone(h.Args)
	}
	fields := []*string{&command.Program, &command.ApplyFilename, &command.ApplyKustomize}
	for i := range command.Args {
		fields = append(fields, &command.Args[i])
	}
	for _, field := range fields {
		var err error
		*field, err = f.run.templates.RenderField(ctx, *field, f.dir, func(use gotmpl.Use) any {
			if use != gotmpl.Read {
				data.stateData = data.copied()
			}
			return data
		})
		if err != nil {
			return command, err
		}
	}
	return command, nil
}

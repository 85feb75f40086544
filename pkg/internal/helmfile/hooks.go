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
func (f *file) hooks(written []hook, owner *declared) ([]spec.Hook, error) {
	refuse := f.notes.refuse
	if owner != nil {
		refuse = owner.refuse
	}
	var hooks []spec.Hook
	for _, h := range written {
		if h.KubectlApply.Filename != "" && h.KubectlApply.Kustomize != "" {
			return nil, fmt.Errorf("the hook at %s has both filename and kustomize in kubectlApply; make two hooks of it", h.at)
		}
		if err := checkHook(h); err != nil {
			refuse("%s: %w", h.at, err)
		}
		hooks = append(hooks, spec.Hook{
			Name: cmp.Or(h.Name, h.Command, "kubectlApply"), Source: h.at, Events: f.hookEvents(h, owner), ShowLogs: h.ShowLogs,
			Command: func(ctx context.Context, event spec.Event, failure error) (spec.Command, error) {
				data := hookData{stateData: f.finalData(), HelmfileCommand: f.run.Mode.hookCommand(event)}
				ctx = spec.WithKubeContext(ctx, f.Context)
				if owner != nil {
					data.Release = &owner.written
					ctx = owner.inCluster(ctx)
				}
				data.Event.Name = string(event)
				data.Event.Error = failure
				return f.renderHook(ctx, h, data)
			},
		})
	}
	return hooks, nil
}

// checkHook finds what helmfile would pass over in a hook.
func checkHook(h hook) error {
	for _, name := range h.Events {
		if !slices.Contains(releaseEvents, name) {
			return fmt.Errorf("there is no event %q, so it would never fire this hook; use one of %s", name, strings.Join(releaseEvents, ", "))
		}
	}
	switch {
	case h.KubectlApply != (kubectlApply{}) && h.Command != "":
		return errors.New("this hook's command would never run, because it has kubectlApply; make two hooks of it")
	case holdsBuildMask(h.Command), slices.ContainsFunc(h.Args, holdsBuildMask):
		return fmt.Errorf("this hook cannot run, as %w", errBuildMask)
	}
	return nil
}

// hookEvents only warns of a release's event in a top-level hook, which many files have.
func (f *file) hookEvents(h hook, owner *declared) []spec.Event {
	var events []spec.Event
	for _, name := range h.Events {
		switch {
		case !slices.Contains(releaseEvents, name):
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

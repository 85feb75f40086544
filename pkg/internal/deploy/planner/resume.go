package planner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/helmright/helmright/pkg/internal/deploy/check"
	"github.com/helmright/helmright/pkg/internal/deploy/objects"
	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/source/charts"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// failureToCome stands in for the error of a failed release in a hook's saved command. It is a stored format.
const failureToCome = "HELMRIGHT_FAILURE_TO_COME"

// Export returns what each step was planned from, so that the plan can be run without its files.
func (p *Planner) Export(ctx context.Context, planned *plan.Plan) ([]plan.Source, error) {
	sources := make([]plan.Source, len(planned.Steps))
	for i, step := range planned.Steps {
		from := p.sources[step.Number]
		hooks, err := renderHooks(ctx, from.release.Hooks)
		if err != nil {
			return nil, fmt.Errorf("release %s: %w", step.Name, err)
		}
		sources[i] = plan.Source{Chart: from.chart, Inputs: from.inputs, Needs: from.release.Needs, Hooks: hooks}
	}
	return sources, nil
}

// renderHooks leaves out prepare and cleanup, which surround the render and so have run already.
func renderHooks(ctx context.Context, hooks []spec.Hook) (rendered []plan.Hook, err error) {
	for _, hook := range hooks {
		for _, event := range hook.Events {
			if !slices.Contains([]spec.Event{spec.PreApply, spec.PreSync, spec.PreUninstall, spec.PostUninstall, spec.PostSync}, event) {
				continue
			}
			entry := plan.Hook{Name: hook.Name, Source: hook.Source, Event: event, ShowLogs: hook.ShowLogs}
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
			rendered = append(rendered, entry)
		}
	}
	return rendered, nil
}

// Resume sets the Planner up to plan from a saved plan and not from files, and returns that plan as it stands now.
// The Planner's Clusters must take the contexts that the plan names. Of its Settings, those stay that cannot change a plan.
func (p *Planner) Resume(ctx context.Context, saved *plan.Plan, sources []plan.Source) (*plan.Plan, error) {
	settings := saved.Settings
	settings.PendingGrace = p.Settings.PendingGrace
	settings.Preflight = p.Settings.Preflight
	p.Settings = settings
	p.table = objects.New(saved.Holdings)

	chartOf := map[*spec.Release]*charts.Chart{}
	p.Charts = func(_ context.Context, release *spec.Release) (*charts.Chart, error) {
		if chartOf[release] == nil {
			return nil, errors.New("the saved plan has no chart for it")
		}
		return chartOf[release], nil
	}
	drafts := make([]draft, len(saved.Steps))
	for i, step := range saved.Steps {
		var err error
		if drafts[i], err = p.resumeStep(step, sources[i]); err != nil {
			return nil, err
		}
		chartOf[drafts[i].release] = drafts[i].chart
	}
	nameAll(drafts, spansEnvironments(saved.Steps))
	resumed := p.keep(saved, drafts)
	resumed.Settings = settings
	dependents := p.dependents(resumed)
	return check.All(p.Survey(ctx, resumed, func(step plan.Step, _ *storage.History) plan.Step {
		step.Facts.Saved = &plan.Saved{Found: saved.Steps[step.Number].Found, NeededBy: dependents[step.Number]}
		return withSuspensionChecked(step)
	})), nil
}

func spansEnvironments(steps []plan.Step) bool {
	return slices.ContainsFunc(steps, func(step plan.Step) bool { return step.Environment != steps[0].Environment })
}

func withSuspensionChecked(step plan.Step) plan.Step {
	saved := *step.Facts.Saved
	saved.SuspensionEnded = step.Decision.Suspended && !step.Found.Suspension.Holds(time.Now())
	step.Facts.Saved = &saved
	return step
}

// Refresh returns those of the steps that come from a saved plan, as they stand now.
func (p *Planner) Refresh(ctx context.Context, whole *plan.Plan, steps []plan.Step) []plan.Step {
	steps = slices.DeleteFunc(slices.Clone(steps), func(step plan.Step) bool { return step.Facts.Saved == nil })
	kube.Parallel(len(steps), func(i int) {
		history, err := p.sources[steps[i].Number].cluster.Records.Observe(ctx, steps[i].ID)
		if err != nil {
			steps[i].Error = err.Error()
			return
		}
		steps[i].Found = history.Summary
		steps[i] = checked(whole, withSuspensionChecked(steps[i]))
	})
	return steps
}

func (p *Planner) resumeStep(step plan.Step, from plan.Source) (draft, error) {
	cluster, err := p.Clusters(step.Declared.Context)
	if err != nil {
		return draft{}, err
	}
	step.ID.Context = cluster.Context
	p.Override(&step.Options)
	inputs := from.Inputs
	inputs.Patches.Dir = usableDir(inputs.Patches.Dir)
	release := &spec.Release{
		ID: step.Declared, Needs: from.Needs,
		Inputs: func(context.Context) (spec.Inputs, error) { return inputs, nil },
	}
	for _, hook := range from.Hooks {
		release.Hooks = append(release.Hooks, spec.Hook{
			Name: hook.Name, Source: hook.Source, Events: []spec.Event{hook.Event}, ShowLogs: hook.ShowLogs,
			Command: func(_ context.Context, _ spec.Event, failure error) (spec.Command, error) {
				return commandOf(hook, failure), nil
			},
		})
	}
	return draft{Step: step, source: source{release: release, cluster: cluster, chart: from.Chart, inputs: inputs}}, nil
}

func commandOf(hook plan.Hook, failure error) spec.Command {
	command := hook.Command
	if failure != nil && hook.AfterFailure != nil {
		command = *hook.AfterFailure
		command.Args = slices.Clone(command.Args)
		for i, arg := range command.Args {
			command.Args[i] = strings.ReplaceAll(arg, failureToCome, failure.Error())
		}
	}
	command.Dir = usableDir(command.Dir)
	return command
}

// usableDir is the release file's folder where this machine has it, and else the working directory.
func usableDir(dir string) string {
	if _, err := os.Stat(dir); err != nil {
		dir, _ = os.Getwd() // "" means the same to a program that is started
	}
	return dir
}

package command

import (
	"cmp"
	"context"
	"reflect"
	"slices"

	"github.com/mitchellh/copystructure"

	"github.com/helmright/helmright/pkg/internal/helmfile"
	"github.com/helmright/helmright/pkg/internal/source/charts"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// keepRepositoriesApart keeps an environment from getting another's chart, as they may mean different repositories by one name.
func keepRepositoriesApart(all []*helmfile.Result) {
	for _, files := range all {
		declared := charts.InDeclaredOrder(files.Repositories)
		for _, release := range files.Releases {
			release.Chart.Declared = declared
		}
	}
}

func hasPrepareHook(state *spec.State) bool {
	prepares := func(hook spec.Hook) bool { return slices.Contains(hook.Events, spec.Prepare) }
	return slices.ContainsFunc(state.Files, func(file *spec.File) bool { return slices.ContainsFunc(file.Hooks, prepares) }) ||
		slices.ContainsFunc(state.Selected, func(release *spec.Release) bool { return slices.ContainsFunc(release.Hooks, prepares) })
}

// withAllPrepared runs work after the prepare hooks of all environments, and before their cleanup hooks.
// One environment's hooks may overwrite what another's wrote, so each release keeps what it read after its own.
func (s *session) withAllPrepared(ctx context.Context, own releaseFlags, stages spec.Stages, work func() error) error {
	states := stages.States()
	var taken []snapshot
	var prepareFrom func(i int) error
	prepareFrom = func(i int) error {
		if i == len(states) {
			s.keepSnapshots(ctx, taken)
			return work()
		}
		return s.withPrepared(ctx, own, states[i], func() error {
			if s.command.mode.compares && slices.ContainsFunc(states[i+1:], hasPrepareHook) {
				taken = append(taken, s.snapshots(ctx, states[i])...)
			}
			return prepareFrom(i + 1)
		})
	}
	return prepareFrom(0)
}

// snapshot is what a release is rendered from at one moment.
type snapshot struct {
	release     *spec.Release
	environment string
	chart       []charts.File
	inputs      spec.Inputs
	err         error
}

// chartFiles gives nil for a chart that cannot be read. Planning gets the error again.
func (s *session) chartFiles(ctx context.Context, release *spec.Release) []charts.File {
	chart, err := s.sources().charts.ForRelease(ctx, release)
	if err != nil {
		return nil
	}
	return chart.Files
}

func (s *session) snapshots(ctx context.Context, state *spec.State) []snapshot {
	var taken []snapshot
	for _, release := range state.Selected {
		if !release.Installed {
			continue
		}
		kept := *release
		kept.Chart.KeptFor = state.Environment
		now := snapshot{release: release, environment: state.Environment, chart: s.chartFiles(ctx, &kept)}
		now.inputs, now.err = release.Inputs(ctx)
		taken = append(taken, now)
	}
	return taken
}

// keepSnapshots ties each release whose chart or values have changed since its snapshot to the earlier ones.
// The others go on reading their files, which a presync hook may yet write.
func (s *session) keepSnapshots(ctx context.Context, taken []snapshot) {
	for _, before := range taken {
		release := before.release
		if !reflect.DeepEqual(before.chart, s.chartFiles(ctx, release)) {
			release.Chart.KeptFor = before.environment
		}
		if inputs, err := release.Inputs(ctx); (before.err == nil) == (err == nil) && reflect.DeepEqual(before.inputs, inputs) {
			continue
		}
		release.Inputs = func(context.Context) (spec.Inputs, error) {
			copied, err := copystructure.Copy(before.inputs)
			inputs, _ := copied.(spec.Inputs)
			return inputs, cmp.Or(before.err, err)
		}
	}
}

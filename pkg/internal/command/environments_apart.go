package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/mitchellh/copystructure"

	"github.com/helmright/helmright/pkg/internal/helmfile"
	"github.com/helmright/helmright/pkg/internal/source/charts"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// keepChartsApart keeps an environment from getting another's chart. They may mean different repositories by one name,
// and their prepare hooks may write different charts into one folder.
func keepChartsApart(all []*helmfile.Result) {
	prepared := slices.ContainsFunc(all, func(files *helmfile.Result) bool { return hasPrepareHook(&files.State) })
	for _, files := range all {
		declared := charts.InDeclaredOrder(files.Repositories)
		for _, release := range files.Releases {
			release.Chart.Declared = declared
			if prepared {
				release.Chart.PreparedFor = files.Environment
			}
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
			if err := s.keepSnapshots(ctx, taken); err != nil {
				return err
			}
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
	release *spec.Release
	chart   *charts.Chart
	inputs  spec.Inputs
	err     error
}

func (s *session) snapshot(ctx context.Context, release *spec.Release) snapshot {
	taken := snapshot{release: release}
	taken.chart, _ = s.sources().charts.ForRelease(ctx, release) // planning gets the error again
	taken.inputs, taken.err = release.Inputs(ctx)
	return taken
}

func (s *session) snapshots(ctx context.Context, state *spec.State) []snapshot {
	var taken []snapshot
	for _, release := range state.Selected {
		if release.Installed {
			taken = append(taken, s.snapshot(ctx, release))
		}
	}
	return taken
}

// keepSnapshots ties each release whose values have changed since its snapshot to the earlier ones.
// The others go on reading their files, which a presync hook may yet write.
func (s *session) keepSnapshots(ctx context.Context, taken []snapshot) error {
	var errs []error
	for _, before := range taken {
		release := before.release
		now := s.snapshot(ctx, release)
		if !reflect.DeepEqual(before.chart, now.chart) {
			errs = append(errs, fmt.Errorf("%s: the prepare hooks of a later environment change the chart of release %s in environment %s; "+
				"give each environment its own folder", release.Source, release, release.Chart.PreparedFor))
		}
		if (before.err == nil) == (now.err == nil) && reflect.DeepEqual(before.inputs, now.inputs) {
			continue
		}
		release.Inputs = func(context.Context) (spec.Inputs, error) {
			copied, err := copystructure.Copy(before.inputs)
			inputs, _ := copied.(spec.Inputs)
			return inputs, cmp.Or(before.err, err)
		}
	}
	return errors.Join(errs...)
}

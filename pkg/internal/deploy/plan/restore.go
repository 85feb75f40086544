package plan

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/helmright/helmright/pkg/internal/deploy/decide"
	"github.com/helmright/helmright/pkg/internal/deploy/objects"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube/gate"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/source/charts"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/internal/ui/diff"
	"github.com/helmright/helmright/pkg/report"
)

// ErrDamaged means that a saved plan does not hold together.
var ErrDamaged = errors.New("the plan is damaged; make a new one with `helmright diff --out`")

// Restore turns a saved plan back into a plan, and sets the Planner up to plan from it and not from files.
// The Planner's Clusters must take the contexts that the saved plan names.
func (p *Planner) Restore(saved *Saved) (*Plan, error) {
	state, err := saved.state()
	if err != nil {
		return nil, err
	}
	plan := &Plan{State: state}
	if plan.Graph, err = spec.Graph(state.Releases); err != nil {
		return nil, err
	}
	chartOf := map[*spec.Release]*charts.Chart{}
	for _, entry := range saved.Steps {
		step, err := entry.restore(saved, state)
		if err != nil {
			return nil, err
		}
		if step.cluster, err = p.Clusters(step.Release.Context); err != nil {
			return nil, err
		}
		step.ID.Context = step.cluster.Resolve(step.ID).Context
		chartOf[step.Release] = step.Chart
		plan.Steps = append(plan.Steps, step)
	}
	nameSteps(plan.Steps)
	saved.restoreTable(plan.Steps)
	given := p.Policy
	p.Policy = saved.Policy
	p.Policy.PendingGrace = given.PendingGrace
	p.Policy.ProtectData, p.Policy.AllowDataLoss = p.Policy.ProtectData || given.ProtectData, p.Policy.AllowDataLoss || given.AllowDataLoss
	p.Charts = func(_ context.Context, release *spec.Release) (*charts.Chart, error) {
		if chartOf[release] == nil {
			return nil, errors.New("the saved plan has no chart for it")
		}
		return chartOf[release], nil
	}
	return plan, nil
}

// restoreTable gives the steps their table and their moves.
func (s *Saved) restoreTable(steps []Step) {
	// A cluster may have another address here than where the plan was made.
	servers := map[string]string{}
	for i, step := range steps {
		servers[s.Steps[i].Cluster] = step.cluster.Server()
	}
	holdings := slices.Clone(s.Objects)
	for i, h := range holdings {
		holdings[i].Cluster = servers[h.Cluster]
	}
	table := objects.New(holdings)
	if s.Objects == nil {
		table = newTable(steps)
	}
	for i := range steps {
		step := &steps[i]
		step.table, step.Moves = table, table.Of(table.HoldingOf(step.cluster.Server(), step.ID))
		if s.Objects == nil {
			step.markPlainLosses()
		}
	}
}

// markPlainLosses is for a plan from before there were effects. Its reviewer saw what was removed, and so approved that much.
func (s *Step) markPlainLosses() {
	for i, c := range s.Changes {
		if _, moves := s.Moves.Out[keyOf(c)]; c.After == nil && !moves && s.mayLoseData() && gate.IsPlainLoss(*c.Before) {
			s.Changes[i].Effects = report.DestroysData
		}
	}
}

func (s *Saved) state() (*spec.State, error) {
	state := &spec.State{Environment: s.Environment, Files: make([]*spec.File, len(s.Files))}
	for i := range state.Files {
		state.Files[i] = &spec.File{}
	}
	for i, after := range s.Files {
		for _, at := range after {
			if at < 0 || at >= len(s.Files) {
				return nil, ErrDamaged
			}
			state.Files[i].After = append(state.Files[i].After, state.Files[at])
		}
	}
	for _, r := range s.Releases {
		release := &spec.Release{ID: r.ID, Source: r.Source, Needs: r.Needs, Installed: r.Installed, Enabled: r.Enabled}
		if r.File >= len(s.Files) {
			return nil, ErrDamaged
		} else if r.File >= 0 {
			release.File = state.Files[r.File]
		}
		state.Releases = append(state.Releases, release)
	}
	return state, nil
}

func (s savedStep) restore(saved *Saved, state *spec.State) (Step, error) {
	deploys := slices.Contains([]report.Action{report.Install, report.Upgrade, report.Recover}, s.Action)
	if s.Release >= len(state.Releases) || s.Chart >= len(saved.Charts) ||
		deploys && s.Rendered == nil && !s.Provisional || s.Rendered != nil && (s.Rendered.Chart == nil || slices.Contains(s.Rendered.Hooks, nil)) {
		return Step{}, ErrDamaged
	}
	step := Step{
		Release: &spec.Release{ID: s.ID, Enabled: true}, Undeclared: s.Release < 0, ID: s.ID, OwnerLabels: s.OwnerLabels, Found: s.Found,
		Decision: decide.Decision{Action: s.Action, Suspended: s.Suspended, AsInstall: s.AsInstall},
		cause:    s.Cause, Refusal: s.Refusal, Images: s.Images,
		Reason: s.Reason, Provisional: s.Provisional, Rendered: s.Rendered, Inputs: spec.Inputs{Values: s.Values, Patches: s.Patches},
	}
	if s.Release >= 0 {
		step.Release = state.Releases[s.Release]
	}
	if s.Chart >= 0 {
		step.Chart = saved.Charts[s.Chart]
	}
	step.Inputs.Patches.Dir = usableDir(s.Patches.Dir)
	step.Release.Options, step.Release.Hooks = s.Options, restoreHooks(s.Hooks)
	step.Release.Inputs = func(context.Context) (spec.Inputs, error) { return step.Inputs, nil }
	var changesErr, driftErr, namespaceErr error
	step.NamespaceChanges, namespaceErr = restoreChanges(s.NamespaceChanges)
	step.Changes, changesErr = restoreChanges(s.Changes)
	step.Drift, driftErr = restoreChanges(s.Drift)
	step.Defines = defined(step.Changes)
	return step, errors.Join(changesErr, driftErr, namespaceErr)
}

func restoreChanges(saved []savedChange) ([]diff.Change, error) {
	changes := make([]diff.Change, len(saved))
	for i, change := range saved {
		changes[i].Change = change.Change
		for text, side := range map[*string]**manifest.Object{&change.Before: &changes[i].Before, &change.After: &changes[i].After} {
			objects, err := manifest.Parse(*text)
			if err != nil {
				return nil, ErrDamaged
			}
			if len(objects) > 0 {
				objects[0].Namespace = change.Namespace
				*side = &objects[0]
			}
		}
		if changes[i].Before == nil && changes[i].After == nil {
			return nil, ErrDamaged
		}
	}
	return changes, nil
}

// CheckFresh returns a restored plan in which each step has failed whose release has moved on since it was saved.
func (p *Plan) CheckFresh(ctx context.Context) *Plan {
	saved := make(map[*spec.Release]storage.Summary, len(p.Steps))
	for _, step := range p.Steps {
		saved[step.Release] = step.Found
	}
	return p.Survey(ctx, 0, func(step Step, _ *storage.History) Step {
		if step.Err == nil {
			step.Err = checkFresh(step, saved[step.Release])
		}
		return step
	})
}

func checkFresh(step Step, was storage.Summary) error {
	switch now := step.Found; {
	// A release that the plan only lists is not its business.
	case step.Undeclared && !step.Writes():
		return nil
	case step.Decision.Suspended && !now.Suspension.Holds(time.Now()):
		return errors.New("its suspension has ended since the plan was saved; make a new plan")
	case now.Status != was.Status || now.Revision != was.Revision:
		return fmt.Errorf("it has moved from %s to %s since the plan was saved; make a new plan", describe(was), describe(now))
	case now.UID != was.UID:
		return errors.New("it was installed anew since the plan was saved; make a new plan")
	case step.Undeclared && now.OwnerLabels != was.OwnerLabels:
		return errors.New("its owner labels have changed since the plan to prune it was saved; make a new plan")
	}
	return nil
}

func describe(found storage.Summary) string {
	if found.Revision == 0 {
		return string(found.Status)
	}
	return fmt.Sprintf("revision %d (%s)", found.Revision, found.Status)
}

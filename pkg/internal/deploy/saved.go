package deploy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"filippo.io/age"

	"github.com/helmright/helmright/pkg/internal/deploy/check"
	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/deploy/planfile"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/report"
)

// PlanOutput says where a plan is saved.
type PlanOutput struct {
	Path string
	// Recipients can open the plan. With none, it is not encrypted, and may hold no secret.
	Recipients []age.Recipient
}

// SavedPlan is a plan that was read from a file.
type SavedPlan struct {
	path string
	file *planfile.File
}

// OpenPlan reads a saved plan, which identities decrypt if need be.
func OpenPlan(path string, identities []age.Identity) (*SavedPlan, error) {
	file, err := planfile.Read(path, identities)
	if errors.Is(err, planfile.ErrEncrypted) {
		return nil, fmt.Errorf("%s: %w; name the file of an age key with --identity, or put the key in HELMRIGHT_AGE_KEY", path, err)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return &SavedPlan{path: path, file: file}, nil
}

// Environment names those that the plan was made for.
func (s *SavedPlan) Environment() string { return s.file.Plan.Environment }

// Environments lists the environments of the plan's releases, sorted.
func (s *SavedPlan) Environments() []string {
	var names []string
	for _, step := range s.file.Plan.Steps {
		names = append(names, step.Environment)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// DeploySaved is Deploy for a plan that was made earlier. kubeContext, if set, replaces the plan's contexts.
func (d *Deployer) DeploySaved(ctx context.Context, saved *SavedPlan, kubeContext string, options Options) ([]report.Release, error) {
	d.Masker.Import(saved.file.Secrets)
	if err := d.Clusters.match(ctx, saved.file.Plan, kubeContext); err != nil {
		return nil, err
	}
	p := d.pipeline(options)
	p.saved = true
	planned, err := p.planner.Resume(ctx, saved.file.Plan, saved.file.Sources)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", saved.path, err)
	}
	origin := provenanceOf(ctx, d.Run(), &spec.State{})()
	origin.Commit, origin.Dirty = saved.file.Commit, saved.file.Dirty
	err = p.carryOut(ctx, planned, func() spec.Provenance { return origin }, nil)
	return p.rows(), err
}

// ShowSaved prints a saved plan as it was printed when it was made. It asks no cluster.
func (d *Deployer) ShowSaved(ctx context.Context, saved *SavedPlan, options Options) ([]report.Release, error) {
	d.Masker.Import(saved.file.Secrets)
	p := d.pipeline(options)
	shown := *saved.file.Plan
	shown.Preflight = false // its results are in the steps
	err := p.carryOut(ctx, &shown, nil, nil)
	return p.rows(), err
}

func (p *pipeline) save(ctx context.Context, planned *plan.Plan, origin spec.Provenance) error {
	sources, err := p.planner.Export(ctx, planned)
	if err != nil {
		return err
	}
	file := planfile.File{Created: time.Now().UTC(), Plan: planned, Sources: sources, Commit: origin.Commit, Dirty: origin.Dirty}
	if len(p.Save.Recipients) > 0 {
		file.Secrets = p.Masker.Export()
	} else if err := check.Enforce(check.Unencrypted(p.secretHolders(planned, sources)), check.BeforeRun); err != nil {
		return err
	}
	if err := planfile.Write(p.Save.Path, file, p.Save.Recipients); err != nil {
		return err
	}
	p.Log.Info("saved the plan; carry it out with: helmright apply --plan " + p.Save.Path)
	return nil
}

// secretHolders names the releases that have a secret in their step, or in what it was planned from.
func (p *pipeline) secretHolders(planned *plan.Plan, sources []plan.Source) []string {
	var names []string
	for i, step := range planned.Steps {
		if p.Masker.For(step.Name).Holds([]any{step, sources[i]}) {
			names = append(names, step.Name)
		}
	}
	return names
}

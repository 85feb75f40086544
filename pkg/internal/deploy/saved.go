package deploy

import (
	"context"
	"errors"
	"fmt"
	"time"

	"filippo.io/age"

	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/deploy/planfile"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/report"
)

// PlanOutput says where a plan is saved.
type PlanOutput struct {
	Path string
	// Recipients can open the plan. With none, it is not encrypted.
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

// Environment is the one that the plan was made for.
func (s *SavedPlan) Environment() string { return s.file.Plan.Environment }

// DeploySaved is Deploy for a plan that was made earlier. kubeContext, if set, replaces the plan's contexts.
func (d *Deployer) DeploySaved(ctx context.Context, saved *SavedPlan, kubeContext string, options Options) ([]report.Release, error) {
	d.Masker.Import(saved.file.Secrets)
	if err := d.Clusters.match(ctx, saved.file.Clusters, kubeContext); err != nil {
		return nil, err
	}
	p := d.pipeline(options)
	p.saved = true
	planned, err := p.planner.Restore(saved.file.Plan)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", saved.path, err)
	}
	origin := provenanceOf(ctx, d.Run(), planned.State)()
	origin.Commit, origin.Dirty = saved.file.Commit, saved.file.Dirty
	p.provenance = func() spec.Provenance { return origin }
	err = p.carryOut(ctx, planned.CheckFresh(ctx), nil)
	return p.rows(), err
}

func (p *pipeline) save(ctx context.Context, planned *plan.Plan) (err error) {
	file := planfile.File{Created: time.Now().UTC(), Clusters: map[string]kube.Identity{}}
	for _, step := range planned.Steps {
		if _, known := file.Clusters[step.Release.Context]; !known {
			if file.Clusters[step.Release.Context], err = p.Clusters.identify(ctx, step.Release.Context); err != nil {
				return err
			}
		}
	}
	if file.Plan, err = p.planner.Save(ctx, planned); err != nil {
		return err
	}
	origin := provenanceOf(ctx, p.Run(), planned.State)()
	file.Commit, file.Dirty = origin.Commit, origin.Dirty
	file.Secrets = p.Masker.Export()
	if err := planfile.Write(p.Save.Path, file, p.Save.Recipients); err != nil {
		return err
	}
	if len(p.Save.Recipients) == 0 {
		p.Log.Warn(p.Save.Path + " is not encrypted, and holds every secret of these releases; encrypt it with --encrypt-to")
	}
	p.Log.Info("saved the plan; carry it out with: helmright apply --plan " + p.Save.Path)
	return nil
}

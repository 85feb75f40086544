package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"filippo.io/age"
	"github.com/spf13/pflag"

	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/deploy/planfile"
	"github.com/helmright/helmright/pkg/internal/kube"
)

// planSaver checks the flags for saving before any work, and returns nil if no plan is to be saved.
func (p *pipeline) planSaver() (func(context.Context, *plan.Planner, *plan.Plan) error, error) {
	switch {
	case p.identity != "":
		return nil, errors.New("--identity opens an encrypted plan; give that with --plan")
	case p.planOut == "" && len(p.recipients) > 0:
		return nil, errors.New("--encrypt-to encrypts a saved plan; name its file with --out")
	case p.planOut == "":
		return nil, nil
	}
	var recipients []age.Recipient
	if len(p.recipients) > 0 {
		var err error
		// The parser's message is left out, in case a private key was given by mistake.
		if recipients, err = age.ParseRecipients(strings.NewReader(strings.Join(p.recipients, "\n"))); err != nil {
			return nil, errors.New("--encrypt-to takes an age public key, which begins with age1")
		}
	}
	if err := checkWritable(p.planOut); err != nil {
		return nil, fmt.Errorf("--out: %w", err)
	}
	return func(ctx context.Context, planner *plan.Planner, planned *plan.Plan) error {
		if err := p.savePlan(ctx, planner, planned, recipients); err != nil {
			return fmt.Errorf("save the plan to %s: %w", p.planOut, err)
		}
		return nil
	}, nil
}

func (p *pipeline) savePlan(ctx context.Context, planner *plan.Planner, planned *plan.Plan, recipients []age.Recipient) (err error) {
	file := planfile.File{Created: time.Now().UTC(), Clusters: map[string]kube.Identity{}}
	for _, step := range planned.Steps {
		if _, known := file.Clusters[step.Release.Context]; !known {
			if file.Clusters[step.Release.Context], err = p.identify(ctx, step.Release.Context); err != nil {
				return err
			}
		}
	}
	if file.Plan, err = planner.Save(ctx, planned); err != nil {
		return err
	}
	file.Secrets = p.masker.Export()
	if err := planfile.Write(p.planOut, file, recipients); err != nil {
		return err
	}
	if len(recipients) == 0 {
		p.log.Warn(p.planOut + " is not encrypted, and holds every secret of these releases; encrypt it with --encrypt-to")
	}
	p.log.Info("saved the plan; carry it out with: helmright apply --plan " + p.planOut)
	return nil
}

func (a *app) identify(ctx context.Context, context string) (kube.Identity, error) {
	client, err := a.client(context)
	if err != nil {
		return kube.Identity{}, err
	}
	return client.Cluster.Identity(ctx)
}

// flagsWithPlan are those that do not change what a saved plan does.
var flagsWithPlan = strings.Fields(`plan identity environment kubeconfig kube-context interactive concurrency detailed-exitcode
	fail-fast preflight pending-grace lock-timeout deadline report report-file quiet debug log-level color no-color
	context output suppress suppress-secrets show-secrets strip-trailing-cr skip-diff-on-install suppress-diff`)

func (p *pipeline) fromSavedPlan(ctx context.Context) error {
	file, err := p.readPlan()
	if err != nil {
		return err
	}
	p.environment = file.Plan.Environment
	p.masker.Import(file.Secrets)
	if p.printer, err = p.diffPrinter(); err != nil {
		return err
	}
	if err := p.matchClusters(ctx, file.Clusters); err != nil {
		return err
	}
	planner := p.planner()
	planned, err := planner.Restore(file.Plan)
	if err != nil {
		return fmt.Errorf("%s: %w", p.planIn, err)
	}
	for _, step := range planned.Steps {
		step.Release.Options.SuppressDiff = step.Release.Options.SuppressDiff || p.fileRequest.Overrides.SuppressDiff
	}
	planned.CheckFresh(ctx)
	return p.carryOut(ctx, planner, planned, nil)
}

func (p *pipeline) readPlan() (*planfile.File, error) {
	var errs []error
	p.cmd.Flags().Visit(func(flag *pflag.Flag) {
		if !slices.Contains(flagsWithPlan, flag.Name) {
			errs = append(errs, fmt.Errorf("--%s cannot change a saved plan; give it to `helmright diff --out` instead", flag.Name))
		}
	})
	identities, err := p.identities()
	if err := errors.Join(append(errs, err)...); err != nil {
		return nil, err
	}
	file, err := planfile.Read(p.planIn, identities)
	switch asked := p.fileRequest.Environment; {
	case errors.Is(err, planfile.ErrEncrypted):
		return nil, fmt.Errorf("%s: %w; name the file of an age key with --identity, or put the key in HELMRIGHT_AGE_KEY", p.planIn, err)
	case err != nil:
		return nil, fmt.Errorf("%s: %w", p.planIn, err)
	case asked != "" && asked != file.Plan.Environment:
		return nil, fmt.Errorf("%s is a plan for environment %s, not %s", p.planIn, file.Plan.Environment, asked)
	}
	return file, nil
}

func (p *pipeline) identities() ([]age.Identity, error) {
	origin, keys := "HELMRIGHT_AGE_KEY", os.Getenv("HELMRIGHT_AGE_KEY")
	if p.identity != "" {
		content, err := os.ReadFile(p.identity)
		if err != nil {
			return nil, fmt.Errorf("--identity: %w", err)
		}
		origin, keys = p.identity, string(content)
	} else if keys == "" {
		return nil, nil
	}
	identities, err := age.ParseIdentities(strings.NewReader(keys))
	if err != nil {
		return nil, fmt.Errorf("%s holds no age private key, as age-keygen writes it", origin)
	}
	return identities, nil
}

// matchClusters finds each of the plan's clusters in this kubeconfig, where its context may have another name.
func (p *pipeline) matchClusters(ctx context.Context, clusters map[string]kube.Identity) error {
	p.contextAliases = map[string]string{}
	override := cmp.Or(p.fileRequest.KubeContext, os.Getenv("HELMFILE_KUBE_CONTEXT"))
	for _, name := range slices.Sorted(maps.Keys(clusters)) {
		if override != "" || !p.contexts().Has(name) {
			p.contextAliases[name] = override
		}
		found, err := p.identify(ctx, name)
		if err != nil {
			return err
		}
		if !found.Same(clusters[name]) {
			return fmt.Errorf("the plan was made for another cluster (at %s) than this one (at %s); choose the right one with --kube-context or --kubeconfig",
				clusters[name].Server, found.Server)
		}
	}
	return nil
}

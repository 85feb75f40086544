// Package deploy does the work of the commands that use a cluster. It has releases planned, shows
// the plan, asks, has it executed, and returns the report. It takes spec.Stages from any source, and
// knows neither the file format nor the command line. It reaches a cluster through the packages below it.
package deploy

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/helmright/helmright/pkg/internal/deploy/execute"
	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/deploy/planner"
	"github.com/helmright/helmright/pkg/internal/deploy/query"
	"github.com/helmright/helmright/pkg/internal/helm/action"
	"github.com/helmright/helmright/pkg/internal/helm/render"
	"github.com/helmright/helmright/pkg/internal/helmfile/hooks"
	"github.com/helmright/helmright/pkg/internal/kube/lease"
	"github.com/helmright/helmright/pkg/internal/redact"
	"github.com/helmright/helmright/pkg/internal/source/charts"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/internal/ui"
)

// Deployer holds what the functions of this package work with.
type Deployer struct {
	Clusters *Clusters
	Charts   *charts.Resolver
	Console  *ui.Console
	Log      *slog.Logger
	Masker   *redact.Masker
	// Environ gives the variables that point a hook at a context of the kubeconfig.
	Environ func(kubeContext string) ([]string, error)
	// run is made when it is first asked for.
	run     lease.Holder
	runOnce sync.Once
	// Confirm, if set, asks the user a question before the cluster is changed.
	Confirm func(ctx context.Context, question string) (bool, error)
	// ConfirmLoss, if set, asks before a destroy deletes data. Confirm takes its place.
	ConfirmLoss func(ctx context.Context, question string) (bool, error)
}

// Run is this run, as its Leases, its revisions and its report name it.
func (d *Deployer) Run() lease.Holder {
	d.runOnce.Do(func() { d.run = lease.Self() })
	return d.run
}

// Limits bound how releases are run.
type Limits struct {
	// Concurrency is the most releases to work on at once. Zero is no limit.
	Concurrency int
	// LockTimeout is how long to wait for another run that holds a release's Lease.
	LockTimeout time.Duration
	// FailFast starts no release after one has failed.
	FailFast bool
}

func (d *Deployer) planner(settings plan.Settings, limits Limits) *planner.Planner {
	return &planner.Planner{Settings: settings, Concurrency: limits.Concurrency, Charts: d.Charts.ForRelease, Clusters: d.Clusters.forPlanner}
}

// Query returns what answers questions about the releases in the clusters.
func (d *Deployer) Query() *query.Querier {
	return &query.Querier{
		Clients: d.Clusters.client, Clusters: d.Clusters.forPlanner, Charts: d.Charts, Console: d.Console, Log: d.Log, Masker: d.Masker,
	}
}

func (d *Deployer) runner(planner *planner.Planner, limits Limits) *execute.Runner {
	return &execute.Runner{
		Planner: planner, Clients: d.Clusters.client, Hooks: d.Hooks(),
		Progress: d.Console, Log: d.Log, Holder: d.Run(),
		LockTimeout: limits.LockTimeout, Concurrency: limits.Concurrency, FailFast: limits.FailFast,
	}
}

// locate finds the cluster and namespace of each selected release, for work that renders nothing.
func (d *Deployer) locate(stages spec.Stages, limits Limits) (*plan.Plan, *execute.Runner, error) {
	planner := d.planner(plan.Settings{Mode: plan.Apply}, limits)
	located, err := planner.Locate(stages)
	return located, d.runner(planner, limits), err
}

// Render renders a release with its cluster's capabilities, and fails if the cluster lacks one of its kinds.
func (d *Deployer) Render(ctx context.Context, release *spec.Release, asUpgrade bool) (*render.Rendered, error) {
	return d.planner(plan.Settings{Mode: plan.Apply}, Limits{}).Render(ctx, release, asUpgrade)
}

// Hooks returns the runner of the release files' hooks.
func (d *Deployer) Hooks() hooks.Runner {
	environ := func(kubeContext string) ([]string, error) { return d.Environ(d.Clusters.actual(kubeContext)) }
	return hooks.Runner{Log: d.Log, Apply: d.applyManifests, Environ: environ, Ran: d.Charts.ForgetLocal}
}

// applyManifests serves the kubectlApply hooks.
func (d *Deployer) applyManifests(ctx context.Context, id spec.ID, manifests string) error {
	client, err := d.Clusters.client(id.Context)
	if err != nil {
		return err
	}
	log := d.Log
	if id.Name != "" {
		log = log.With("release", id.String())
	}
	return action.ApplyUnmanaged(ctx, client, client.Resolve(id), log, manifests)
}

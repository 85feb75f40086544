package deploy

import (
	"context"
	"slices"

	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube/wait"
	"github.com/helmright/helmright/pkg/report"
)

// checkHealth judges the objects of a release's newest revision as a wait would, with its Jobs.
func (d *Deployer) checkHealth(ctx context.Context, step plan.Step, history *storage.History) (wait.Checkup, error) {
	if history.Status.Gone() {
		return wait.Checkup{Health: report.Missing, Cause: "the release is not installed"}, nil
	}
	client, err := d.Clusters.client(step.Release.Context)
	if err != nil {
		return wait.Checkup{}, err
	}
	apis, err := client.Cluster.APIs(ctx)
	if err != nil {
		return wait.Checkup{}, err
	}
	client.LearnStoredSecrets(history, nil)
	objects, err := client.Parser(apis, step.ID.Namespace).Stored(history.Newest().Manifest)
	if err != nil {
		return wait.Checkup{}, err
	}
	for _, object := range objects {
		if !object.Served() {
			return wait.Checkup{Health: report.Missing, Cause: "the cluster no longer has the kind of " + object.Key().String()}, nil
		}
	}
	options, waiter := step.Release.Options, client.Waiter()
	options.WaitForJobs = true
	waiter.Notice = func(text string) { d.Log.Warn(text) }

	targets := wait.TargetsOf(helm.Lasting(options, objects))
	judged := slices.Concat(wait.Usual(options, targets), helm.LastingRuleGoals(step.ID, options, objects, apis))
	others := wait.Uncovered(targets, judged)
	for _, complaint := range waiter.Complaints(ctx, others) {
		d.Log.Warn(complaint, "release", step.Name)
	}
	return waiter.Check(ctx, append(judged, wait.Present(others)...))
}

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
func (d *Deployer) checkHealth(ctx context.Context, step plan.Step, history *storage.History) (wait.HealthStatus, error) {
	if history.Status.Gone() {
		return wait.HealthStatus{Health: report.Missing, Cause: "the release is not installed"}, nil
	}
	client, err := d.Clusters.client(step.Release.Context)
	if err != nil {
		return wait.HealthStatus{}, err
	}
	apis, err := client.Cluster.APIs(ctx)
	if err != nil {
		return wait.HealthStatus{}, err
	}
	client.LearnStoredSecrets(history, nil)
	objects, err := client.Parser(apis, step.ID.Namespace).Stored(history.Newest().Manifest)
	if err != nil {
		return wait.HealthStatus{}, err
	}
	for _, object := range objects {
		if !object.Served() {
			return wait.HealthStatus{Health: report.Missing, Cause: "the cluster no longer has the kind of " + object.Key().String()}, nil
		}
	}
	options, waiter := step.Release.Options, client.Waiter()
	options.WaitForJobs = true
	waiter.Notice = func(text string) { d.Log.Warn(text) }

	targets := wait.TargetsOf(helm.ExpectedObjects(options, objects))
	judged := slices.Concat(wait.ReadyGoals(options, targets), helm.ExpectedRuleGoals(step.ID, options, objects, apis))
	others := wait.TargetsWithoutGoal(targets, judged)
	for _, complaint := range waiter.NotReadyWarnings(ctx, others) {
		d.Log.Warn(complaint, "release", step.Name)
	}
	return waiter.Check(ctx, append(judged, wait.ExistenceGoals(others)...))
}

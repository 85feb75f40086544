package query

import (
	"context"
	"slices"

	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube/wait"
	"github.com/helmright/helmright/pkg/report"
)

// health is what a release's objects say.
type health struct {
	wait.HealthStatus
	// warnings describes the objects that are not ready, and that no wait would judge.
	warnings []string
}

func missing(cause string) health {
	return health{HealthStatus: wait.HealthStatus{Health: report.Missing, Cause: cause}}
}

// checkHealth judges the objects of a release's newest revision as a wait would, with its Jobs.
func (q *Querier) checkHealth(ctx context.Context, step plan.Step, history *storage.History) (health, error) {
	if history.Status.Gone() {
		return missing("the release is not installed"), nil
	}
	client, err := q.Clients(step.Declared.Context)
	if err != nil {
		return health{}, err
	}
	apis, err := client.Cluster.APIs(ctx)
	if err != nil {
		return health{}, err
	}
	client.LearnStoredSecrets(history, nil)
	objects, err := client.Parser(apis, step.ID.Namespace).Stored(history.Newest().Manifest)
	if err != nil {
		return health{}, err
	}
	for _, object := range objects {
		if !object.Served() {
			return missing("the cluster no longer has the kind of " + object.Key().String()), nil
		}
	}
	options := step.Options
	options.WaitForJobs = true
	waiter := client.Waiter()
	waiter.Notice = func(text string) { q.Log.Warn(text) }

	targets := wait.TargetsOf(helm.ExpectedObjects(options, objects))
	judged := slices.Concat(wait.ReadyGoals(options, targets), helm.ExpectedRuleGoals(step.ID, options, objects, apis))
	others := wait.TargetsWithoutGoal(targets, judged)
	found := health{warnings: waiter.NotReadyWarnings(ctx, others)}
	for _, warning := range found.warnings {
		q.Log.Warn(warning, "release", step.Name)
	}
	found.HealthStatus, err = waiter.Check(ctx, append(judged, wait.ExistenceGoals(others)...))
	return found, err
}

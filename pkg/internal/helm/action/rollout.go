package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/wait"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// awaitRollout waits for what the release asks for: its objects under `wait`, those that kubedog mode tracks, and its waitFor rules.
func (a *attempt) awaitRollout(ctx context.Context) error {
	if a.DryRun {
		return nil
	}
	objects, health, timeout := a.present(), a.Options.Health, a.Options.Timeout
	targets := wait.TargetsOf(objects)
	goals, err := a.ruleGoals(ctx, objects)
	if err != nil {
		return err
	}
	tracked := wait.TrackedGoals(health, targets)
	if !helm.WaitsForRollout(a.Options) {
		if err := a.track(ctx, tracked); err != nil {
			return err
		}
		return a.awaitGoals(ctx, timeout, goals)
	}
	if len(tracked) > 0 {
		timeout = min(timeout, cmp.Or(health.TrackTimeout, timeout))
	}
	goals = append(wait.Merge(a.readyGoals(targets, goals), tracked), goals...)
	if err := a.awaitGoals(ctx, timeout, goals); err != nil || health.TrackMode == spec.TrackLegacy {
		return err
	}
	for _, warning := range a.waiter().NotReadyWarnings(ctx, wait.TargetsWithoutGoal(targets, goals)) {
		a.Log.Warn(warning)
	}
	return nil
}

// readyGoals returns the goals of `wait`, and those that keep it from passing what this write has broken.
// A custom resource that has a waitFor rule is judged by that, and not by what it was before.
func (a *attempt) readyGoals(targets []wait.Target, rules []wait.Goal) []wait.Goal {
	goals := wait.ReadyGoals(a.Options, targets)
	if a.Options.Health.TrackMode == spec.TrackLegacy {
		return goals
	}
	updates := wait.Without(wait.UpdateGoals(a.updates()), rules)
	if a.Options.Helm4 {
		goals = append(goals, updates...)
	} else {
		goals = wait.Merge(goals, updates)
	}
	if !a.Options.WaitForJobs && !a.Options.Health.IgnoreFailedJobs {
		goals = append(goals, wait.JobFailureGoals(a.newJobs())...)
	}
	return goals
}

// updates lists the objects as they were before the write.
func (a *attempt) updates() []wait.Update {
	var updates []wait.Update
	for i, object := range a.wanted {
		if a.live[i] == nil {
			continue
		}
		update := wait.Update{Target: wait.TargetOf(object), Before: a.live[i]}
		good, wasGood := a.stored.good[object.Key()]
		changes := func(tried kube.Object) bool { return !reflect.DeepEqual(tried.Body["spec"], good.Body["spec"]) }
		if wasGood && slices.ContainsFunc(a.stored.tried[object.Key()], changes) {
			update.TriedSince = a.history.SinceLastGood()[1].Info.LastDeployed.Time
		}
		updates = append(updates, update)
	}
	return updates
}

// newJobs lists the Jobs that the last good revision lacks, or has with other pods. The failure of an older Job is not this write's.
func (a *attempt) newJobs() []wait.Target {
	template := func(job kube.Object) any {
		found, _, _ := unstructured.NestedFieldNoCopy(job.Body, "spec", "template")
		return found
	}
	return wait.TargetsOf(slices.DeleteFunc(a.present(), func(object kube.Object) bool {
		return object.Kind != "Job" || reflect.DeepEqual(template(a.stored.good[object.Key()]), template(object))
	}))
}

func (w *Writer) awaitGoals(ctx context.Context, timeout time.Duration, goals []wait.Goal) error {
	if len(goals) == 0 {
		return nil
	}
	return w.wait(ctx, timeout, func(ctx context.Context, waiter wait.Waiter) error { return waiter.Until(ctx, goals) })
}

// track is the wait of trackMode kubedog alone. With `trackFailOnError: false`, its failure is a warning.
func (a *attempt) track(ctx context.Context, goals []wait.Goal) error {
	earlier := a.Diagnosis
	err := a.awaitGoals(ctx, cmp.Or(a.Options.Health.TrackTimeout, spec.DefaultTimeout), goals)
	if err == nil || a.Options.Health.TrackFailOnError || a.interrupted() != nil || ctx.Err() != nil {
		return err
	}
	a.Diagnosis = earlier
	a.Log.Warn(fmt.Sprintf("%v; this is no failure, because trackFailOnError is false", err))
	return nil
}

func (a *attempt) ruleGoals(ctx context.Context, objects []kube.Object) ([]wait.Goal, error) {
	rules := slices.Clone(a.Options.Health.WaitFor)
	if len(rules) == 0 {
		return nil, nil
	}
	for i, rule := range rules {
		// The rules were written for the chart as it is now, and an earlier revision need not have what they name.
		// A rule that matches a wanted object is optional too, because driftIgnore may let that object stay missing.
		rules[i].Optional = rule.Optional || a.pending == spec.PendingRollback || wait.MatchesAny(rule, a.wanted)
	}
	var goals []wait.Goal
	var errs []error
	// The release's own CRDs, or an operator, may have brought a rule's kind since the APIs were last read.
	for _, since := range []time.Time{{}, time.Now()} {
		apis, err := a.Cluster.APIsSince(ctx, since)
		if err != nil {
			return nil, err
		}
		goals, errs = wait.RuleGoals(rules, objects, apis, a.ID.Namespace)
		if len(errs) == 0 {
			break
		}
	}
	return goals, errors.Join(errs...)
}

package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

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
	goals = append(wait.Merge(wait.ReadyGoals(a.Options, targets), tracked), goals...)
	if err := a.awaitGoals(ctx, timeout, goals); err != nil || health.TrackMode == spec.TrackLegacy {
		return err
	}
	for _, warning := range a.waiter().NotReadyWarnings(ctx, wait.TargetsWithoutGoal(targets, goals)) {
		a.Log.Warn(warning)
	}
	return nil
}

func (a *attempt) awaitGoals(ctx context.Context, timeout time.Duration, goals []wait.Goal) error {
	if len(goals) == 0 {
		return nil
	}
	return a.wait(ctx, timeout, func(ctx context.Context, waiter wait.Waiter) error { return waiter.Until(ctx, goals) })
}

// track is the wait of trackMode kubedog alone. As in helmfile, its failure is a warning unless the file says trackFailOnError.
func (a *attempt) track(ctx context.Context, goals []wait.Goal) error {
	earlier := a.Diagnosis
	err := a.awaitGoals(ctx, cmp.Or(a.Options.Health.TrackTimeout, spec.DefaultTimeout), goals)
	if err == nil || a.Options.Health.TrackFailOnError || a.interrupted() != nil || ctx.Err() != nil {
		return err
	}
	a.Diagnosis = earlier
	a.Log.Warn(fmt.Sprintf("%v; trackFailOnError would make this a failure", err))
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

package action

import (
	"context"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube/wait"
)

// AwaitReady waits until the newest revision is wholly ready, as under `wait` and its waitFor rules. It writes nothing.
func (w *Writer) AwaitReady(ctx context.Context, history *storage.History) error {
	ready, rules, err := w.storedGoals(ctx, history)
	if err != nil {
		return err
	}
	return w.awaitGoals(ctx, w.Options.Timeout, slices.Concat(ready, rules))
}

// AwaitBroken waits for those objects of the newest revision that serve nobody, until they are ready. It writes nothing.
// A workload that still has a ready pod is left alone, so that one bad pod does not hold up other releases.
func (w *Writer) AwaitBroken(ctx context.Context, history *storage.History) error {
	goals, _, err := w.storedGoals(ctx, history)
	if err != nil {
		return err
	}
	status, err := w.client.Waiter().Check(ctx, goals)
	if apierrors.IsForbidden(err) {
		return nil // A run that changes nothing needs no permission on the release's objects.
	}
	if err != nil {
		return err
	}
	goals = slices.DeleteFunc(goals, func(goal wait.Goal) bool { return !slices.Contains(status.Broken, goal.Target) })
	return w.awaitGoals(ctx, w.Options.Timeout, goals)
}

// Soak fails unless the newest revision stays ready for the duration, with no restart of a container. It writes nothing.
func (w *Writer) Soak(ctx context.Context, history *storage.History, duration time.Duration) error {
	ready, rules, err := w.storedGoals(ctx, history)
	if err != nil {
		return err
	}
	goals := slices.Concat(ready, rules)
	if err := w.awaitGoals(ctx, w.Options.Timeout, goals); err != nil {
		return err
	}
	w.Activity(fmt.Sprintf("soaking for %s", duration))
	err = w.wait(ctx, duration+w.Options.Timeout, func(ctx context.Context, waiter wait.Waiter) error {
		return waiter.Soak(ctx, goals, duration)
	})
	if err == nil {
		// The soak has let pods take their time that an autoscaler added.
		err = w.awaitGoals(ctx, w.Options.Timeout, goals)
	}
	if err != nil {
		return fmt.Errorf("the soak failed: %w", err)
	}
	return nil
}

// storedGoals returns the goals that `wait` and waitFor have for the objects of the newest revision.
func (w *Writer) storedGoals(ctx context.Context, history *storage.History) (ready, rules []wait.Goal, err error) {
	if history.Newest() == nil {
		return nil, nil, fmt.Errorf("release %s is not installed", w.ID.Name)
	}
	apis, err := w.Cluster.APIs(ctx)
	if err != nil {
		return nil, nil, err
	}
	w.client.LearnStoredSecrets(history, nil) // A failure prints the logs of pods.
	objects, err := w.parser(apis).Stored(history.Newest().Manifest)
	if err != nil {
		return nil, nil, err
	}
	targets := wait.TargetsOf(helm.ExpectedObjects(w.Options, objects))
	return wait.ReadyGoals(w.Options, targets), helm.ExpectedRuleGoals(w.ID, w.Options, objects, apis), nil
}

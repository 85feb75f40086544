package plan

import (
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/wait"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/report"
)

// checkHealth refuses waitFor rules that match nothing, and warns if a release that stays as it is would not pass its wait now.
// A release that waits for nothing costs no request.
func (b *stepBuilder) checkHealth(ctx context.Context, waiter wait.Waiter) error {
	options := b.Release.Options
	if b.Rendered != nil && len(options.Health.WaitFor) > 0 {
		objects, _, err := b.read(b.Rendered, b.Rendered.Manifest)
		if err != nil {
			return err
		}
		return b.checkWaitRules(objects, b.Rendered.CRDs != "" || len(kube.ResourcesDefinedBy(objects)) > 0)
	}
	if b.Writes() || !helm.WaitsForRollout(options) && len(options.Health.WaitFor) == 0 && options.Health.TrackMode != spec.TrackKubedog {
		return nil
	}
	stream, _ := b.history.Baseline()
	objects, err := b.cluster.Parser(b.served, b.ID.Namespace).Stored(stream)
	if err == nil {
		err = b.checkWaitRules(objects, false)
	}
	if err == nil {
		b.noteUnhealthy(ctx, waiter, objects)
	}
	return err
}

// checkWaitRules lets a rule name a kind that the cluster lacks only if something is going to bring CRDs.
func (b *stepBuilder) checkWaitRules(objects []kube.Object, bringsCRDs bool) error {
	_, errs := wait.RuleGoals(b.Release.Options.Health.WaitFor, objects, b.expected, b.ID.Namespace)
	return errors.Join(slices.DeleteFunc(errs, func(err error) bool {
		bad, _ := errors.AsType[*wait.RuleError](err)
		return bad != nil && bad.Unserved && (bringsCRDs || b.expect.mayChange || len(b.Release.Needs) > 0)
	})...)
}

func (b *stepBuilder) noteUnhealthy(ctx context.Context, waiter wait.Waiter, objects []kube.Object) {
	options := b.Release.Options
	targets := wait.TargetsOf(helm.ExpectedObjects(options, objects))
	goals := wait.TrackedGoals(options.Health, targets)
	if helm.WaitsForRollout(options) {
		goals = wait.Merge(wait.ReadyGoals(options, targets), goals)
	}
	checkup, err := waiter.Check(ctx, append(goals, helm.ExpectedRuleGoals(b.ID, options, objects, b.served)...))
	switch {
	case apierrors.IsForbidden(err): // `diff` needs no permission on the release's objects
	case err != nil:
		b.noticef("unchanged, and its health is unknown: %v", err)
	case checkup.Health != report.Ready:
		b.cluster.LearnStoredSecrets(b.history, b.Inputs.Values)
		if checkup.Health == report.Missing {
			checkup.Cause += "; `apply --drift` restores the release's deleted objects"
		}
		b.noticef("unchanged, but not ready: %s", checkup.Cause)
	}
}

// readNamespaces begins one read of each namespace that a release is wanted in, so that it overlaps with the survey.
// The function that it returns fails the steps whose namespace is being deleted, in a plan that has not been handed out yet.
func (p *Planner) readNamespaces(ctx context.Context, located *Plan) func(*Plan) {
	var readers []Step
	numbers := map[namespaceID]int{}
	idOf := func(step Step) namespaceID { return namespaceID{step.cluster.Server(), step.ID.Namespace} }
	for _, step := range located.Steps {
		if _, known := numbers[idOf(step)]; !known && !p.Policy.Removes(step) {
			numbers[idOf(step)], readers = len(readers), append(readers, step)
		}
	}
	dying, read := make([]bool, len(readers)), make(chan struct{})
	go func() {
		defer close(read)
		kube.Parallel(len(readers), func(i int) {
			// A tenant may not read its own namespace, and any other failure is the survey's to report.
			live, _ := readers[i].cluster.Get(ctx, kube.NamespaceObject(readers[i].ID.Namespace))
			dying[i] = live != nil && live.GetDeletionTimestamp() != nil
		})
	}()
	return func(plan *Plan) {
		<-read
		for i, step := range plan.Steps {
			if number, known := numbers[idOf(step)]; known && dying[number] && step.Err == nil && !step.Decision.Suspended && !p.Policy.Removes(step) {
				plan.Steps[i].Err = fmt.Errorf("namespace %s is being deleted, and the release goes with it; run again once it is gone "+
					"(`kubectl describe namespace %[1]s` says what it is waiting for)", step.ID.Namespace)
			}
		}
	}
}

package action

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"helm.sh/helm/v3/pkg/release"
	helmtime "helm.sh/helm/v3/pkg/time"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/apply"
	"github.com/helmright/helmright/pkg/internal/kube/wait"
)

func deletedOn(hook *release.Hook, policy release.HookDeletePolicy) bool {
	return slices.Contains(hook.DeletePolicies, policy) || len(hook.DeletePolicies) == 0 && policy == release.HookBeforeHookCreation
}

// startedHook is a hook and the objects that stand for it in the cluster.
type startedHook struct {
	*release.Hook
	objects []kube.Object
}

// hookRunner runs a chart's hooks. With only its Writer set, it protects data and replaces what an earlier attempt left.
type hookRunner struct {
	*Writer
	deletion apply.DeletePolicy
	// firstTry is set when no failed attempt can have left a hook behind. One that is in the way is then an error, as in Helm.
	firstTry bool
	// steady holds the manifests of the kept hooks that have nothing random in them.
	steady []string
	// history has the hooks as they were last written. It may be nil.
	history  *storage.History
	showLogs bool
	skip     bool
}

// run runs the chart's hooks for an event by Helm's rules, and notes each start in the record.
func (w hookRunner) run(ctx context.Context, record *storage.Record, event release.HookEvent) error {
	if (w.skip || w.Options.NoHooks) && event != release.HookTest {
		return nil
	}
	var passed []startedHook
	var failure error
	for _, hook := range record.Hooks.On(event) {
		started := startedHook{Hook: hook}
		if failure = w.runHook(ctx, record, &started); failure == nil {
			passed = append(passed, started)
			continue
		}
		if _, named := errors.AsType[*wait.Error](failure); !named {
			failure = fmt.Errorf("%s %s: %w", hook.Kind, hook.Name, failure)
		}
		failure = fmt.Errorf("%s hook %w", event, failure)
		if w.interrupted() != nil || ctx.Err() != nil {
			return failure // the hook has not failed, and may be a migration that is still running
		}
		w.showHookLogs(ctx, started, release.HookOutputOnFailed)
		failure = errors.Join(failure, w.deleteHook(ctx, started, release.HookFailed))
		break
	}
	for _, started := range slices.Backward(passed) {
		w.showHookLogs(ctx, started, release.HookOutputOnSucceeded)
		failure = errors.Join(failure, w.deleteHook(ctx, started, release.HookSucceeded))
	}
	return failure
}

func (w hookRunner) runHook(ctx context.Context, record *storage.Record, hook *startedHook) error {
	if err := w.interrupted(); err != nil {
		return err
	}
	w.Activity(fmt.Sprintf("running hook %s %s", hook.Kind, hook.Name))
	objects, err := w.hookObjects(ctx, hook.Hook)
	if err != nil {
		return err
	}
	var fresh []kube.Object
	for _, object := range objects {
		stays, err := w.clearHook(ctx, hook.Hook, object)
		if err != nil {
			return err
		}
		if !stays {
			fresh = append(fresh, object)
		}
	}
	hook.LastRun = release.HookExecution{StartedAt: helmtime.Now(), Phase: release.HookPhaseRunning}
	if err := w.Records.Save(ctx, record); err != nil {
		return err
	}
	err = w.startHook(ctx, hook, fresh)
	hook.LastRun.CompletedAt, hook.LastRun.Phase = helmtime.Now(), release.HookPhaseSucceeded
	if err != nil {
		hook.LastRun.Phase = release.HookPhaseFailed
	}
	return err
}

// hookObjects reads a hook only as its turn comes, since an earlier one may have brought its kind.
// A delete hook whose API has been dropped is passed over, or the release could never be removed.
func (w hookRunner) hookObjects(ctx context.Context, hook *release.Hook) ([]kube.Object, error) {
	objects, err := w.resolve(ctx, hook.Manifest)
	if _, unserved := errors.AsType[*kube.UnservedError](err); !unserved || !slices.ContainsFunc(hook.Events, isDeleteEvent) {
		return objects, err
	}
	w.Log.Warn(fmt.Sprintf("skipped hook %s %s: %v", hook.Kind, hook.Name, err))
	return nil, nil
}

func isDeleteEvent(event release.HookEvent) bool {
	return event == release.HookPreDelete || event == release.HookPostDelete
}

// clearHook makes room for a hook's object, unless the one that is there has to stay in its place.
func (w hookRunner) clearHook(ctx context.Context, hook *release.Hook, object kube.Object) (stays bool, err error) {
	live, err := w.Objects.Get(ctx, object)
	if err != nil || live == nil {
		return false, err
	}
	isClaim := object.Kind == "PersistentVolumeClaim"
	policy := w.deletion
	switch {
	case object.IsCRD() || w.isOwnNamespace(object):
		return true, nil
	case helm.RunsPods(object.Kind):
		// It holds no data, and keeping it would pass the hook without running it.
		policy.AllowDataLoss = true
	case isClaim && w.Options.ReinstallIfForbidden:
		// This upgrade may yet turn out to be the start of a reinstall.
		policy.AllowDataLoss = false
	}
	// What a failed attempt left would otherwise be in the way of every later one.
	leftBehind := !w.firstTry && live.GetAnnotations()[release.HookAnnotation] != ""
	if !deletedOn(hook, release.HookBeforeHookCreation) && !leftBehind && (policy.AllowDataLoss || !apply.Protected(object, live)) {
		return false, fmt.Errorf("%s exists already; delete it, or add before-hook-creation to the hook's delete policy", object.Key())
	}
	switch deleted, err := w.Objects.Delete(ctx, object, live, policy); {
	case err != nil:
		return false, err
	case deleted:
		return false, w.awaitGone(ctx, w.Options.Timeout, object)
	// A random value, such as a password that is in use by now, must not be overwritten either.
	case isClaim || !slices.Contains(w.steady, hook.Manifest):
		return true, nil
	}
	return true, w.Objects.Update(ctx, object, apply.Merge{Wanted: apply.Body(object).Object, Live: live.Object, Replace: w.Options.Force})
}

func (w hookRunner) startHook(ctx context.Context, hook *startedHook, objects []kube.Object) error {
	for _, object := range objects {
		made, err := w.Objects.Create(ctx, object, apply.BodyWith(object, nil, map[string]any{helm.HookOfAnnotation: w.ID.Name}))
		if err == nil {
			object.Name = made.GetName()
		} else if !apierrors.IsAlreadyExists(err) { // it was absent just now, so that is a retry meeting its first try
			return err
		}
		hook.objects = append(hook.objects, object)
	}
	for _, object := range hook.objects {
		var err error
		if object.IsCRD() {
			err = w.awaitCRDs(ctx, []kube.Object{object})
		} else if helm.RunsPods(object.Kind) {
			err = w.wait(ctx, w.Options.Timeout, func(ctx context.Context, waiter wait.Waiter) error {
				return waiter.HookDone(ctx, wait.TargetOf(object))
			})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w hookRunner) deleteHook(ctx context.Context, hook startedHook, policy release.HookDeletePolicy) error {
	if !deletedOn(hook.Hook, policy) {
		return nil
	}
	for _, object := range hook.objects {
		live, err := w.Objects.Get(ctx, object)
		if err != nil {
			return err
		}
		if live == nil && w.DryRun {
			live = &unstructured.Unstructured{} // it was never made, but the permission to delete it can be tried
		}
		if live == nil || object.IsCRD() {
			continue
		}
		deleted, err := w.Objects.Delete(ctx, object, live, w.deletion)
		if deleted {
			err = w.awaitGone(ctx, w.Options.Timeout, object)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

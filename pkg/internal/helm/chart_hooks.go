package helm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"helm.sh/helm/v3/pkg/release"
	helmtime "helm.sh/helm/v3/pkg/time"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/kube/wait"
)

// hooksOf lists the hooks of an event in the order in which Helm runs them.
func hooksOf(hooks []*release.Hook, event release.HookEvent) []*release.Hook {
	picked := slices.DeleteFunc(slices.Clone(hooks), func(hook *release.Hook) bool { return !slices.Contains(hook.Events, event) })
	slices.SortStableFunc(picked, func(a, b *release.Hook) int {
		return cmp.Or(cmp.Compare(a.Weight, b.Weight), cmp.Compare(a.Name, b.Name))
	})
	return picked
}

func deletedOn(hook *release.Hook, policy release.HookDeletePolicy) bool {
	return slices.Contains(hook.DeletePolicies, policy) || len(hook.DeletePolicies) == 0 && policy == release.HookBeforeHookCreation
}

// startedHook is a hook and the objects that stand for it in the cluster.
type startedHook struct {
	*release.Hook
	objects []Object
}

// runHooks runs the chart's hooks for an event by Helm's rules, and notes each start in the record.
func (w *Writer) runHooks(ctx context.Context, record *Record, event release.HookEvent) error {
	if w.Options.NoHooks && event != release.HookTest {
		return nil
	}
	var passed []startedHook
	var failure error
	for _, hook := range hooksOf(record.Hooks, event) {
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

func (w *Writer) runHook(ctx context.Context, record *Record, hook *startedHook) error {
	if err := w.interrupted(); err != nil {
		return err
	}
	w.Activity(fmt.Sprintf("running hook %s %s", hook.Kind, hook.Name))
	objects, err := w.hookObjects(ctx, hook.Hook)
	if err != nil {
		return err
	}
	var fresh []Object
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
	if err := w.save(ctx, record); err != nil {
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
func (w *Writer) hookObjects(ctx context.Context, hook *release.Hook) ([]Object, error) {
	objects, err := w.resolve(ctx, hook.Manifest)
	if _, unserved := errors.AsType[*UnservedError](err); !unserved || !slices.ContainsFunc(hook.Events, isDeleteEvent) {
		return objects, err
	}
	w.Log.Warn(fmt.Sprintf("skipped hook %s %s: %v", hook.Kind, hook.Name, err))
	return nil, nil
}

func isDeleteEvent(event release.HookEvent) bool {
	return event == release.HookPreDelete || event == release.HookPostDelete
}

// clearHook makes room for a hook's object, unless the one that is there has to stay in its place.
func (w *Writer) clearHook(ctx context.Context, hook *release.Hook, object Object) (stays bool, err error) {
	live, err := w.live(ctx, object)
	switch isClaim := object.Kind == "PersistentVolumeClaim"; {
	case err != nil || live == nil:
		return false, err
	case isDefinition(object) || w.isOwnNamespace(object):
		return true, nil
	case isClaim && w.Options.ReinstallIfForbidden && !w.careful:
		// This upgrade may yet turn out to be the start of a reinstall.
		w.warnOfKept(object)
		return true, nil
	// A Job or Pod is never spared: it holds no data, and keeping it would pass the hook without running it.
	case !runsPods(object.Kind) && w.spares(object, live):
		// A random value, such as a password that is in use by now, must not be overwritten either.
		if isClaim || !slices.Contains(w.steadyHooks, hook.Manifest) {
			return true, nil
		}
		return true, w.change(ctx, object, merge{kind: object.groupVersionKind(), wanted: bodyOf(object).Object, live: live.Object})
	// What a failed attempt left would otherwise be in the way of every later one.
	case !deletedOn(hook, release.HookBeforeHookCreation) && (!w.retrying || live.GetAnnotations()[release.HookAnnotation] == ""):
		return false, fmt.Errorf("%s exists already; delete it, or add before-hook-creation to the hook's delete policy", object.Key())
	}
	if err := w.remove(ctx, object, live, metav1.DeletePropagationBackground); err != nil {
		return false, err
	}
	return false, w.awaitGone(ctx, w.Options.Timeout, object)
}

func (w *Writer) startHook(ctx context.Context, hook *startedHook, objects []Object) error {
	for _, object := range objects {
		made, err := w.create(ctx, object, marked(object, nil, map[string]any{HookOfAnnotation: w.ID.Name}))
		if err == nil {
			object.Name = made.GetName()
		} else if !apierrors.IsAlreadyExists(err) { // it was absent just now, so that is a retry meeting its first try
			return err
		}
		hook.objects = append(hook.objects, object)
	}
	for _, object := range hook.objects {
		var err error
		if isDefinition(object) {
			err = w.awaitDefinitions(ctx, []Object{object})
		} else if runsPods(object.Kind) {
			err = w.wait(ctx, w.Options.Timeout, func(ctx context.Context, waiter wait.Waiter) error {
				return waiter.HookDone(ctx, object.target())
			})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func runsPods(kind string) bool { return kind == "Job" || kind == "Pod" }

func (w *Writer) deleteHook(ctx context.Context, hook startedHook, policy release.HookDeletePolicy) error {
	if !deletedOn(hook.Hook, policy) {
		return nil
	}
	for _, object := range hook.objects {
		live, err := w.live(ctx, object)
		if err != nil {
			return err
		}
		if live == nil && w.dryRun != nil {
			live = &unstructured.Unstructured{} // it was never made, but the right to delete it can be tried
		}
		if live == nil || isDefinition(object) {
			continue
		}
		if err := w.remove(ctx, object, live, metav1.DeletePropagationBackground); err != nil {
			return err
		}
		if err := w.awaitGone(ctx, w.Options.Timeout, object); err != nil {
			return err
		}
	}
	return nil
}

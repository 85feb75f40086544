package action

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"helm.sh/helm/v3/pkg/release"
	helmtime "helm.sh/helm/v3/pkg/time"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/wait"
	"github.com/helmright/helmright/pkg/internal/tracing"
)

// startedHook is a hook and the objects that stand for it in the cluster.
type startedHook struct {
	*release.Hook
	objects []kube.Object
}

// hookRunner runs a chart's hooks. It never deletes a protected object that existed before the run.
// With only its Writer set, it replaces what an earlier attempt left.
type hookRunner struct {
	*Writer
	// firstTry is set when no failed attempt can have left a hook behind. One that is in the way is then an error, as in Helm.
	firstTry bool
	// deterministic holds the manifests of the hooks that have nothing random in them. Only those are patched.
	deterministic []string
	// history has the hooks as they were last written. It may be nil.
	history  *storage.History
	showLogs bool
	skip     bool
	// needsEveryField fails a hook from whose object the server drops a new field. It needs history.
	needsEveryField bool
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
		_, span := tracing.Start(w.Interrupt, "hook", fmt.Sprintf("%s %s %s", event, hook.Kind, hook.Name))
		failure = w.runHook(ctx, record, &started)
		span.End(failure)
		if failure == nil {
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

// hookObjects reads a hook only when it is about to run, since an earlier one may have brought its kind.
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

func (w hookRunner) startHook(ctx context.Context, hook *startedHook, objects []kube.Object) error {
	// These count only once the hook has ended, since a failed hook may be deleted, and it may be a migration.
	var dropped []error
	for _, object := range objects {
		w.awaitSchema(ctx, object)
		creating, check := w.noteDropped(ctx, object)
		made, err := w.Objects.Create(creating, object, w.hookBody(object))
		dropped = append(dropped, check())
		if err == nil {
			object.Name = made.GetName()
		} else if !apierrors.IsAlreadyExists(err) { // it was absent just now, so another release has the same hook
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
			return errors.Join(append(dropped, err)...)
		}
	}
	return errors.Join(dropped...)
}

package action

import (
	"context"
	"fmt"
	"slices"
	"time"

	"helm.sh/helm/v3/pkg/release"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kubewait "k8s.io/apimachinery/pkg/util/wait"

	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/apply"
	"github.com/helmright/helmright/pkg/internal/kube/wait"
)

func deletedOn(hook *release.Hook, policy release.HookDeletePolicy) bool {
	return slices.Contains(hook.DeletePolicies, policy) || len(hook.DeletePolicies) == 0 && policy == release.HookBeforeHookCreation
}

// hookDeletion never protects a Job or a Pod: it holds no data, and keeping it would pass the hook without running it.
func hookDeletion(object kube.Object) apply.DeletePolicy {
	return apply.DeletePolicy{AllowDataLoss: helm.RunsPods(object.Kind)}
}

func (w hookRunner) hookBody(object kube.Object) *unstructured.Unstructured {
	return apply.BodyWith(object, nil, map[string]any{helm.HookOfAnnotation: w.ID.Name})
}

// clearHook deletes the live object that has a hook's name. stays is set if that object is protected, and is used instead.
func (w hookRunner) clearHook(ctx context.Context, hook *release.Hook, object kube.Object) (stays bool, err error) {
	live, err := w.Objects.Get(ctx, object)
	switch {
	case err != nil || live == nil:
		return false, err
	case w.isTerminating(live):
		return false, w.awaitTermination(ctx, object)
	case object.IsCRD() || w.isOwnNamespace(object):
		return true, w.patchHook(ctx, hook, object, live)
	}
	// What a failed attempt left would otherwise be in the way of every later one.
	leftBehind := !w.firstTry && live.GetAnnotations()[release.HookAnnotation] != ""
	if !deletedOn(hook, release.HookBeforeHookCreation) && !leftBehind && !w.Moves.Takes(object.Key()) {
		if helm.RunsPods(object.Kind) || !w.Objects.Loss(ctx, object, live).Possible() {
			return false, fmt.Errorf("%s exists already; delete it, or add before-hook-creation to the hook's delete policy", object.Key())
		}
		return true, w.patchHook(ctx, hook, object, live)
	}
	if err := w.awaitOwnPods(ctx, object, live); err != nil {
		return false, err
	}
	switch deleted, err := w.Objects.Delete(ctx, object, live, hookDeletion(object)); {
	case err != nil:
		return false, err
	case deleted:
		return false, w.awaitGone(ctx, w.Options.Timeout, object)
	}
	return true, w.patchHook(ctx, hook, object, live)
}

// awaitOwnPods keeps a rollback from killing a hook that has just timed out and still runs.
// The pods of earlier runs have been waited for before the first write.
func (w hookRunner) awaitOwnPods(ctx context.Context, object kube.Object, live *unstructured.Unstructured) error {
	if !helm.RunsPods(object.Kind) || !w.Objects.Created(live) {
		return nil
	}
	return w.wait(ctx, w.Options.Timeout, func(ctx context.Context, waiter wait.Waiter) error {
		var running string
		err := kubewait.PollUntilContextCancel(ctx, 500*time.Millisecond, true, func(ctx context.Context) (bool, error) {
			pod, err := waiter.RunningPod(ctx, wait.TargetOf(object))
			if pod != "" && pod != running {
				running = pod
				w.Activity(fmt.Sprintf("waiting for pod %s of an earlier hook, which is still running", pod))
			}
			// A user who may not list pods does as Helm does.
			return err == nil && pod == "" || apierrors.IsForbidden(err), nil
		})
		if err != nil {
			return fmt.Errorf("it would be deleted while its pod %s is still running: %w", running, context.Cause(ctx))
		}
		return nil
	})
}

// patchHook brings a protected object to what its hook says. A PersistentVolumeClaim cannot be changed,
// and a random value, such as a password that is in use by now, must not be.
func (w hookRunner) patchHook(ctx context.Context, hook *release.Hook, object kube.Object, live *unstructured.Unstructured) error {
	if object.Kind == "PersistentVolumeClaim" || !slices.Contains(w.deterministic, hook.Manifest) {
		return nil
	}
	if object.IsCRD() {
		comparison, err := w.client.CompareCRDs(ctx, []kube.Object{object})
		if err != nil || len(comparison.Differing) == 0 {
			return err
		}
		if err := w.writeCRD(ctx, comparison.Differing[0]); err != nil {
			return err
		}
		w.noteSchemaChange(object, live)
		return w.awaitCRDs(ctx, []kube.Object{object})
	}
	w.awaitSchema(ctx, object)
	merge := apply.Merge{Wanted: w.hookBody(object).Object, Live: live.Object, Replace: w.Options.Force}
	earlier, err := w.earlierVersion(ctx, object)
	if err != nil {
		return err
	} else if earlier != nil {
		merge.Good = apply.Body(*earlier).Object
	}
	return w.Objects.Update(ctx, object, merge)
}

// earlierVersion finds the object in the last good revision, which tells the fields that the chart has dropped from those of others.
func (w hookRunner) earlierVersion(ctx context.Context, object kube.Object) (*kube.Object, error) {
	if w.history == nil {
		return nil, nil
	}
	apis, err := w.Cluster.APIs(ctx)
	if err != nil {
		return nil, err
	}
	stream, hooks := w.history.Baseline()
	stored, err := w.parser(apis).Stored(hooks.Stream(storage.EveryHook) + "---\n" + stream)
	if at := slices.IndexFunc(stored, func(earlier kube.Object) bool { return earlier.Key() == object.Key() }); at >= 0 {
		return &stored[at], nil
	}
	return nil, err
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
		deleted, err := w.Objects.Delete(ctx, object, live, hookDeletion(object))
		if deleted {
			err = w.awaitGone(ctx, w.Options.Timeout, object)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

package action

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/release"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/helm/render"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/apply"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// Preflight says how to send one release's writes as server-side dry runs.
type Preflight struct {
	// Rendered is nil for an uninstall.
	Rendered *render.Rendered
	// Redefined are the resources whose CRDs change earlier in the run, so that a dry run against the present schema proves little.
	Redefined []kube.Resource
	// Deletion is the policy of an uninstall.
	Deletion apply.DeletePolicy
}

// Preflight returns what could not be checked yet, and all that the cluster would refuse. The Writer must have DryRun set.
func (w *Writer) Preflight(ctx context.Context, history *storage.History, p Preflight) (unchecked []string, err error) {
	err = w.Records.CheckUpdate(ctx, history)
	if p.Rendered == nil {
		err = errors.Join(err, w.Uninstall(ctx, history, p.Deletion))
	} else {
		err = errors.Join(err, w.dryRunDeploy(ctx, history, p.Rendered))
	}
	var refusals []error
	for _, err := range apply.Flatten(err) {
		if why := w.inconclusive(err, p); why != "" {
			w.unchecked = append(w.unchecked, why)
		} else {
			refusals = append(refusals, err)
		}
	}
	slices.Sort(w.unchecked)
	return slices.Compact(w.unchecked), errors.Join(refusals...)
}

func (w *Writer) dryRunDeploy(ctx context.Context, history *storage.History, rendered *render.Rendered) error {
	var errs []error
	if w.Options.CreateNamespace && history.Status == spec.Absent {
		errs = append(errs, w.Cluster.EnsureNamespace(ctx, w.ID.Namespace, []string{metav1.DryRunAll}))
	}
	a, err := w.prepare(ctx, history, rendered)
	errs = append(errs, err)
	if a == nil || err != nil && !onlyForeign(err) {
		return errors.Join(errs...)
	}
	errs = append(errs, w.Records.CheckCreate(ctx, a.record))
	errs = append(errs, a.hooks.dryRun(ctx, a.record, a.pre))
	errs = append(errs, a.replaceRefused(ctx, a.apply(ctx)))
	errs = append(errs, a.prune(ctx))
	errs = append(errs, a.hooks.dryRun(ctx, a.record, a.post))
	return errors.Join(errs...)
}

func onlyForeign(err error) bool {
	return !slices.ContainsFunc(apply.Flatten(err), func(err error) bool {
		blocked, _ := errors.AsType[obstacleError](err)
		return !blocked.obstacle.Is(change.ForeignObject)
	})
}

// dryRun tries each hook, where a real run stops at the first that fails.
func (w hookRunner) dryRun(ctx context.Context, record *storage.Record, event release.HookEvent) error {
	if w.Options.NoHooks {
		return nil
	}
	var errs []error
	for _, hook := range record.Hooks.On(event) {
		started := startedHook{Hook: hook}
		errs = append(errs, w.runHook(ctx, record, &started), w.deleteHook(ctx, started, release.HookSucceeded))
	}
	return errors.Join(errs...)
}

func (w *Writer) withoutUnserved(objects []kube.Object) []kube.Object {
	return slices.DeleteFunc(objects, func(object kube.Object) bool {
		if !object.Served() {
			w.unchecked = append(w.unchecked, fmt.Sprintf("%s, whose kind is not there yet", object.Key()))
		}
		return !object.Served()
	})
}

// inconclusive says why an error of a dry run does not mean that the real write would fail, or gives "".
func (w *Writer) inconclusive(err error, p Preflight) string {
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok && apierrors.IsNotFound(err) {
		if details := status.ErrStatus.Details; details != nil && details.Kind == "namespaces" {
			return fmt.Sprintf("the objects in namespace %s, which is not there yet", details.Name)
		}
	}
	if dropped, ok := errors.AsType[*droppedFieldsError](err); ok && slices.Contains(p.Redefined, dropped.object.Resource) {
		return fmt.Sprintf("%s, whose CRD changes first", dropped.object.Key())
	}
	refused, ok := errors.AsType[*apply.WriteError](err)
	switch {
	case !ok:
		return ""
	case w.reinstallResolves(err):
		return fmt.Sprintf("%s, which will be reinstalled", refused.Object.Key())
	case apierrors.IsInvalid(err) && slices.Contains(p.Redefined, refused.Object.Resource):
		return fmt.Sprintf("%s, whose CRD changes first", refused.Object.Key())
	// A pod's service account, say, or a binding's role, may be made earlier in the same run.
	case apierrors.IsNotFound(err), apierrors.IsForbidden(err) && strings.HasSuffix(err.Error(), " not found"):
		return fmt.Sprintf("%s, which refers to something that is not there yet", refused.Object.Key())
	}
	return ""
}

package helm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/release"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmright/helmright/pkg/internal/deploy/decide"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
)

// Preflight is the rehearsal of one release's writes as server-side dry runs.
type Preflight struct {
	// Rendered is nil for an uninstall.
	Rendered *Rendered
	// Redefined are the resources whose CRDs change earlier in the run, so that today's verdict on them means little.
	Redefined []kube.Resource
	// Released are the objects that other releases give up in the run.
	Released map[manifest.Key]bool
	KeepData bool
}

// Preflight returns what could not be checked yet, and all that the cluster would refuse.
func (w *Writer) Preflight(ctx context.Context, history *History, p Preflight) (unchecked []string, err error) {
	w.dryRun = []string{metav1.DryRunAll}
	err = w.rehearseUpdate(ctx, history)
	if p.Rendered == nil {
		err = errors.Join(err, w.Uninstall(ctx, history, p.KeepData))
	} else {
		err = errors.Join(err, w.rehearse(ctx, history, p.Rendered))
	}
	var refusals []error
	for _, err := range flatten(err) {
		if why := w.undecided(err, p); why != "" {
			w.unchecked = append(w.unchecked, why)
		} else {
			refusals = append(refusals, err)
		}
	}
	slices.Sort(w.unchecked)
	return slices.Compact(w.unchecked), errors.Join(refusals...)
}

func (w *Writer) rehearse(ctx context.Context, history *History, rendered *Rendered) error {
	var errs []error
	if w.Options.CreateNamespace && history.Status == decide.Absent {
		errs = append(errs, w.Cluster.EnsureNamespace(ctx, w.ID.Namespace, w.dryRun))
	}
	a, err := w.prepare(ctx, history, rendered)
	if errs = append(errs, err); a == nil || err != nil && !onlyForeign(err) {
		return errors.Join(errs...)
	}
	if err := w.store.create(ctx, a.record, w.dryRun); err != nil {
		errs = append(errs, fmt.Errorf("store its record: %w", err))
	}
	return errors.Join(append(errs, w.rehearseHooks(ctx, a.record, a.pre), a.apply(ctx), a.prune(ctx), w.rehearseHooks(ctx, a.record, a.post))...)
}

// rehearseUpdate tries the right to update records, on one that need not exist: the server checks rights first.
func (w *Writer) rehearseUpdate(ctx context.Context, history *History) error {
	probe := &Record{Head: Head{ID: RecordID{w.ID.Namespace, w.ID.Name, history.Revision + 1}, Metadata: metav1.ObjectMeta{ResourceVersion: "1"}}}
	if err := w.store.update(ctx, probe, w.dryRun); apierrors.IsForbidden(err) {
		return fmt.Errorf("update its record: %w", err)
	}
	return nil
}

func onlyForeign(err error) bool {
	return !slices.ContainsFunc(flatten(err), func(err error) bool {
		_, foreign := errors.AsType[*foreignError](err)
		return !foreign
	})
}

// rehearseHooks tries each hook, where a real run stops at the first that fails.
func (w *Writer) rehearseHooks(ctx context.Context, record *Record, event release.HookEvent) error {
	if w.Options.NoHooks {
		return nil
	}
	var errs []error
	for _, hook := range hooksOf(record.Hooks, event) {
		started := startedHook{Hook: hook}
		errs = append(errs, w.runHook(ctx, record, &started), w.deleteHook(ctx, started, release.HookSucceeded))
	}
	return errors.Join(errs...)
}

func (w *Writer) withoutUnserved(objects []Object) []Object {
	return slices.DeleteFunc(objects, func(object Object) bool {
		if !object.Served() {
			w.unchecked = append(w.unchecked, fmt.Sprintf("%s, whose kind is not there yet", object.Key()))
		}
		return !object.Served()
	})
}

// undecided says why an error of a dry run does not mean that the real write would fail, or gives "".
func (w *Writer) undecided(err error, p Preflight) string {
	if foreign, ok := errors.AsType[*foreignError](err); ok && p.Released[foreign.key] {
		return fmt.Sprintf("%s, which release %s has yet to give up", foreign.key, foreign.owner)
	}
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok && apierrors.IsNotFound(err) {
		if details := status.ErrStatus.Details; details != nil && details.Kind == "namespaces" {
			return fmt.Sprintf("the objects in namespace %s, which is not there yet", details.Name)
		}
	}
	refused, ok := errors.AsType[*refusal](err)
	switch {
	case !ok:
		return ""
	case w.Options.ReinstallIfForbidden && Reinstallable(err):
		return fmt.Sprintf("%s, which will be reinstalled", refused.object.Key())
	case apierrors.IsInvalid(err) && slices.Contains(p.Redefined, refused.object.Resource):
		return fmt.Sprintf("%s, whose CRD changes first", refused.object.Key())
	// A pod's service account, say, or a binding's role, may be made earlier in the same run.
	case apierrors.IsNotFound(err), apierrors.IsForbidden(err) && strings.HasSuffix(err.Error(), " not found"):
		return fmt.Sprintf("%s, which refers to something that is not there yet", refused.object.Key())
	}
	return ""
}

package helm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/releaseutil"
	helmtime "helm.sh/helm/v3/pkg/time"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/deploy/decide"
	"github.com/helmright/helmright/pkg/internal/spec"
)

var cascades = map[string]metav1.DeletionPropagation{
	"": metav1.DeletePropagationBackground, "background": metav1.DeletePropagationBackground,
	"foreground": metav1.DeletePropagationForeground, "orphan": metav1.DeletePropagationOrphan,
}

// Uninstall removes the release, whatever its status. With keepData, protected objects stay.
func (w *Writer) Uninstall(ctx context.Context, history *History, keepData bool) error {
	w.careful, w.retrying = keepData, true
	err := w.uninstall(ctx, history)
	if err == nil || errors.Is(err, ErrMoved) || w.interrupted() != nil || ctx.Err() != nil || w.dryRun != nil {
		return err
	}
	return WithPurgeAdvice(err, w.ID)
}

// WithPurgeAdvice adds the way out to the error of an uninstall.
func WithPurgeAdvice(err error, id spec.ID) error {
	return errors.Join(err, errors.New("mend that and try again, or "+purgeAdvice(id.Name)))
}

func (w *Writer) uninstall(ctx context.Context, history *History) error {
	w.Activity("uninstalling")
	apis, err := w.Cluster.APIs(ctx)
	if err != nil {
		return err
	}
	p, err := readPast(w.Reader(apis, w.ID.Namespace), history)
	if err != nil {
		return err
	}
	if record := history.newest; record.Status != decide.Uninstalled {
		if err := w.takeDown(ctx, history, p); err != nil {
			if record.Status == decide.Uninstalling && ctx.Err() == nil && !errors.Is(err, ErrMoved) {
				// Left as it is, the next run would have to wait to see that nobody is at work.
				return errors.Join(err, w.setStatus(ctx, record, decide.Failed, fmt.Sprintf("Uninstall %q failed: %v", w.ID.Name, err)))
			}
			return err
		}
	}
	if !w.Options.KeepHistory {
		if err := w.Purge(ctx, history); err != nil {
			return err
		}
		return w.removeOwnNamespace(ctx, p)
	}
	return nil
}

// removeOwnNamespace is for a chart that has the release's namespace among its objects.
// That goes last, because the records and the Lease are in it.
func (w *Writer) removeOwnNamespace(ctx context.Context, p past) error {
	at := slices.IndexFunc(p.all, w.isOwnNamespace)
	if at < 0 {
		return nil
	}
	others, err := w.store.list(ctx, w.ID.Namespace, "name!="+w.ID.Name)
	if err != nil {
		return err
	}
	if len(others) > 0 {
		w.Log.Warn(fmt.Sprintf("kept %s, which holds release %s", p.all[at].Key(), others[0].ID.Release))
		return nil
	}
	_, err = w.removeAll(ctx, p, p.all[at:at+1], metav1.DeletePropagationBackground, skipNone)
	return err
}

func (w *Writer) takeDown(ctx context.Context, history *History, p past) error {
	record := history.newest
	resumed := preDeleteIsDone(record)
	if !resumed {
		record.Info.Deleted = helmtime.Now()
	}
	record.setHolder(w.Holder)
	if err := w.setStatus(ctx, record, decide.Uninstalling, "Deletion in progress"); err != nil {
		return err
	}
	if !resumed {
		if err := w.runHooks(ctx, record, release.HookPreDelete); err != nil {
			return err
		}
		if len(hooksOf(record.Hooks, release.HookPreDelete)) > 0 {
			if err := w.save(ctx, record); err != nil {
				return err
			}
		}
	}
	removed, err := w.removeAll(ctx, p, inUninstallOrder(p.all), cascades[strings.ToLower(w.Options.Cascade)],
		func(object Object, _ *unstructured.Unstructured) bool { return w.isOwnNamespace(object) })
	if err == nil && w.Options.DeleteWait {
		err = w.awaitGone(ctx, w.Options.DeleteTimeout, removed...)
	}
	if err == nil {
		err = w.runHooks(ctx, record, release.HookPostDelete)
	}
	if err == nil && w.Options.KeepHistory {
		err = w.supersede(ctx, history)
	}
	if err != nil {
		return err
	}
	history.Status = decide.Uninstalled
	return w.setStatus(ctx, record, decide.Uninstalled, "Uninstallation complete")
}

// preDeleteIsDone reports whether an interrupted uninstall had got past its first hooks.
// They cannot be run twice: what they need, such as a service account, may be gone.
func preDeleteIsDone(record *Record) bool {
	hooks := hooksOf(record.Hooks, release.HookPreDelete)
	return len(hooks) > 0 && !record.Info.Deleted.IsZero() && !slices.ContainsFunc(hooks, func(hook *release.Hook) bool {
		return hook.LastRun.Phase != release.HookPhaseSucceeded || hook.LastRun.StartedAt.Before(record.Info.Deleted)
	})
}

// inUninstallOrder puts custom resources first, while their operator and their CRD are still there.
func inUninstallOrder(objects []Object) []Object {
	return slices.SortedStableFunc(slices.Values(objects), func(a, b Object) int {
		return slices.Index(releaseutil.UninstallOrder, a.Kind) - slices.Index(releaseutil.UninstallOrder, b.Kind)
	})
}

// Purge deletes the release's records and nothing else. The newest goes last, so that
// an interruption cannot bring an older revision back.
func (w *Writer) Purge(ctx context.Context, history *History) error {
	for _, head := range history.heads {
		if err := w.store.remove(ctx, head, w.dryRun); err != nil {
			return fmt.Errorf("delete revision %d: %w", head.ID.Revision, err)
		}
	}
	if w.dryRun != nil {
		return nil
	}
	left, err := w.store.list(ctx, w.ID.Namespace, "name="+w.ID.Name)
	if err != nil {
		return fmt.Errorf("read the release's records back: %w", err)
	}
	if len(left) > 0 {
		return fmt.Errorf("its record %s is still there; look at its finalizers, %v", left[0].ID.objectName(), left[0].Metadata.Finalizers)
	}
	w.Outcome = Summary{Status: decide.Absent}
	return nil
}

// Forget is Purge that names the objects that it leaves, as far as the records can be read.
func (w *Writer) Forget(ctx context.Context, history *History) error {
	apis, err := w.Cluster.APIs(ctx)
	if err != nil {
		return err
	}
	var objects []Object
	for _, head := range slices.Backward(history.heads) {
		record, err := w.store.get(ctx, head.ID)
		var listed []Object
		if err == nil {
			listed, err = w.Reader(apis, w.ID.Namespace).Stored(record.Manifest)
		}
		if err != nil {
			w.Log.Warn(fmt.Sprintf("revision %d cannot be read, so its objects are not listed; they bear the annotation %s=%s",
				head.ID.Revision, releaseAnnotation, w.ID.Name))
			continue
		}
		if objects = append(objects, listed...); record.Status == decide.Deployed || record.Status == decide.Superseded {
			break
		}
	}
	if err := w.Purge(ctx, history); err != nil {
		return err
	}
	for _, object := range Distinct(objects) {
		w.Log.Warn(fmt.Sprintf("left %s in the cluster", object.Key()))
	}
	return nil
}

package action

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/releaseutil"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/apply"
	"github.com/helmright/helmright/pkg/internal/spec"
)

var cascades = map[string]metav1.DeletionPropagation{
	"": metav1.DeletePropagationBackground, "background": metav1.DeletePropagationBackground,
	"foreground": metav1.DeletePropagationForeground, "orphan": metav1.DeletePropagationOrphan,
}

// uninstallOptions is what differs between an uninstall, an undone install and the first half of a reinstall.
type uninstallOptions struct {
	deletion    apply.DeletePolicy
	keepHistory bool
	wait        bool
	noHooks     bool
}

// Uninstall removes the release, whatever its status. The policy says whether its protected objects go too.
func (w *Writer) Uninstall(ctx context.Context, history *storage.History, policy apply.DeletePolicy) error {
	err := w.uninstall(ctx, history, uninstallOptions{deletion: policy, keepHistory: w.Options.KeepHistory, wait: w.Options.DeleteWait})
	if err == nil || errors.Is(err, storage.ErrConflict) || w.interrupted() != nil || ctx.Err() != nil || w.DryRun {
		return err
	}
	return storage.WithPurgeAdvice(err, w.ID)
}

func (w *Writer) uninstall(ctx context.Context, history *storage.History, options uninstallOptions) error {
	w.Activity("uninstalling")
	apis, err := w.Cluster.APIs(ctx)
	if err != nil {
		return err
	}
	stored, err := readStored(w.parser(apis), history)
	if err != nil {
		return err
	}
	if record := history.Newest(); record.Status != spec.Uninstalled {
		if err := w.runUninstall(ctx, history, stored, options); err != nil {
			if record.Status == spec.Uninstalling && ctx.Err() == nil && !errors.Is(err, storage.ErrConflict) {
				// If the record stayed "uninstalling", the next run would first wait to be sure that this one has ended.
				return errors.Join(err, w.Records.SetStatus(ctx, record, spec.Failed, fmt.Sprintf("Uninstall %q failed: %v", w.ID.Name, err)))
			}
			return err
		}
	}
	if !options.keepHistory {
		if err := w.purge(ctx, history); err != nil {
			return err
		}
		return w.removeOwnNamespace(ctx, stored, options.deletion)
	}
	return nil
}

// purge deletes the records of an uninstalled release. As in Helm, that status is not stored first, unless the record stays.
func (w *Writer) purge(ctx context.Context, history *storage.History) error {
	err := w.Records.Purge(ctx, history)
	if err == nil || history.Newest().Status == spec.Uninstalled {
		return err
	}
	// A finalizer may hold the record, or the user may not delete it.
	if statusErr := w.markUninstalled(ctx, history); !errors.Is(statusErr, storage.ErrConflict) {
		return errors.Join(err, statusErr)
	}
	return err
}

func (w *Writer) markUninstalled(ctx context.Context, history *storage.History) error {
	return w.Records.SetStatus(ctx, history.Newest(), spec.Uninstalled, "Uninstallation complete")
}

// removeOwnNamespace is for a chart that has the release's namespace among its objects.
// That goes last, because the records and the Lease are in it.
func (w *Writer) removeOwnNamespace(ctx context.Context, stored storedObjects, policy apply.DeletePolicy) error {
	at := slices.IndexFunc(stored.all, w.isOwnNamespace)
	if at < 0 {
		return nil
	}
	others, err := w.Records.OthersInNamespace(ctx, w.ID)
	if err != nil {
		return err
	}
	if len(others) > 0 {
		w.Log.Warn(fmt.Sprintf("kept %s, which holds release %s", stored.all[at].Key(), others[0].ID.Release))
		return nil
	}
	_, err = w.removeAll(ctx, stored.all[at:at+1], removal{action: change.Uninstall, stored: stored, policy: policy})
	return err
}

func (w *Writer) runUninstall(ctx context.Context, history *storage.History, stored storedObjects, options uninstallOptions) error {
	record := history.Newest()
	resumed := preDeleteIsDone(record)
	hooks := hookRunner{Writer: w, skip: options.noHooks}
	if err := w.Records.BeginUninstall(ctx, history, resumed); err != nil {
		return err
	}
	if !resumed {
		if err := hooks.run(ctx, record, release.HookPreDelete); err != nil {
			return err
		}
		if len(record.Hooks.On(release.HookPreDelete)) > 0 {
			if err := w.Records.Save(ctx, record); err != nil {
				return err
			}
		}
	}
	options.deletion.Propagation = cascades[strings.ToLower(w.Options.Cascade)]
	var listing sync.WaitGroup
	defer listing.Wait()
	listing.Go(func() { w.gate.ListClaimsAhead(ctx, w.ID.Namespace) })
	removed, err := w.removeOperatorLast(ctx, inUninstallOrder(stored.all), removal{
		action: change.Uninstall, stored: stored, policy: options.deletion,
		// removeOwnNamespace deletes it after the records.
		skip: func(object kube.Object, _ *unstructured.Unstructured) bool { return w.isOwnNamespace(object) },
	})
	if err == nil && options.wait {
		err = w.awaitGone(ctx, w.Options.DeleteTimeout, removed...)
	}
	if err == nil {
		err = hooks.run(ctx, record, release.HookPostDelete)
	}
	if err == nil && options.keepHistory {
		err = w.Records.Supersede(ctx, history)
	}
	if err != nil {
		return err
	}
	history.Status = spec.Uninstalled
	if !options.keepHistory {
		return nil
	}
	return w.markUninstalled(ctx, history)
}

// preDeleteIsDone reports whether an interrupted uninstall had got past its first hooks.
// They cannot be run twice: what they need, such as a service account, may be gone.
func preDeleteIsDone(record *storage.Record) bool {
	hooks := record.Hooks.On(release.HookPreDelete)
	return len(hooks) > 0 && !record.Info.Deleted.IsZero() && !slices.ContainsFunc(hooks, func(hook *release.Hook) bool {
		return hook.LastRun.Phase != release.HookPhaseSucceeded || hook.LastRun.StartedAt.Before(record.Info.Deleted)
	})
}

// inUninstallOrder is Helm's order, except for the kinds that Helm does not know, such as webhooks.
// Those go first, while what serves them is still there.
func inUninstallOrder(objects []kube.Object) []kube.Object {
	return slices.SortedStableFunc(slices.Values(objects), func(a, b kube.Object) int {
		return slices.Index(releaseutil.UninstallOrder, a.Kind) - slices.Index(releaseutil.UninstallOrder, b.Kind)
	})
}

// Forget deletes only the records, and names the objects that it leaves, as far as the records can be read.
func (w *Writer) Forget(ctx context.Context, history *storage.History) error {
	apis, err := w.Cluster.APIs(ctx)
	if err != nil {
		return err
	}
	var objects []kube.Object
	for _, head := range slices.Backward(history.Heads()) {
		record, err := w.Records.Get(ctx, head.ID)
		var listed []kube.Object
		if err == nil {
			listed, err = w.parser(apis).Stored(record.Manifest)
		}
		if err != nil {
			w.Log.Warn(fmt.Sprintf("revision %d cannot be read, so its objects are not listed; they have the annotation %s=%s",
				head.ID.Revision, change.ReleaseAnnotation, w.ID.Name))
			continue
		}
		objects = append(objects, listed...)
		if record.Status == spec.Deployed || record.Status == spec.Superseded {
			break
		}
	}
	if err := w.Records.Purge(ctx, history); err != nil {
		return err
	}
	for _, object := range kube.Distinct(objects) {
		w.Log.Warn(fmt.Sprintf("left %s in the cluster", object.Key()))
	}
	return nil
}

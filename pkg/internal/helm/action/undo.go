package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"helm.sh/helm/v3/pkg/release"

	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/helm/render"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/apply"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// undo does what the release asks for after a failure. It returns the failure, joined with the outcome of the undo.
// first is set if the release had no objects before the attempt.
func (a *attempt) undo(ctx context.Context, failure error, first bool) error {
	options := a.Options
	if a.record.Status != spec.Failed {
		return failure // the record could not be updated, or another client has changed it
	}
	a.undoing = true
	if a.interrupted() != nil {
		if !first || !options.CleanupNamespace {
			return failure
		}
		// There is no time for hooks or waits.
		return a.undoInstall(ctx, failure, uninstallOptions{noHooks: true})
	}
	if options.CleanupOnFail && !first {
		if _, err := a.removeAll(ctx, a.created, removal{action: change.Upgrade}); err != nil {
			failure = errors.Join(failure, fmt.Errorf("cleaning up failed too: %w", err))
		}
	}
	switch {
	case !options.Atomic && !options.RollbackOnFailure:
		return failure
	case first:
		return a.undoInstall(ctx, failure, uninstallOptions{wait: options.DeleteWait})
	}
	return fmt.Errorf("%w; %w", failure, a.rollBack(ctx, a.history))
}

func (a *attempt) undoInstall(ctx context.Context, failure error, options uninstallOptions) error {
	// Records from before an earlier uninstall were kept on purpose.
	options.keepHistory = len(a.history.Heads()) > 1
	if err := a.uninstall(ctx, a.history, options); err != nil {
		return fmt.Errorf("%w; undoing the install failed too: %w", failure, err)
	}
	return fmt.Errorf("%w; the install was undone", failure)
}

// rollBack restores the last good revision. It reports even a success as an error, since the run has failed.
func (w *Writer) rollBack(ctx context.Context, history *storage.History) error {
	// A revision whose uninstall failed no longer counts as good, yet it may have been in use. Going back past it would be a downgrade.
	uninstalled := func(record *storage.Record) bool { return !record.Info.Deleted.IsZero() }
	if history.LastGood() == nil || slices.ContainsFunc(history.SinceLastGood(), uninstalled) {
		return errors.New("not rolled back: there is no good revision to return to")
	}
	revision := history.LastGood().ID.Revision
	w.Activity(fmt.Sprintf("rolling back to revision %d", revision))
	if err := w.restore(ctx, history); err != nil {
		return fmt.Errorf("the rollback to revision %d failed too: %w", revision, err)
	}
	w.RolledBackTo = revision
	return fmt.Errorf("rolled back to revision %d", revision)
}

func (w *Writer) restore(ctx context.Context, history *storage.History) error {
	content, err := history.LastGood().Content()
	if err != nil {
		return err
	}
	a, err := w.prepareRollback(ctx, history, history.LastGood().ID.Revision, content)
	if err != nil {
		return err
	}
	if !w.hasRestarted {
		w.Restarts = nil // their pods never got the values that are taken back
	}
	// An object that has moved to another release is not restored. That release may have written it by now,
	// and would not notice that its content was overwritten.
	a.wanted = slices.DeleteFunc(a.wanted, func(object kube.Object) bool { return w.Moves.Out[object.Key()].Name != "" })
	if err := w.Records.Begin(ctx, history, a.record); err != nil {
		return err
	}
	return a.run(ctx, a.record.Info.Description)
}

// reinstall gets past an immutable field by uninstalling, with the history and the protected objects kept.
func (w *Writer) reinstall(
	ctx context.Context, history *storage.History, planned *render.Rendered, renderInstall func() (*render.Rendered, error), cause error,
) error {
	// The install is rendered first, while `lookup` still finds the objects. Only the hooks that the upgrade lacks are taken from it.
	asInstall, err := renderInstall()
	if err != nil {
		return errors.Join(cause, fmt.Errorf("not reinstalled: %w", err))
	}
	again := *planned
	again.Install, again.Hooks = true, slices.Clone(planned.Hooks)
	for _, hook := range asInstall.Hooks {
		at := slices.IndexFunc(again.Hooks, func(known *release.Hook) bool { return known.Kind == hook.Kind && known.Name == hook.Name })
		if at < 0 {
			again.Hooks = append(again.Hooks, hook)
		}
	}

	for _, err := range apply.Flatten(cause) {
		if refused, ok := errors.AsType[*apply.WriteError](err); ok {
			w.Log.Warn(fmt.Sprintf("reinstalling, as updateStrategy allows: %s cannot be changed in place", refused.Object.Key()))
		}
	}
	if err := w.uninstall(ctx, history, uninstallOptions{keepHistory: true, wait: true}); err != nil {
		return fmt.Errorf("uninstall in order to reinstall: %w", err)
	}
	// The objects that were kept are merged against what the release had made of them.
	a, err := w.prepare(ctx, history, &again)
	if err == nil {
		err = w.Records.Begin(ctx, history, a.record)
	}
	if err != nil {
		return fmt.Errorf("install again: %w", err)
	}
	return a.run(ctx, cmp.Or(w.Options.Description, "Reinstall complete"))
}

package helm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"helm.sh/helm/v3/pkg/release"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmright/helmright/pkg/internal/deploy/decide"
)

// undo does what the release asks for after a failure. It returns the failure and what came of that.
// first is set if the release had no objects before the attempt.
func (a *attempt) undo(ctx context.Context, failure error, first bool) error {
	options := a.Options
	if a.record.Status != decide.Failed {
		return failure // the record is out of reach or somebody else's
	}
	a.careful, a.retrying = true, true
	if a.interrupted() != nil {
		if !first || !options.CleanupNamespace {
			return failure
		}
		// There is no time for hooks or waits.
		a.Options.NoHooks, a.Options.DeleteWait = true, false
		return a.undoInstall(ctx, failure)
	}
	if options.CleanupOnFail && !first {
		if _, err := a.removeAll(ctx, past{}, a.made, metav1.DeletePropagationBackground, skipNone); err != nil {
			failure = errors.Join(failure, fmt.Errorf("cleaning up failed too: %w", err))
		}
	}
	switch {
	case !options.Atomic && !options.RollbackOnFailure:
		return failure
	case first:
		return a.undoInstall(ctx, failure)
	}
	return fmt.Errorf("%w; %w", failure, a.rollBack(ctx, a.history))
}

func (a *attempt) undoInstall(ctx context.Context, failure error) error {
	// Records from before an earlier uninstall were kept on purpose.
	a.Options.KeepHistory = len(a.history.heads) > 1
	if err := a.uninstall(ctx, a.history); err != nil {
		return fmt.Errorf("%w; undoing the install failed too: %w", failure, err)
	}
	return fmt.Errorf("%w; the install was undone", failure)
}

// rollBack returns what became of it as an error in any case, since the run has failed.
func (w *Writer) rollBack(ctx context.Context, history *History) error {
	// A revision that was being uninstalled is newer than the last good one, and may have run for long.
	uninstalled := func(record *Record) bool { return !record.Info.Deleted.IsZero() }
	if history.good == nil || slices.ContainsFunc(history.lineage, uninstalled) {
		return errors.New("not rolled back: there is no good revision to return to")
	}
	revision := history.good.ID.Revision
	w.Activity(fmt.Sprintf("rolling back to revision %d", revision))
	if err := w.restore(ctx, history); err != nil {
		return fmt.Errorf("the rollback to revision %d failed too: %w", revision, err)
	}
	return fmt.Errorf("rolled back to revision %d", revision)
}

func (w *Writer) restore(ctx context.Context, history *History) error {
	content, err := history.good.whole()
	if err != nil {
		return err
	}
	for _, hook := range content.Hooks {
		hook.LastRun = release.HookExecution{}
	}
	description := fmt.Sprintf("Rollback to %d", history.good.ID.Revision)
	a, err := w.newAttempt(ctx, history, rollingBack, *content, description)
	if err != nil {
		return err
	}
	if a.ignored, err = w.DriftRules(ctx, w.Options, a.wanted); err != nil {
		return err
	}
	if err := w.begin(ctx, history, a.record); err != nil {
		return err
	}
	return a.run(ctx, description)
}

// reinstall gets past an immutable field by uninstalling, with the history and the protected objects kept.
func (w *Writer) reinstall(ctx context.Context, history *History, planned *Rendered, render func() (*Rendered, error), cause error) error {
	// It is rendered while `lookup` still finds the objects. Only hooks that no upgrade has are taken from it.
	asInstall, err := render()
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

	for _, err := range flatten(cause) {
		if refused, ok := errors.AsType[*refusal](err); ok {
			w.Log.Warn(fmt.Sprintf("reinstalling, as updateStrategy allows: %s cannot be changed in place", refused.object.Key()))
		}
	}
	w.careful, w.retrying = true, true
	w.Options.KeepHistory, w.Options.DeleteWait = true, true
	if err := w.uninstall(ctx, history); err != nil {
		return fmt.Errorf("uninstall in order to reinstall: %w", err)
	}
	// The objects that were kept are merged against what the release had made of them.
	a, err := w.prepare(ctx, history, &again)
	if err == nil {
		err = w.begin(ctx, history, a.record)
	}
	if err != nil {
		return fmt.Errorf("install again: %w", err)
	}
	return a.run(ctx, cmp.Or(w.Options.Description, "Reinstall complete"))
}

package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/sync/errgroup"
	"helm.sh/helm/v3/pkg/release"

	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/helm/render"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// operation is what differs between an install, an upgrade and a rollback.
type operation struct {
	name      string
	pending   spec.Status
	pre, post release.HookEvent
}

var (
	installing  = operation{"Install", spec.PendingInstall, release.HookPreInstall, release.HookPostInstall}
	upgrading   = operation{"Upgrade", spec.PendingUpgrade, release.HookPreUpgrade, release.HookPostUpgrade}
	rollingBack = operation{"Rollback", spec.PendingRollback, release.HookPreRollback, release.HookPostRollback}
)

// attempt is the writing of one revision.
type attempt struct {
	convergence
	operation
	history *storage.History
	record  *storage.Record
	hooks   hookRunner
}

// Deploy installs or upgrades the release to exactly what was rendered. history must be as Observe
// gave it under the Lease. The error is ErrConflict only if nothing was written.
//
// renderInstall renders the chart as an install, and is called only if the release has to be reinstalled.
func (w *Writer) Deploy(
	ctx context.Context, history *storage.History, rendered *render.Rendered, renderInstall func() (*render.Rendered, error),
) error {
	first := history.Status.Gone()
	a, err := w.prepare(ctx, history, rendered)
	if err != nil {
		return err
	}
	if err := w.interrupted(); err != nil {
		return err
	}
	if err := w.Records.Begin(ctx, history, a.record); err != nil {
		return err
	}
	err = a.run(ctx, cmp.Or(w.Options.Description, strings.TrimSuffix(a.name+" complete: "+w.Purpose, ": ")))
	err = a.checkReinstall(ctx, err)
	if w.reinstallResolves(err) && w.interrupted() == nil {
		err = w.reinstall(ctx, history, rendered, renderInstall, err)
	} else if err != nil {
		err = a.undo(ctx, err, first)
	}
	err = w.conclude(ctx, history, err)
	if notes := strings.TrimSpace(rendered.Notes); err == nil && notes != "" && !w.Options.HideNotes {
		w.Log.Info("notes:\n" + notes)
	}
	return err
}

// conclude trims the history to historyMax once a revision has been written.
// It does not pass on an ErrConflict, since the caller would take that to mean that nothing was written.
func (w *Writer) conclude(ctx context.Context, history *storage.History, err error) error {
	if !w.Records.Latest.Status.Gone() && ctx.Err() == nil && w.interrupted() == nil {
		w.Records.Trim(ctx, history)
	}
	if errors.Is(err, storage.ErrConflict) {
		return errors.New(err.Error())
	}
	return err
}

// prepare writes the chart's crds/, and does all that can fail before there is a new revision.
func (w *Writer) prepare(ctx context.Context, history *storage.History, rendered *render.Rendered) (*attempt, error) {
	if err := w.chooseMethod(history); err != nil {
		return nil, err
	}
	op := upgrading
	w.crds.action = change.Upgrade
	if rendered.Install {
		op = installing
		w.crds.action = change.Install
	}
	if len(w.AddedCRDs) > 0 || rendered.CRDsToWrite(w.Options) != "" {
		objects, err := w.crdsToWrite(ctx, rendered)
		if err == nil && !w.DryRun {
			err = w.inspectBeforeCRDs(ctx, history, rendered, op)
		}
		if err == nil {
			err = w.writeCRDs(ctx, objects)
		}
		if err != nil {
			return nil, err
		}
	}
	a, err := w.newAttempt(ctx, history, op, rendered.Manifest)
	if err != nil {
		return nil, err
	}
	// Only a plain install or upgrade deletes all that Helm would. An uninstalled release may be a reinstall that was cut off.
	plain := history.Status == spec.Absent || history.Status == spec.Deployed
	if plain {
		a.deletion.Approved = w.DataLoss
	}
	a.hooks = hookRunner{Writer: w, history: history, firstTry: plain, deterministic: rendered.SteadyHooks}
	a.needsEveryField = !w.Options.DisableOpenAPIValidation
	a.hooks.needsEveryField = a.needsEveryField
	a.twoWay = history.Status == spec.Deployed
	a.planned = true
	// A large record takes as long to encode as its objects take to read.
	var drafting errgroup.Group
	drafting.Go(func() (err error) {
		a.record, err = w.Records.Draft(history, rendered.Content(), op.pending, "Preparing "+strings.ToLower(op.name))
		return err
	})
	err = a.check(ctx, rendered.Hooks, op)
	return a, cmp.Or(drafting.Wait(), err)
}

// newAttempt leaves the record to its caller.
func (w *Writer) newAttempt(ctx context.Context, history *storage.History, op operation, manifest string) (*attempt, error) {
	if err := w.chooseMethod(history); err != nil {
		return nil, err
	}
	a := &attempt{convergence: convergence{Writer: w}, operation: op, history: history, hooks: hookRunner{Writer: w, history: history}}
	var err error
	if a.wanted, err = w.resolve(ctx, manifest); err != nil {
		return nil, err
	}
	apis, err := w.Cluster.APIs(ctx)
	if err != nil {
		return nil, err
	}
	a.stored, err = readStored(w.parser(apis), history)
	return a, err
}

// run carries the pending revision out, and leaves it deployed or failed.
func (a *attempt) run(ctx context.Context, description string) error {
	err := a.steps(ctx)
	if err == nil {
		err = a.Records.Commit(ctx, a.history, description)
		if err == nil {
			return a.removeNotes(ctx)
		}
		if a.record.Status == spec.Deployed {
			return err
		}
	}
	if ctx.Err() != nil {
		return fmt.Errorf("%w; revision %d stays %s for the next run to recover", context.Cause(ctx), a.record.ID.Revision, a.record.Status)
	}
	return errors.Join(err, a.Records.SetStatus(ctx, a.record, spec.Failed, fmt.Sprintf("%s %q failed: %v", a.name, a.ID.Name, err)))
}

func (a *attempt) steps(ctx context.Context) error {
	if err := a.hooks.run(ctx, a.record, a.pre); err != nil {
		return err
	}
	if a.live == nil || len(a.record.Hooks.On(a.pre)) > 0 {
		if err := a.readWanted(ctx); err != nil {
			return err
		}
	}
	if a.preHooksRunPods(a.record.Hooks, a.operation) {
		if err := a.checkImmutable(ctx); err != nil {
			return err
		}
	}
	restoreRetention := a.retainWhileScaling()
	if err := a.replaceRefused(ctx, a.apply(ctx)); err != nil {
		return err
	}
	if err := restoreRetention(ctx); err != nil {
		return err
	}
	if err := a.prune(ctx); err != nil {
		return err
	}
	if a.Options.RecreatePods {
		if err := a.recreatePods(ctx); err != nil {
			return err
		}
	}
	if err := a.restartAndAwaitRollout(ctx); err != nil {
		return err
	}
	return a.hooks.run(ctx, a.record, a.post)
}

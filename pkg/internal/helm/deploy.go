package helm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"helm.sh/helm/v3/pkg/release"

	"github.com/helmright/helmright/pkg/internal/deploy/decide"
	"github.com/helmright/helmright/pkg/internal/kube/wait"
)

// operation is what differs between an install, an upgrade and a rollback.
type operation struct {
	name      string
	pending   decide.Status
	pre, post release.HookEvent
}

var (
	installing  = operation{"Install", decide.PendingInstall, release.HookPreInstall, release.HookPostInstall}
	upgrading   = operation{"Upgrade", decide.PendingUpgrade, release.HookPreUpgrade, release.HookPostUpgrade}
	rollingBack = operation{"Rollback", decide.PendingRollback, release.HookPreRollback, release.HookPostRollback}
)

// attempt is the writing of one revision.
type attempt struct {
	convergence
	operation
	history *History
	record  *Record
}

// Deploy installs or upgrades the release to exactly what was rendered. history must be as Observe
// gave it under the Lease. The error is ErrMoved only if nothing was written.
//
// reinstall renders the chart as an install, and is called only if the release has to be reinstalled.
func (w *Writer) Deploy(ctx context.Context, history *History, rendered *Rendered, reinstall func() (*Rendered, error)) error {
	first := history.Status.Gone()
	a, err := w.prepare(ctx, history, rendered)
	if err != nil {
		return err
	}
	if err := w.interrupted(); err != nil {
		return err
	}
	if err := w.begin(ctx, history, a.record); err != nil {
		return err
	}
	err = a.run(ctx, cmp.Or(w.Options.Description, a.name+" complete"))
	if err != nil && w.Options.ReinstallIfForbidden && Reinstallable(err) && w.interrupted() == nil {
		err = w.reinstall(ctx, history, rendered, reinstall, err)
	} else if err != nil {
		err = a.undo(ctx, err, first)
	}
	if !w.Outcome.Status.Gone() && ctx.Err() == nil {
		w.trim(ctx, history)
	}
	if errors.Is(err, ErrMoved) {
		return errors.New(err.Error())
	}
	if notes := strings.TrimSpace(rendered.Notes); err == nil && notes != "" && !w.Options.HideNotes {
		w.Log.Info("notes:\n" + notes)
	}
	return err
}

func (r *Rendered) content() release.Release {
	return release.Release{Chart: r.Chart, Config: r.Values, Manifest: r.Manifest, Hooks: r.Hooks, Info: &release.Info{Notes: r.Notes}}
}

// prepare writes the chart's crds/, and does all that can fail before there is a new revision.
func (w *Writer) prepare(ctx context.Context, history *History, rendered *Rendered) (*attempt, error) {
	// An uninstalled release counts as a second try too: it may be a reinstall that was cut off.
	w.careful = history.Status != decide.Absent && history.Status != decide.Deployed
	w.retrying, w.steadyHooks = w.careful, rendered.SteadyHooks
	op := upgrading
	if rendered.Install {
		op = installing
	}
	if rendered.CRDs != "" && WritesFolder(w.Options, rendered.Install) {
		folder, err := w.resolve(ctx, rendered.CRDs)
		if err == nil {
			err = w.writeFolder(ctx, folder)
		}
		if err != nil {
			return nil, err
		}
	}
	a, err := w.newAttempt(ctx, history, op, rendered.content(), "Preparing "+strings.ToLower(op.name))
	if err != nil {
		return nil, err
	}
	a.twoWay = history.Status == decide.Deployed && !w.Options.DetectDrift
	if a.ignored, err = w.DriftRules(ctx, w.Options, a.wanted); err != nil {
		return nil, err
	}
	return a, a.inspect(ctx)
}

func (w *Writer) newAttempt(ctx context.Context, history *History, op operation, content release.Release, description string) (*attempt, error) {
	a := &attempt{convergence: convergence{Writer: w}, operation: op, history: history}
	var err error
	if a.record, err = w.draft(history, content, op.pending, description); err != nil {
		return nil, err
	}
	if a.wanted, err = w.resolve(ctx, content.Manifest); err != nil {
		return nil, err
	}
	apis, err := w.Cluster.APIs(ctx)
	if err != nil {
		return nil, err
	}
	a.past, err = readPast(w.Reader(apis, w.ID.Namespace), history)
	return a, err
}

// run carries the pending revision out, and leaves it deployed or failed.
func (a *attempt) run(ctx context.Context, description string) error {
	err := a.steps(ctx)
	if err == nil {
		if err = a.commit(ctx, a.history, description); err == nil || a.record.Status == decide.Deployed {
			return err
		}
	}
	if ctx.Err() != nil {
		return fmt.Errorf("%w; revision %d stays %s for the next run to recover", context.Cause(ctx), a.record.ID.Revision, a.record.Status)
	}
	return errors.Join(err, a.setStatus(ctx, a.record, decide.Failed, fmt.Sprintf("%s %q failed: %v", a.name, a.ID.Name, err)))
}

func (a *attempt) steps(ctx context.Context) (err error) {
	if err := a.runHooks(ctx, a.record, a.pre); err != nil {
		return err
	}
	if a.live == nil || len(hooksOf(a.record.Hooks, a.pre)) > 0 {
		if a.live, err = a.Live(ctx, a.wanted); err != nil {
			return err
		}
	}
	if err := a.apply(ctx); err != nil {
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
	if a.Options.Wait || a.Options.Atomic {
		err := a.wait(ctx, a.Options.Timeout, func(ctx context.Context, waiter wait.Waiter) error {
			return waiter.Ready(ctx, targetsOf(a.wanted), a.Options.WaitForJobs)
		})
		if err != nil {
			return err
		}
	}
	return a.runHooks(ctx, a.record, a.post)
}

// Package execute carries a plan out. It orders the releases, and takes each through one loop:
// observe, ask next what to do, and do it. It holds the Leases and fires the release file's hooks; helm/action writes.
package execute

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/deploy/planner"
	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/kube/lease"
	"github.com/helmright/helmright/pkg/internal/once"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/report"
)

const (
	// windDown is how long after a signal the last writes may take. Giving up the Leases
	// and printing the report fit in the rest of ten seconds.
	windDown = 6 * time.Second
	// maxBusy bounds the releases that are writing rather than waiting. More would only
	// queue at the API server, holding Leases that have to be renewed.
	maxBusy = 64
)

// Progress shows what each release is doing.
type Progress interface {
	Activity(release, text string)
	Done(release string)
}

// Hooks runs the release file's hooks.
type Hooks interface {
	Fire(ctx context.Context, id spec.ID, hooks []spec.Hook, event spec.Event, failure error) (ran bool, err error)
}

// Runner carries out plans.
type Runner struct {
	Planner  *planner.Planner
	Clients  func(context string) (*helm.Client, error)
	Hooks    Hooks
	Progress Progress
	Log      *slog.Logger
	// BeforeStage is given the steps of a stage that are about to run. An error ends the run.
	BeforeStage func(ctx context.Context, steps []plan.Step) error
	// Review is shown each step that has come to differ from the approved one. An error fails the release.
	Review func(ctx context.Context, step plan.Step) error

	// Provenance, if set, says what goes on each new revision. It is called only when one is written.
	Provenance  func() spec.Provenance
	Holder      lease.Holder
	LockTimeout time.Duration
	Concurrency int
	FailFast    bool
	// DiscardClaims lets a namespace go with the claims that the uninstalled StatefulSets have left.
	DiscardClaims bool
}

// run is what the releases of one plan share while it is carried out.
type run struct {
	*Runner
	plan *plan.Plan
	// A run stops in two stages: starting ends when nothing new may begin, and writing when nothing may be written any more.
	starting, writing context.Context
	stopStarting      context.CancelCauseFunc

	busy       chan struct{}
	namespaces once.Map[plan.Ref, struct{}]
	holders    atomic.Int64
	reviewing  sync.Mutex
	journals   journalSet
}

// start returns a run that ctx stops, and a function that must be called when its work has ended.
func (r *Runner) start(ctx context.Context, p *plan.Plan) (_ *run, end func()) {
	starting, stopStarting := context.WithCancelCause(ctx)
	writing, stopWriting := context.WithCancelCause(context.WithoutCancel(ctx))
	unwatch := context.AfterFunc(ctx, func() { time.AfterFunc(windDown, func() { stopWriting(context.Cause(ctx)) }) })
	started := &run{Runner: r, plan: p, starting: starting, writing: writing, stopStarting: stopStarting, busy: make(chan struct{}, maxBusy)}
	return started, func() {
		unwatch()
		stopWriting(nil)
		stopStarting(nil)
	}
}

// failed returns the outcome as a failure, which ends the run under --fail-fast.
func (r *run) failed(outcome Outcome, err error) Outcome {
	outcome.Result = report.Failed
	outcome.Reason = outcome.Step.Reason
	outcome.Err = err
	if r.FailFast {
		r.stopStarting(fmt.Errorf("stopped by --fail-fast after %s failed", outcome.Step.Name))
	}
	return outcome
}

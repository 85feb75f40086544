// Package execute carries a plan out.
package execute

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/kube/lease"
	"github.com/helmright/helmright/pkg/internal/once"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/internal/spec/graph"
	"github.com/helmright/helmright/pkg/report"
)

const (
	// windDown is how long after a signal the last writes may take. Giving up the Leases
	// and printing the report fit in the rest of ten seconds.
	windDown = 6 * time.Second
	// maxBusy bounds the releases that are writing rather than waiting. More would only
	// queue at the API server, holding Leases that have to be renewed.
	maxBusy = 32
)

// Progress shows what each release is doing.
type Progress interface {
	Activity(release, text string)
	Done(release string)
}

// Hooks runs the state file's hooks.
type Hooks interface {
	Fire(ctx context.Context, id spec.ID, hooks []spec.Hook, event spec.Event, failure error) (ran bool, err error)
}

// Runner carries out one plan.
type Runner struct {
	Planner  *plan.Planner
	Clients  func(context string) (*helm.Client, error)
	Hooks    Hooks
	Progress Progress
	Log      *slog.Logger
	// Review is shown each step that has come to differ from the approved one. An error fails the release.
	Review func(ctx context.Context, step *plan.Step) error

	Holder      lease.Holder
	LockTimeout time.Duration
	Concurrency int
	FailFast    bool

	// starting ends when nothing new may begin, and lasting when nothing may be written any more.
	starting, lasting context.Context
	stopStarting      context.CancelCauseFunc
	busy              chan struct{}
	namespaces        once.Map[spec.ID, struct{}]
	turns             atomic.Int64
	reviewing         sync.Mutex
}

// start returns a function that must be called when the Runner's work has ended.
func (r *Runner) start(ctx context.Context) (stop func()) {
	r.busy = make(chan struct{}, maxBusy)
	r.starting, r.stopStarting = context.WithCancelCause(ctx)
	lasting, end := context.WithCancelCause(context.WithoutCancel(ctx))
	r.lasting = lasting
	unwatch := context.AfterFunc(ctx, func() { time.AfterFunc(windDown, func() { end(context.Cause(ctx)) }) })
	return func() {
		unwatch()
		end(nil)
		r.stopStarting(nil)
	}
}

// Run removes releases in reverse order, and then deploys the others, each as soon as its needs are done.
// When ctx ends, it starts nothing new and records the running releases as failed.
func (r *Runner) Run(ctx context.Context, p *plan.Plan) []*Outcome {
	defer r.start(ctx)()
	outcomes, byRelease := newOutcomes(p)
	policy := r.Planner.Policy
	if !policy.Sync && !policy.Destroy && p.Writes() {
		r.preApply(ctx, outcomes)
	}
	for _, outcome := range outcomes {
		if outcome.Step.Leftover {
			r.take(ctx, outcome, upstream{})
		}
	}
	walk := func(order *graph.Graph[spec.Node], removing bool) {
		graph.Walk(order, r.Concurrency, func(node spec.Node, needs []upstream) upstream {
			before := joinUpstream(needs)
			outcome := byRelease[node.Release]
			if outcome == nil || policy.Removes(outcome.Step) != removing {
				return before
			}
			before.removing = removing
			r.take(ctx, outcome, before)
			return before.after(outcome)
		})
	}
	walk(p.Graph.Reversed(), true)
	walk(p.Graph, false)
	r.cleanNamespaces(ctx, p, outcomes)
	return outcomes
}

func (r *Runner) preApply(ctx context.Context, outcomes []*Outcome) {
	for _, outcome := range outcomes {
		step := outcome.Step
		if step.Decision.Suspended || r.starting.Err() != nil {
			continue
		}
		ran, err := r.Hooks.Fire(ctx, step.Release.ID, step.Release.Hooks, spec.PreApply, nil)
		if err != nil {
			r.fail(outcome, err)
		} else if ran {
			outcome.hooked = time.Now()
		}
	}
}

func (r *Runner) fail(outcome *Outcome, err error) {
	outcome.Result, outcome.Reason, outcome.Err = report.Failed, outcome.Step.Reason, err
	if r.FailFast {
		r.stopStarting(fmt.Errorf("stopped by --fail-fast after %s failed", outcome.Step.Name))
	}
}

// take gives a release its turn.
func (r *Runner) take(ctx context.Context, outcome *Outcome, before upstream) {
	switch {
	case outcome.Result != "":
	case r.starting.Err() != nil && (before.blocker == "" || ctx.Err() != nil):
		outcome.settle(report.Cancelled, context.Cause(r.starting).Error())
	case before.blocker != "" && before.removing:
		outcome.settle(report.Blocked, "needed by "+before.blocker)
	case before.blocker != "":
		outcome.settle(report.Blocked, "needs "+before.blocker)
	default:
		t, err := r.newTurn(outcome)
		if err == nil {
			err = t.run(ctx, slices.MaxFunc([]time.Time{before.changed, outcome.hooked}, time.Time.Compare))
		}
		if stopped := context.Cause(r.starting); err != nil && errors.Is(err, stopped) && !t.begun {
			outcome.Result, outcome.Reason = report.Cancelled, stopped.Error()
		} else if err != nil {
			r.fail(outcome, err)
		}
	}
}

package helm

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/helmright/helmright/pkg/internal/kube/wait"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/report"
)

// Writer makes the writes of one run to one release, one at a time. When one of its methods
// has returned, nothing of it is still running.
//
// The context that they take should outlast a signal, so that no write's outcome is left unknown.
type Writer struct {
	*Client
	ID      spec.ID
	Options spec.Options
	// Holder is the run's ID if it holds the release's Lease.
	Holder string
	// Mark goes on each new revision, if it has an owner.
	Mark Mark
	// Interrupt ends waits, and keeps further objects from being written.
	Interrupt context.Context
	Log       *slog.Logger
	// Activity is told what the release is doing.
	Activity func(text string)
	// Waiting is called before each wait on the cluster.
	Waiting func()

	// Diagnosis gathers what the cluster said about the objects that failed.
	Diagnosis []report.Trouble
	// Outcome is the release's state as it was last read back or written.
	Outcome Summary

	// careful keeps the protected objects that this Writer did not create.
	careful bool
	created map[types.UID]bool
	// retrying lets a hook replace what an earlier attempt left of it.
	retrying bool
	// steadyHooks are as in Rendered.
	steadyHooks []string
	showLogs    bool
	// dryRun is set for a preflight.
	dryRun []string
	// unchecked lists what a preflight had to pass over.
	unchecked []string
}

func (w *Writer) interrupted() error { return context.Cause(w.Interrupt) }

// wait runs a wait that the timeout, an interrupt or the loss of the Lease ends, and finds out why it failed.
func (w *Writer) wait(ctx context.Context, timeout time.Duration, until func(context.Context, wait.Waiter) error) error {
	if w.dryRun != nil {
		return nil
	}
	w.Waiting()
	bounded, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("timed out after %s", timeout))
	defer cancel()
	bounded, stop := context.WithCancelCause(bounded)
	defer stop(nil)
	defer context.AfterFunc(w.Interrupt, func() { stop(w.interrupted()) })()

	waiter := wait.Waiter{Client: w.Cluster.Client, Dynamic: w.Cluster.Dynamic, Progress: w.Activity}
	err := until(bounded, waiter)
	if failed, ok := errors.AsType[*wait.Error](err); ok && ctx.Err() == nil {
		// The cause may be any of them: a Deployment waits for a claim, or a claim for its first pod.
		for _, target := range append([]wait.Target{failed.Target}, failed.Others[:min(len(failed.Others), 2)]...) {
			if w.interrupted() == nil {
				w.Diagnosis = append(w.Diagnosis, waiter.Diagnose(ctx, target)...)
			}
		}
	}
	return err
}

func targetsOf(objects []Object) []wait.Target {
	targets := make([]wait.Target, 0, len(objects))
	for _, object := range objects {
		if object.Name != "" {
			targets = append(targets, object.target())
		}
	}
	return targets
}

func (w *Writer) awaitGone(ctx context.Context, timeout time.Duration, objects ...Object) error {
	if len(objects) == 0 {
		return nil
	}
	return w.wait(ctx, timeout, func(ctx context.Context, waiter wait.Waiter) error {
		return waiter.Gone(ctx, targetsOf(objects))
	})
}

package action

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/wait"
	"github.com/helmright/helmright/pkg/internal/tracing"
)

const crdTimeout = time.Minute

func (w *Writer) interrupted() error { return context.Cause(w.Interrupt) }

// wait runs a wait that the timeout, an interrupt or the loss of the Lease ends, and finds out why it failed.
func (w *Writer) wait(ctx context.Context, timeout time.Duration, until func(context.Context, wait.Waiter) error) error {
	if w.DryRun {
		return nil
	}
	w.Waiting()
	bounded, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("timed out after %s", timeout))
	defer cancel()
	bounded, stop := context.WithCancelCause(bounded)
	defer stop(nil)
	defer context.AfterFunc(w.Interrupt, func() { stop(w.interrupted()) })()

	_, span := tracing.Start(w.Interrupt, "wait", w.ID.Name)
	err := until(bounded, w.waiter())
	span.End(err)
	if failed, ok := errors.AsType[*wait.Error](err); ok && ctx.Err() == nil && w.interrupted() == nil {
		w.Diagnosis = append(w.Diagnosis, w.waiter().Explain(ctx, failed)...)
	}
	return err
}

func (w *Writer) waiter() wait.Waiter {
	return wait.Waiter{
		Client: w.Cluster.Client, Dynamic: w.Cluster.Dynamic, Health: w.Options.Health, Progress: w.Activity,
		Log: func(text string) { w.Log.Info(text) },
		// A warning that names no release is printed only once in a run.
		Notice: func(text string) { w.Log.Warn(text, "release", "") },
	}
}

func (w *Writer) awaitGone(ctx context.Context, timeout time.Duration, objects ...kube.Object) error {
	if len(objects) == 0 {
		return nil
	}
	return w.wait(ctx, timeout, func(ctx context.Context, waiter wait.Waiter) error {
		return waiter.Gone(ctx, wait.TargetsOf(objects))
	})
}

func (w *Writer) awaitCRDs(ctx context.Context, crds []kube.Object) error {
	if len(crds) == 0 {
		return nil
	}
	return w.wait(ctx, crdTimeout, func(ctx context.Context, waiter wait.Waiter) error {
		return waiter.ForCRDs(ctx, w.Cluster, crds)
	})
}

package lease

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmright/helmright/pkg/internal/kube"
)

// ErrLost means that the Lease may be somebody else's by now.
var ErrLost = errors.New("lost the Lease")

const (
	// renewals is how often a Lease is renewed within its duration.
	renewals   = 7
	retryPause = 100 * time.Millisecond
	// releaseTimeout is short because a Lease that is not given up runs out by itself.
	releaseTimeout = 1500 * time.Millisecond
)

// Held is a Lease that this run has taken.
type Held struct {
	lock *Lock
	// lease belongs to the renewing goroutine until done is closed.
	lease   *coordinationv1.Lease
	renewed atomic.Pointer[time.Time]
	ctx     context.Context
	end     context.CancelCauseFunc
	done    chan struct{}
}

func hold(ctx context.Context, lock *Lock, lease *coordinationv1.Lease, sent time.Time) *Held {
	h := &Held{lock: lock, lease: lease, done: make(chan struct{})}
	h.renewed.Store(&sent)
	h.ctx, h.end = context.WithCancelCause(ctx)
	go h.keepRenewing()
	return h
}

// Context ends when the Lease is lost or given up. No write made with it is sent after that,
// even by a process that was frozen and has not noticed yet.
func (h *Held) Context() context.Context { return kube.WithFence(h.ctx, h.check) }

// safeUntil leaves a third of the duration for writes that are already on their way.
func (h *Held) safeUntil() time.Time { return h.renewed.Load().Add(h.lock.Duration * 2 / 3) }

// check lets a write through once the Lease is known to be this run's for a while yet.
// During an outage it holds the write back: a renewal that succeeds proves that nobody took the Lease meanwhile.
func (h *Held) check(ctx context.Context) error {
	for h.ctx.Err() == nil && time.Now().After(h.safeUntil()) {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(retryPause):
		}
	}
	return context.Cause(h.ctx)
}

// giveUpAt allows for an outage of a whole duration that begins just before a renewal.
func (h *Held) giveUpAt() time.Time { return h.renewed.Load().Add(h.lock.Duration * 4 / 3) }

func (h *Held) keepRenewing() {
	defer close(h.done)
	for pause := h.lock.Duration / renewals; ; {
		select {
		case <-h.ctx.Done():
			return
		case <-time.After(pause):
		}
		if time.Now().After(h.giveUpAt()) {
			h.end(fmt.Errorf("%w: it could not be renewed in time", ErrLost))
			return
		}
		err := h.renew()
		switch {
		case errors.Is(err, ErrLost):
			h.end(err)
		case err != nil:
			pause = retryPause
		default:
			pause = h.lock.Duration / renewals
		}
	}
}

func (h *Held) renew() error {
	// There is no time for the transport's backoff, nor for one request that hangs: keepRenewing retries by itself.
	ctx, cancel := context.WithTimeout(kube.WithoutRetry(kube.WithoutThrottle(h.ctx)), h.lock.Duration/5)
	defer cancel()
	sent := time.Now()
	h.lease.Spec.RenewTime = new(metav1.NowMicro())
	renewed, err := h.lock.Leases.Update(ctx, h.lease, metav1.UpdateOptions{})
	if err == nil {
		h.lease = renewed
		h.renewed.Store(&sent)
		return nil
	}
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		return cmp.Or(h.reread(ctx), err)
	}
	return err
}

// reread catches up with a change to the Lease, which may be this run's own retried write.
func (h *Held) reread(ctx context.Context) error {
	current, err := h.lock.Leases.Get(ctx, h.lease.Name, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
		return fmt.Errorf("%w: it was deleted", ErrLost)
	case err != nil:
		return err
	case holderOf(current).ID != h.lock.Holder.ID:
		return fmt.Errorf("%w to %s", ErrLost, holderOf(current))
	}
	h.lease = current
	return nil
}

// Release gives the Lease up, unless somebody else has it by now.
func (h *Held) Release() error {
	h.end(errors.New("the Lease was given up"))
	<-h.done
	ctx, cancel := context.WithTimeout(kube.WithoutThrottle(context.WithoutCancel(h.ctx)), releaseTimeout)
	defer cancel()
	for {
		err := h.lock.Leases.Delete(ctx, h.lease.Name, *metav1.NewRVDeletionPrecondition(h.lease.ResourceVersion))
		if apierrors.IsForbidden(err) {
			free := h.lease.DeepCopy()
			free.Spec.HolderIdentity = nil
			_, err = h.lock.Leases.Update(ctx, free, metav1.UpdateOptions{})
		}
		if apierrors.IsConflict(err) {
			if err = h.reread(ctx); err == nil {
				continue
			}
		}
		if errors.Is(err, ErrLost) || apierrors.IsNotFound(err) {
			return nil
		}
		return err
	}
}

package lease

import (
	"context"
	"errors"
	"fmt"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

var errUnreadable = errors.New("the Lease cannot be read")

// watcher remembers since when a Lease has not changed.
type watcher struct {
	*Lock
	began   time.Time
	version string
	since   time.Time
	// renewing is set once the Lease has been seen to change, and so to have a living holder.
	renewing bool
}

// untilFree returns the Lease once it may be taken, or nil once there is none.
func (w *watcher) untilFree(ctx context.Context) (*coordinationv1.Lease, error) {
	for pause := 50 * time.Millisecond; ; pause = min(2*pause, time.Second) {
		asked := time.Now()
		lease, err := w.Leases.Get(ctx, Name(w.Release), metav1.GetOptions{})
		switch {
		case apierrors.IsNotFound(err):
			return nil, nil
		case apierrors.IsForbidden(err) && deniedByRBAC.MatchString(err.Error()):
			return nil, fmt.Errorf("%w: %w", errUnreadable, err)
		case err != nil:
			return nil, err
		}
		if lease.ResourceVersion != w.version {
			w.renewing = w.version != ""
			w.version = lease.ResourceVersion
			w.since = time.Now()
		}
		holder := holderOf(lease)
		duration := time.Duration(ptr.Deref(lease.Spec.LeaseDurationSeconds, int32(w.Duration/time.Second))) * time.Second
		// The holder is this run when a retried write had in fact arrived.
		if holder.ID == "" || holder.ID == w.Holder.ID || asked.Sub(w.since) >= duration {
			return lease, nil
		}
		// Only a renewal proves that the holder lives. A silent Lease is watched until it runs out.
		if w.renewing && time.Since(w.began) >= w.Timeout && !w.since.Before(asked) {
			return nil, fmt.Errorf("%s still holds the Lease %s after %s; let it finish, or raise --lock-timeout",
				holder, lease.Name, w.Timeout)
		}
		w.Waiting(fmt.Sprintf("waiting for %s, who holds its Lease; if that run is dead, the Lease runs out after %s", holder, duration))
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(pause):
		}
	}
}

// afterRefusal is for a Lease that the server would not create. Admission comes before the check
// for the name, so somebody may hold it all the same. It returns nil, nil if another try may succeed.
func (w *watcher) afterRefusal(ctx context.Context, refusal error) (*coordinationv1.Lease, error) {
	seen := w.version
	current, err := w.untilFree(ctx)
	denied := deniedByRBAC.MatchString(refusal.Error())
	switch {
	case denied && (err == nil || errors.Is(err, errUnreadable)):
		return nil, fmt.Errorf("%w: %w", ErrNoPermission, refusal)
	case err != nil && !errors.Is(err, errUnreadable), current != nil, w.version != seen:
		return current, err
	case !quotaIsFull.MatchString(refusal.Error()) || time.Since(w.began) >= w.Timeout:
		return nil, fmt.Errorf("its Lease, which keeps two runs from writing at once, cannot be created: %s", refusal.Error())
	}
	w.Waiting("waiting for room for its Lease: " + refusal.Error())
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case <-time.After(time.Second):
		return nil, nil
	}
}

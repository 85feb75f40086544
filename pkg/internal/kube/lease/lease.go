// Package lease keeps two runs from writing one release at once.
//
// No clock but this machine's own is trusted: a Lease has run out when it has been
// watched for its whole duration without changing.
package lease

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordination "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/utils/ptr"
)

// DefaultDuration is how long a Lease lasts unless it is renewed.
const DefaultDuration = 15 * time.Second

// The annotations of a Lease. They are a stored format.
const (
	formatAnnotation = "helmright/format"
	userAnnotation   = "helmright/user"
	hostAnnotation   = "helmright/host"
	jobAnnotation    = "helmright/job"
	formatVersion    = "1"
)

// ErrNoPermission means that the user may not use Leases in the namespace.
var ErrNoPermission = errors.New("no RBAC permission on Leases")

// Name is the name of a release's Lease.
func Name(release string) string { return "helmright." + release }

// Lock is one release's Lease, as one run sees it.
type Lock struct {
	Leases   coordination.LeaseInterface
	Release  string
	Holder   Holder
	Duration time.Duration
	// Timeout bounds a wait for a holder that is seen renewing.
	Timeout time.Duration
	// Waiting is told what the run waits for, each time it looks.
	Waiting func(text string)
}

// Acquire waits until the Lease is free or ctx ends, takes it, and renews it until it is given up.
// Its writes use writeCtx, so that an end of ctx cannot leave the outcome of one unknown.
func (l *Lock) Acquire(ctx, writeCtx context.Context) (*Held, error) {
	watch := watcher{Lock: l, began: time.Now()}
	var current *coordinationv1.Lease
	for {
		sent := time.Now()
		taken, err := l.take(writeCtx, current)
		switch {
		case err == nil:
			return hold(writeCtx, l, taken, sent), nil
		// A Lease that changed or went since it was read is looked at again.
		case apierrors.IsAlreadyExists(err), apierrors.IsConflict(err), current != nil && apierrors.IsNotFound(err):
			current, err = watch.untilFree(ctx)
		case apierrors.IsForbidden(err) && !apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
			current, err = watch.afterRefusal(ctx, err)
		}
		if err != nil {
			return nil, err
		}
	}
}

// AwaitFree waits until no run holds the Lease, and writes nothing.
func (l *Lock) AwaitFree(ctx context.Context) error {
	watch := watcher{Lock: l, began: time.Now()}
	_, err := watch.untilFree(ctx)
	if errors.Is(err, errUnreadable) {
		return ErrNoPermission
	}
	return err
}

func (l *Lock) take(ctx context.Context, current *coordinationv1.Lease) (*coordinationv1.Lease, error) {
	lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Name: Name(l.Release)}}
	if current != nil {
		lease = current.DeepCopy()
	}
	for name, value := range map[string]string{
		formatAnnotation: formatVersion, userAnnotation: l.Holder.User, hostAnnotation: l.Holder.Host, jobAnnotation: l.Holder.Job,
	} {
		metav1.SetMetaDataAnnotation(&lease.ObjectMeta, name, value)
	}
	now := metav1.NowMicro()
	lease.Spec = coordinationv1.LeaseSpec{
		HolderIdentity: &l.Holder.ID, LeaseDurationSeconds: new(int32(l.Duration / time.Second)),
		AcquireTime: &now, RenewTime: &now,
	}
	if current == nil {
		return l.Leases.Create(ctx, lease, metav1.CreateOptions{})
	}
	taken, err := l.Leases.Update(ctx, lease, metav1.UpdateOptions{})
	if apierrors.IsForbidden(err) {
		return nil, fmt.Errorf("take over the Lease of %s: %s", holderOf(current), err.Error())
	}
	return taken, err
}

// The server words a refusal by RBAC, and one by a quota that has room for at least one Lease, like this.
var (
	deniedByRBAC = regexp.MustCompile(`is forbidden: User ".*" cannot \w+ resource "leases"`)
	quotaIsFull  = regexp.MustCompile(`exceeded quota: .*limited: \S+=[1-9]`)
)

func holderOf(lease *coordinationv1.Lease) Holder {
	return Holder{
		ID: ptr.Deref(lease.Spec.HolderIdentity, ""), User: lease.Annotations[userAnnotation],
		Host: lease.Annotations[hostAnnotation], Job: lease.Annotations[jobAnnotation],
	}
}

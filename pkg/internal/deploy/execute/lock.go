package execute

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/lease"
)

// enter takes a place among the busy releases.
func (r *releaseRun) enter() {
	r.idle()
	r.run.busy <- struct{}{}
	r.idle = sync.OnceFunc(func() { <-r.run.busy })
}

// writing is the context of writes. It outlasts a signal, and ends if the Lease is lost.
func (r *releaseRun) writing() context.Context {
	if r.held == nil {
		return kube.WithLog(r.run.writing, r.log)
	}
	return kube.WithLog(r.held.Context(), r.log)
}

func (r *releaseRun) lease() *lease.Lock {
	return &lease.Lock{
		Leases: r.client.Cluster.Client.CoordinationV1().Leases(r.step.ID.Namespace), Release: r.step.ID.Name,
		Holder: r.holder, Duration: lease.DefaultDuration, Timeout: r.run.LockTimeout,
		Waiting: func(text string) {
			r.idle()
			r.activity(text)
		},
	}
}

// lock takes the release's Lease, or finds that the run may go on without.
func (r *releaseRun) lock() (err error) {
	r.enter()
	if err := context.Cause(r.run.starting); err != nil {
		return err
	}
	if !r.noLeases {
		r.held, err = r.lease().Acquire(r.run.starting, r.run.writing)
	}
	namespace := r.step.ID.Namespace
	switch terminating := apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause); {
	case err == nil:
	case errors.Is(err, lease.ErrNoPermission):
		r.run.Log.Warn("this user has no RBAC permissions on Leases, so runs do not lock each other out, " +
			"and a pending release is waited for until --pending-grace has passed")
	case r.removes() && (terminating || apierrors.IsNotFound(err)):
		// Nobody can take a Lease there, nor deploy.
	case terminating:
		return fmt.Errorf("namespace %s is being deleted; try again once it has gone", namespace)
	case apierrors.IsNotFound(err) && r.goal().hasPreHooks && r.step.Writes() && !r.state.preHooksRan:
		r.state.namespaceMissing = true
		return nil
	case apierrors.IsNotFound(err):
		return fmt.Errorf("namespace %s does not exist; create it, or set createNamespace: true", namespace)
	default:
		return err
	}
	r.noLeases = r.held == nil
	r.state.locked = true
	r.state.observed = false
	if r.step.Provisional() {
		// What it lacked may have come from elsewhere than the releases that it needs, such as another run.
		r.changedAt, r.state.stale = time.Now(), true
	}
	return nil
}

func (r *releaseRun) unlock() {
	if r.held != nil {
		if err := r.held.Release(); err != nil {
			r.log.Warn(fmt.Sprintf("could not give up the Lease, which runs out within %s: %v", lease.DefaultDuration, err))
		}
	}
	r.held, r.state.locked = nil, false
	r.idle()
}

func (r *releaseRun) ensureNamespace() error {
	if err := context.Cause(r.run.starting); err != nil || !r.step.Options.CreateNamespace {
		return err
	}
	_, err := r.run.namespaces.Do(r.run.writing, r.step.Ref().Place(), func() (struct{}, error) {
		return struct{}{}, r.client.Cluster.EnsureNamespace(r.run.writing, r.step.ID.Namespace, nil)
	})
	return err
}

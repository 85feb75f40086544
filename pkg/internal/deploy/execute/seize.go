package execute

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helmright/helmright/pkg/internal/deploy/decide"
	"github.com/helmright/helmright/pkg/internal/kube/lease"
	"github.com/helmright/helmright/pkg/report"
)

// pollInterval is how often a release is looked at while somebody else is at work on it.
const pollInterval = 500 * time.Millisecond

// underLease calls work once the release is this run's alone, with t.history read after that.
// work's context ends if the Lease is lost.
func (t *turn) underLease(work func(writing context.Context) error) error {
	defer t.letGo()
	for occupied := t.Step.Decision.Wait > 0; ; occupied = true {
		if occupied {
			if err := t.awaitOthers(t.starting); err != nil {
				return err
			}
		}
		t.enter()
		if err := t.acquire(); err != nil {
			return err
		}
		if err := t.observe(t.starting); err != nil {
			return err
		}
		if obstacle, err := t.obstacle(t.starting); err != nil {
			return err
		} else if obstacle == nil {
			break
		}
		t.letGo()
	}
	if t.held == nil {
		return work(t.lasting)
	}
	return work(t.held.Context())
}

func (t *turn) letGo() {
	if t.held != nil {
		if err := t.held.Release(); err != nil {
			t.log.Warn(fmt.Sprintf("could not give up the Lease, which runs out within %s: %v", lease.DefaultDuration, err))
		}
		t.held = nil
	}
	t.idle()
}

func (t *turn) lock() *lease.Lock {
	return &lease.Lock{
		Leases: t.client.Cluster.Client.CoordinationV1().Leases(t.Step.ID.Namespace), Release: t.Step.ID.Name,
		Holder: t.holder, Duration: lease.DefaultDuration, Timeout: t.LockTimeout,
		Waiting: func(holder lease.Holder) {
			t.idle()
			t.activity(fmt.Sprintf("waiting for %s, who holds its Lease", holder))
		},
	}
}

func (t *turn) acquire() (err error) {
	if err := context.Cause(t.starting); err != nil || t.noLeases {
		return err
	}
	namespace := t.Step.ID.Namespace
	if t.Step.Decision.Action == report.Install {
		if err := t.ensureNamespace(); err != nil {
			return err
		}
	}
	t.held, err = t.lock().Acquire(t.starting, t.lasting)
	removing := t.Planner.Policy.Removes(t.Step)
	switch terminating := apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause); {
	case errors.Is(err, lease.ErrNoRights):
		t.warnOfNoLeases()
	case removing && (terminating || apierrors.IsNotFound(err)):
		// Nobody can take a Lease there, nor deploy.
	case terminating:
		return fmt.Errorf("namespace %s is being deleted; try again once it has gone", namespace)
	case apierrors.IsNotFound(err):
		return fmt.Errorf("namespace %s does not exist; create it, or set createNamespace: true", namespace)
	default:
		return err
	}
	t.noLeases = true
	return nil
}

func (t *turn) warnOfNoLeases() {
	t.Log.Warn("this user has no rights on Leases, so runs do not lock each other out, " +
		"and a pending release is waited for until --pending-grace has passed")
}

func (t *turn) ensureNamespace() error {
	if !t.Step.Release.Options.CreateNamespace {
		return nil
	}
	_, err := t.namespaces.Do(t.lasting, t.Step.ID.Place(), func() (struct{}, error) {
		return struct{}{}, t.client.Cluster.EnsureNamespace(t.lasting, t.Step.ID.Namespace, nil)
	})
	return err
}

func (t *turn) observe(ctx context.Context) error {
	history, err := t.client.Observe(ctx, t.Step.ID)
	if err != nil && !t.Planner.Policy.Tolerates(err) {
		return cmp.Or(context.Cause(ctx), err)
	}
	if t.history == nil || t.history.RecordVersion != history.RecordVersion {
		t.unchangedSince = time.Now()
	}
	t.history, t.After = history, history.Summary
	return nil
}

func (t *turn) decision() decide.Decision {
	facts := t.history.Facts()
	facts.Leased = facts.Leased && !t.noLeases
	facts.UnchangedFor = time.Since(t.unchangedSince)
	facts.Differs = t.Step.Writes()
	return decide.Decide(t.Step.Release, facts, t.Planner.Policy.Policy)
}

// obstacle is somebody's work on the release that no Lease tells of.
type obstacle struct {
	// grace is how much longer a revision in progress is waited for. If it is zero, pod is running.
	grace time.Duration
	pod   string
}

func (t *turn) obstacle(ctx context.Context) (*obstacle, error) {
	decision := t.decision()
	if decision.Wait > 0 {
		return &obstacle{grace: decision.Wait}, nil
	}
	if grace := t.Planner.Policy.PendingGrace; decision.Action == report.None || grace != nil && *grace == 0 {
		return nil, nil
	}
	pod, err := t.client.RunningHookPod(ctx, t.history)
	switch {
	case apierrors.IsForbidden(err):
		t.log.Warn("cannot tell whether an earlier hook is still running: " + err.Error())
	case err != nil:
		return nil, cmp.Or(context.Cause(ctx), fmt.Errorf("look for a running hook: %w", err))
	case pod != "":
		return &obstacle{pod: pod}, nil
	}
	return nil, nil
}

// awaitOthers waits, without the Lease, until nobody else is at work on the release.
func (t *turn) awaitOthers(ctx context.Context) error {
	var podSince time.Time
	for announced := ""; ; {
		if err := t.observe(ctx); err != nil {
			return err
		}
		found, err := t.obstacle(ctx)
		if err != nil || found == nil {
			return err
		}
		switch timeout := t.Step.Release.Options.Timeout; {
		case found.grace > 0:
			if podSince = (time.Time{}); announced != t.history.RecordVersion {
				announced = t.history.RecordVersion
				t.activity(fmt.Sprintf("revision %d is %s and its owner may be alive; waiting up to %s (--pending-grace shortens this)",
					t.history.Revision, t.history.Status, found.grace.Round(time.Second)))
			}
		case podSince.IsZero():
			podSince = time.Now()
			t.activity(fmt.Sprintf("waiting for pod %s of an earlier hook, which is still running (--pending-grace 0s skips this)", found.pod))
		case time.Since(podSince) > timeout:
			return fmt.Errorf("pod %s of an earlier hook is still running after %s; let it finish, or go on regardless with --pending-grace 0s",
				found.pod, timeout)
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(pollInterval):
		}
	}
}

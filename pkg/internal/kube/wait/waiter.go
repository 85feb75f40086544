// Package wait waits for Kubernetes objects to become ready, finish or go, and says why they did not. It only reads.
// All waits on one connection share one watch for each namespace and kind.
package wait

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"

	"github.com/helmright/helmright/pkg/internal/spec"
)

// watchRenewal is how long one watch lasts. A proxy that holds back its events delays a wait by twice that at most.
const watchRenewal = 10 * time.Second

// MissingRBACNotice is shown once, however many reads for a diagnosis were forbidden.
const MissingRBACNotice = "you lack RBAC permissions to read pods, their events or their logs, so failures are explained in less detail; " +
	"failAfter and trackLogs need them too (see docs/rbac.md)"

// Waiter waits for the objects of one release. The caller bounds each wait with its context.
type Waiter struct {
	Client  kubernetes.Interface
	Dynamic dynamic.Interface
	// Health gives failAfter, and the logs to show of a hook.
	Health spec.Health
	// Progress, if set, is told what is being waited for whenever that changes. Calls of one wait do not overlap.
	Progress func(text string)
	// Log, if set, is given the logs that the release asks to see.
	Log func(text string)
	// Notice, if set, is given MissingRBACNotice, perhaps many times.
	Notice func(text string)

	// watchTimeout replaces watchRenewal in tests.
	watchTimeout time.Duration
}

// Target names one object. Namespace is empty for a cluster-wide kind.
type Target struct {
	Resource              schema.GroupVersionResource
	Kind, Namespace, Name string
}

// String returns the kind and the name, as in "Job migrate".
func (t Target) String() string { return t.Kind + " " + t.Name }

func (t Target) groupKind() schema.GroupKind {
	return schema.GroupKind{Group: t.Resource.Group, Kind: t.Kind}
}

func (t Target) isJob() bool { return t.groupKind() == jobKind }

// isWorkload reports whether the target keeps a number of pods running.
func (t Target) isWorkload() bool {
	return slices.Contains([]schema.GroupKind{deploymentKind, statefulSetKind, daemonSetKind, replicaSetKind, controllerKind}, t.groupKind())
}

func (t Target) hasPods() bool { return t.isWorkload() || t.isJob() || t.groupKind() == podKind }

func (w Waiter) source(resource schema.GroupVersionResource, namespace string) source {
	return source{client: w.Dynamic, resource: resource, namespace: namespace, watchTimeout: cmp.Or(w.watchTimeout, watchRenewal)}
}

func (w Waiter) noteRefusal(err error) {
	if w.Notice != nil && apierrors.IsForbidden(err) {
		w.Notice(MissingRBACNotice)
	}
}

// Until waits until the goals are met, all at the same time. One that fails ends the wait at once.
func (w Waiter) Until(ctx context.Context, goals []Goal) error {
	for {
		waited, err := w.await(ctx, goals)
		if err != nil || !waited || len(goals) == 1 {
			return err
		}
		// What was ready early may have crashed since. A Job stays finished, and may be gone by now.
		goals = slices.DeleteFunc(slices.Clone(goals), func(goal Goal) bool { return goal.isJob() && !goal.onlyFails })
	}
}

// HookDone waits until a hook Job or Pod has ended. Other kinds are done once they exist.
func (w Waiter) HookDone(ctx context.Context, hook Target) error {
	ended, ok := hookRules[hook.groupKind()]
	if !ok {
		return nil
	}
	_, err := w.await(ctx, []Goal{{Target: hook, rule: ended, hook: true, logs: logModeOf(w.Health, hook)}})
	return err
}

// Gone waits until the targets no longer exist.
func (w Waiter) Gone(ctx context.Context, targets []Target) error {
	goals := make([]Goal, len(targets))
	for i, target := range targets {
		goals[i] = Goal{Target: target, rule: rule{judge: gone}, ignoresPods: true}
	}
	_, err := w.await(ctx, goals)
	return err
}

// await follows each goal until it is met, and reports whether any was not met at first sight.
func (w Waiter) await(ctx context.Context, goals []Goal) (waited bool, err error) {
	return w.awaitAndHold(ctx, goals, 0)
}

// awaitAndHold goes on following the tolerated goals for the time hold, after the others are met.
func (w Waiter) awaitAndHold(ctx context.Context, goals []Goal, hold time.Duration) (waited bool, err error) {
	statuses := newStatusByObject(goals, w.Progress)
	verdicts := make([]verdict, len(goals))
	// There is no limit, because a goal that fails must end the wait while others are pending.
	group, groupCtx := errgroup.WithContext(ctx)
	following, stopFollowing := context.WithCancelCause(groupCtx)
	defer stopFollowing(nil)
	var open sync.WaitGroup
	for i, goal := range goals {
		open.Add(1)
		settle := sync.OnceFunc(open.Done)
		group.Go(func() (err error) {
			defer settle()
			verdicts[i], err = w.follow(following, goal, func(v verdict) {
				statuses.set(i, v)
				if v.tolerated {
					settle()
				}
			})
			return err
		})
	}
	open.Wait()
	sleep(following, hold)
	stopFollowing(errWaitOver)
	if err = group.Wait(); err == nil {
		return statuses.waited, nil
	}
	return true, w.waitError(ctx, err, goals, verdicts)
}

// errWaitOver stops the followers of tolerated goals.
var errWaitOver = errors.New("the wait is over")

// follow returns the last verdict on a goal, and an *Error if that is a failure.
func (w Waiter) follow(ctx context.Context, goal Goal, onVerdict func(verdict)) (verdict, error) {
	last, err := newFollower(w, goal, onVerdict).run(ctx)
	if refused(err) {
		last = failure("cannot be checked")
	}
	switch {
	case last.state == failed:
		return last, &Error{Err: err, unready: []unreadyTarget{{goal.Target, last}}}
	case errors.Is(context.Cause(ctx), errWaitOver):
		return last, nil
	}
	return last, err
}

// waitError names all that is not ready, after err has ended a wait.
func (w Waiter) waitError(ctx context.Context, err error, goals []Goal, verdicts []verdict) *Error {
	ended, failed := errors.AsType[*Error](err)
	if !failed {
		ended = &Error{Err: context.Cause(ctx)}
	}
	w.recheck(ctx, goals, verdicts)
	// The goal that ended the wait stays first.
	ended.unready = append(ended.unready, slices.DeleteFunc(unreadyTargets(goals, verdicts), func(h unreadyTarget) bool {
		return failed && h.Target == ended.unready[0].Target
	})...)
	if len(ended.unready) == 0 {
		unseenAt := max(slices.IndexFunc(verdicts, func(v verdict) bool { return v.state == unseen }), 0)
		ended.unready = []unreadyTarget{{goals[unseenAt].Target, waiting("could not be checked")}}
	}
	return ended
}

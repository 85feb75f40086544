package wait

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/resourceversion"
)

// view is what is known of a target.
type view struct {
	// object is nil if the target was not found.
	object *unstructured.Unstructured
	// deleted means that a watch saw the target go. The object is then its final state.
	deleted bool
	// dependents are the ReplicaSets or pods that its selector matches, by name, if its rule asks for them.
	dependents map[string]*unstructured.Unstructured
}

// follower keeps the view of one target current until its rule is met or has failed.
//
// It reads the target itself first, and then takes only newer versions from the shared informer,
// which may not have seen the write that is being waited for. If the informer cannot list, it polls.
type follower struct {
	waiter    Waiter
	goal      Goal
	onVerdict func(verdict)

	view            view
	wake            chan struct{}
	own, dependents *subscription
	diagnoser       *diagnoser
	// graceEnds is the time from which a failure that is older than the wait counts.
	graceEnds time.Time
}

func newFollower(w Waiter, goal Goal, onVerdict func(verdict)) *follower {
	wake := make(chan struct{}, 1)
	return &follower{waiter: w, goal: goal, onVerdict: onVerdict, wake: wake, diagnoser: newDiagnoser(w, goal, wake)}
}

// run returns the last verdict, which is pending or unseen only if ctx has ended or the server has refused.
func (f *follower) run(ctx context.Context) (last verdict, err error) {
	defer f.unsubscribe()
	defer func() { last = f.diagnoser.finish(ctx, f.view, last) }()
	pause := pollEvery
	for mustRead := true; ctx.Err() == nil; {
		if mustRead {
			err = f.read(ctx)
		}
		var due time.Time
		switch {
		case ctx.Err() != nil:
			return last, ctx.Err()
		case refused(err):
			return last, err
		case err != nil:
			last = waiting("cannot be checked (%v)", err)
			pause = min(2*pause, longestPause)
			f.onVerdict(last)
			sleep(ctx, pause)
			continue
		default:
			last, due = f.judge(ctx, last.state == unseen)
		}
		if last.state == met && !mustRead && f.dependents != nil {
			mustRead = true // The target's informer may be ahead of the dependents', or behind it.
			continue
		}
		f.onVerdict(last)
		if last.state != pending {
			return last, nil
		}
		pause = pollEvery
		mustRead = f.next(ctx, due)
	}
	return last, ctx.Err()
}

// judge returns the verdict on the view, and when that may change although the cluster does not.
func (f *follower) judge(ctx context.Context, first bool) (verdict, time.Time) {
	result := f.goal.rule.judge(f.view)
	switch {
	case result.grace == 0:
		f.graceEnds = time.Time{}
	case first:
		f.graceEnds = time.Now().Add(result.grace)
	}
	var due time.Time
	if time.Now().Before(f.graceEnds) {
		result.state = pending
		due = f.graceEnds
	}
	if result.state != pending {
		return result, time.Time{}
	}
	result, later := f.diagnoser.explain(ctx, f.view, result)
	return result, earliest(due, later)
}

// earliest treats the zero time as never.
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

func (f *follower) read(ctx context.Context) (err error) {
	fresh, err := f.waiter.view(ctx, f.goal)
	if err == nil {
		f.view = fresh
	}
	return err
}

// view reads what a goal's rule judges.
func (w Waiter) view(ctx context.Context, goal Goal) (view, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	object, err := w.get(ctx, goal.Target)
	if apierrors.IsNotFound(err) {
		return view{}, nil
	}
	v := view{object: object}
	if err == nil && !goal.rule.dependents.Empty() {
		v.dependents, err = w.source(goal.rule.dependents, goal.Namespace).list(ctx, selectorOf(object).String())
	}
	return v, err
}

// next waits for a change or for the due time, and updates the view. It reports whether the target must be read again.
func (f *follower) next(ctx context.Context, due time.Time) (mustRead bool) {
	f.subscribe()
	if f.cannotList() {
		sleep(ctx, pollEvery)
		return true
	}
	var alarm <-chan time.Time
	if !due.IsZero() {
		alarm = time.After(time.Until(due))
	}
	select {
	case <-ctx.Done():
	case <-alarm:
	case <-f.wake:
	}
	if f.dependents != nil {
		if state := f.dependents.latest(); state.objects != nil {
			f.view.dependents = state.objects
		}
	}
	return f.catchUp(f.own.latest())
}

func (f *follower) cannotList() bool {
	return f.own.latest().err != nil || f.dependents != nil && f.dependents.latest().err != nil
}

// catchUp takes the informer's copy of the target if that is the newer one. It reports whether the target must be read again.
func (f *follower) catchUp(state snapshot) (mustRead bool) {
	known := f.view.object
	seen := state.objects[f.goal.Name]
	deleted := false
	if seen == nil && state.lastDeleted != nil {
		seen = state.lastDeleted
		deleted = true
	}
	switch {
	case state.objects == nil:
		return false
	case known == nil:
		return seen != nil && !deleted
	case seen == nil:
		order, err := resourceversion.CompareResourceVersion(state.version, known.GetResourceVersion())
		return err != nil || order >= 0
	}
	order, err := resourceversion.CompareResourceVersion(seen.GetResourceVersion(), known.GetResourceVersion())
	if err == nil && order > 0 {
		f.view.object = seen
		f.view.deleted = deleted
	}
	return err != nil // An aggregated API's versions need not be numbers.
}

func (f *follower) subscribe() {
	if f.own != nil {
		return
	}
	target := f.goal.Target
	from := f.waiter.source(target.Resource, target.Namespace)
	// These are watched by name, because the whole collection can take megabytes and is mostly unrelated.
	if target.Namespace == "" || target.Kind == "Secret" || target.Kind == "ConfigMap" {
		from.fields = fields.OneTermEqualSelector("metadata.name", target.Name).String()
	}
	f.own = subscribe(from, func(object *unstructured.Unstructured) bool { return object.GetName() == target.Name }, f.wake)
	if resource := f.goal.rule.dependents; !resource.Empty() && f.view.object != nil {
		f.dependents = subscribe(f.waiter.source(resource, target.Namespace), selectedBy(f.view.object), f.wake)
	}
}

func (f *follower) unsubscribe() {
	for _, s := range []*subscription{f.own, f.dependents} {
		if s != nil {
			s.close()
		}
	}
}

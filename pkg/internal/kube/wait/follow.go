package wait

import (
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
)

const (
	// pollEvery is the pause between two reads when no watch is open.
	pollEvery = 350 * time.Millisecond
	// longestPause caps the backoff while the server is failing.
	longestPause = 3 * time.Second
	// roundLimit bounds a read and the watch after it, because a connection can die without a word.
	roundLimit = 30 * time.Second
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
// It watches where it may, and polls where it may not.
type follower struct {
	client dynamic.Interface
	target Target
	rule   rule
	tell   func(verdict)

	view    view
	verdict verdict
	// sinceListed selects the dependents' changes after they were last listed.
	sinceListed metav1.ListOptions
	cannotWatch bool
}

func (f *follower) run(ctx context.Context) error {
	for pause := pollEvery; ctx.Err() == nil; {
		err := f.round(ctx)
		switch {
		case f.verdict.state == met:
			return nil
		case f.verdict.state == failed:
			return &Error{Target: f.target, Reason: f.verdict.reason}
		case ctx.Err() != nil:
		case refused(err):
			return &Error{Target: f.target, Reason: "cannot be checked", Err: err}
		case err != nil:
			f.tell(waiting("cannot be checked (%v)", err))
			pause = min(2*pause, longestPause)
		default:
			pause = pollEvery
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
	return ctx.Err()
}

// refused tells the errors that asking again will not cure.
func refused(err error) bool {
	return apierrors.IsForbidden(err) || apierrors.IsMethodNotSupported(err) || apierrors.IsBadRequest(err)
}

// round reads the target, and then follows it for as long as a watch lasts. Only a failed read is an error.
func (f *follower) round(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, roundLimit)
	defer cancel()
	if err := f.read(ctx); err != nil {
		return err
	}
	if !f.settled() && !f.cannotWatch {
		f.cannotWatch = refused(f.watch(ctx))
	}
	return nil
}

// settled judges the view, and reports whether the wait for this target is over.
func (f *follower) settled() bool {
	f.verdict = f.rule.judge(f.view)
	f.tell(f.verdict)
	return f.verdict.state != pending
}

func (f *follower) objects() dynamic.ResourceInterface {
	return f.client.Resource(f.target.Resource).Namespace(f.target.Namespace)
}

func (f *follower) dependents() dynamic.ResourceInterface {
	return f.client.Resource(f.rule.dependents).Namespace(f.target.Namespace)
}

func (f *follower) read(ctx context.Context) error {
	object, err := f.objects().Get(ctx, f.target.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		f.view = view{}
		return nil
	}
	if err != nil {
		return err
	}
	f.view = view{object: object, dependents: map[string]*unstructured.Unstructured{}}
	if f.rule.dependents.Empty() {
		return nil
	}
	selector, err := selectorOf(object)
	if err != nil {
		return err
	}
	list, err := f.dependents().List(ctx, metav1.ListOptions{LabelSelector: selector})
	if err != nil {
		return err
	}
	for i := range list.Items {
		f.view.dependents[list.Items[i].GetName()] = &list.Items[i]
	}
	f.sinceListed = metav1.ListOptions{LabelSelector: selector, ResourceVersion: list.GetResourceVersion()}
	return nil
}

// watch judges every change until the wait is over or a watch ends.
// No state is skipped, so the result of a Job is seen even if it is deleted the moment it ends.
func (f *follower) watch(ctx context.Context) error {
	// The object's own version may be too old to watch from, and a list's is not.
	byName := metav1.ListOptions{FieldSelector: fields.OneTermEqualSelector("metadata.name", f.target.Name).String()}
	list, err := f.objects().List(ctx, byName)
	if err != nil {
		return err
	}
	f.view.object = nil
	if len(list.Items) > 0 {
		f.view.object = &list.Items[0]
	}
	if f.settled() {
		return nil
	}

	byName.ResourceVersion = list.GetResourceVersion()
	own, err := f.objects().Watch(ctx, byName)
	if err != nil {
		return err
	}
	defer own.Stop()
	if f.rule.dependents.Empty() {
		return f.consume(own.ResultChan(), nil)
	}
	dependents, err := f.dependents().Watch(ctx, f.sinceListed)
	if err != nil {
		return err
	}
	defer dependents.Stop()
	return f.consume(own.ResultChan(), dependents.ResultChan())
}

var errWatchEnded = errors.New("the watch ended")

func (f *follower) consume(own, dependents <-chan watch.Event) error {
	for {
		var event watch.Event
		isOwn := false
		select {
		case event = <-own:
			isOwn = true
		case event = <-dependents:
		}
		object, ok := event.Object.(*unstructured.Unstructured)
		switch {
		case !ok || event.Type == watch.Error:
			return errWatchEnded
		case isOwn:
			f.view.object, f.view.deleted = object, event.Type == watch.Deleted
		case event.Type == watch.Deleted:
			delete(f.view.dependents, object.GetName())
		default:
			f.view.dependents[object.GetName()] = object
		}
		if f.settled() {
			return nil
		}
	}
}

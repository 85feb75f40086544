package wait

import (
	"context"
	"maps"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
)

const (
	// pollEvery is the pause between two reads when no watch is open.
	pollEvery = 350 * time.Millisecond
	// longestPause caps the backoff while the server is failing.
	longestPause = 3 * time.Second
	// roundLimit bounds each read and each watch, because a connection can die without a word.
	roundLimit = 30 * time.Second
	pageSize   = 500
)

// source is a collection of objects in one cluster, which the client stands for.
type source struct {
	client            dynamic.Interface
	resource          schema.GroupVersionResource
	namespace, fields string
}

func (s source) api() dynamic.ResourceInterface {
	return s.client.Resource(s.resource).Namespace(s.namespace)
}

// list returns the objects that a label selector matches, by name, and the version to watch from.
func (s source) list(ctx context.Context, selector string) (map[string]*unstructured.Unstructured, string, error) {
	ctx, cancel := context.WithTimeout(ctx, roundLimit)
	defer cancel()
	objects := map[string]*unstructured.Unstructured{}
	options := metav1.ListOptions{FieldSelector: s.fields, LabelSelector: selector, Limit: pageSize}
	for {
		page, err := s.api().List(ctx, options)
		if err != nil {
			return nil, "", err
		}
		for i := range page.Items {
			objects[page.Items[i].GetName()] = s.trim(&page.Items[i])
		}
		if options.Continue = page.GetContinue(); options.Continue == "" {
			return objects, page.GetResourceVersion(), nil
		}
	}
}

// trim drops the bulk that no rule reads, since a namespace may have thousands of pods.
func (s source) trim(object *unstructured.Unstructured) *unstructured.Unstructured {
	object.SetManagedFields(nil)
	if s.resource == pods {
		for _, field := range []string{"containers", "initContainers", "volumes"} {
			unstructured.RemoveNestedField(object.Object, "spec", field)
		}
	}
	return object
}

// feed keeps a copy of a source current for all the waits that subscribe to it, with one list and one watch.
// It exists only while it has subscribers. Its objects are shared, and are never changed.
type feed struct {
	source
	stop context.CancelFunc

	mu          sync.Mutex
	state       feedState
	subscribers map[*subscription]bool
}

// feedState is what a feed knows, or the part of that which one subscriber asked for.
type feedState struct {
	// objects is nil until the first list has arrived.
	objects map[string]*unstructured.Unstructured
	// lastDeleted is the final state of the object that a watch last saw go. So the result
	// of a Job is known even if it is deleted the moment it ends.
	lastDeleted *unstructured.Unstructured
	version     string
	// err is set while the source cannot be listed.
	err error
}

// subscription follows the objects of a feed that match.
type subscription struct {
	feed    *feed
	matches func(*unstructured.Unstructured) bool
	wake    chan<- struct{}
	state   feedState
}

var openFeeds = struct {
	sync.Mutex
	bySource map[source]*feed
}{bySource: map[source]*feed{}}

// subscribe signals on wake, which must have a buffer, whenever there is news. The caller closes the subscription.
func subscribe(from source, matches func(*unstructured.Unstructured) bool, wake chan<- struct{}) *subscription {
	openFeeds.Lock()
	defer openFeeds.Unlock()
	f := openFeeds.bySource[from]
	if f == nil {
		ctx, stop := context.WithCancel(context.Background())
		f = &feed{source: from, stop: stop, subscribers: map[*subscription]bool{}}
		openFeeds.bySource[from] = f
		go f.run(ctx)
	}
	s := &subscription{feed: f, matches: matches, wake: wake}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.subscribers[s] = true
	s.reset()
	return s
}

func (s *subscription) close() {
	openFeeds.Lock()
	defer openFeeds.Unlock()
	s.feed.mu.Lock()
	defer s.feed.mu.Unlock()
	if delete(s.feed.subscribers, s); len(s.feed.subscribers) == 0 {
		s.feed.stop()
		delete(openFeeds.bySource, s.feed.source)
	}
}

// latest returns a copy of what the subscription has seen.
func (s *subscription) latest() feedState {
	s.feed.mu.Lock()
	defer s.feed.mu.Unlock()
	state := s.state
	state.objects, state.version = maps.Clone(state.objects), s.feed.state.version
	return state
}

func (s *subscription) reset() {
	s.state = s.feed.state
	s.state.objects = maps.Clone(s.state.objects)
	maps.DeleteFunc(s.state.objects, func(_ string, object *unstructured.Unstructured) bool { return !s.matches(object) })
	s.signal()
}

func (s *subscription) signal() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// run lists and watches. Where it may not watch it polls, and where it may not list it gives up.
func (f *feed) run(ctx context.Context) {
	mayWatch := true
	for pause := pollEvery; ctx.Err() == nil; sleep(ctx, pause) {
		began := time.Now()
		objects, version, err := f.list(ctx, "")
		f.replace(feedState{objects: objects, version: version, err: err})
		switch {
		case refused(err):
			return
		case err != nil:
			pause = min(2*pause, longestPause)
		case mayWatch:
			mayWatch, pause = !refused(f.watch(ctx)), pollEvery
		default:
			pause = max(pollEvery, 5*time.Since(began)) // A long list is asked for less often.
		}
	}
}

func sleep(ctx context.Context, pause time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(pause):
	}
}

// refused tells the errors that asking again will not cure.
func refused(err error) bool {
	return apierrors.IsForbidden(err) || apierrors.IsMethodNotSupported(err) || apierrors.IsBadRequest(err)
}

// watch takes up each watch where the last one ended, until that fails and the source has to be listed again.
func (f *feed) watch(ctx context.Context) error {
	for ctx.Err() == nil {
		began := time.Now()
		if err := f.watchOnce(ctx); err != nil {
			return err
		}
		sleep(ctx, pollEvery-time.Since(began))
	}
	return nil
}

func (f *feed) watchOnce(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, roundLimit)
	defer cancel()
	// Only this goroutine writes the version, so it reads it without the lock.
	stream, err := f.api().Watch(ctx, metav1.ListOptions{FieldSelector: f.fields, ResourceVersion: f.state.version, AllowWatchBookmarks: true})
	if err != nil {
		return err
	}
	defer stream.Stop()
	for event := range stream.ResultChan() {
		object, ok := event.Object.(*unstructured.Unstructured)
		if ok && event.Type != watch.Error {
			f.record(event.Type, f.trim(object))
		} else if ctx.Err() == nil {
			return apierrors.FromObject(event.Object)
		}
	}
	return nil
}

func (f *feed) replace(state feedState) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.state = state
	for s := range f.subscribers {
		s.reset()
	}
}

func (f *feed) record(change watch.EventType, object *unstructured.Unstructured) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.state.version = object.GetResourceVersion(); change == watch.Bookmark {
		return
	}
	name := object.GetName()
	if f.state.objects[name] = object; change == watch.Deleted {
		delete(f.state.objects, name)
	}
	for s := range f.subscribers {
		switch matches := s.matches(object); {
		case matches && change != watch.Deleted:
			s.state.objects[name] = object
		case matches || s.state.objects[name] != nil:
			delete(s.state.objects, name)
			s.state.lastDeleted = object
		default:
			continue
		}
		s.signal()
	}
}

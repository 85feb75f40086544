package wait

import (
	"context"
	"maps"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// store is an informer's copy of a source, which all the waits that subscribe to it share.
// It exists only while it has subscribers. Its objects are never changed.
type store struct {
	source       source
	stopInformer context.CancelFunc

	mu          sync.Mutex
	state       snapshot
	updated     time.Time
	subscribers map[*subscription]bool
}

// snapshot is the content of a store, or the part of it that one subscriber asked for.
type snapshot struct {
	// objects is nil until the first list has arrived.
	objects map[string]*unstructured.Unstructured
	// lastDeleted is the final state of the last object that was deleted. It gives the result of a Job that is deleted as it ends.
	lastDeleted *unstructured.Unstructured
	version     string
	// err is set while the source cannot be listed.
	err error
}

// subscription follows the objects of a store that match.
type subscription struct {
	store   *store
	matches func(*unstructured.Unstructured) bool
	wake    chan<- struct{}
	state   snapshot
}

var openStores = struct {
	sync.Mutex
	bySource map[source]*store
}{bySource: map[source]*store{}}

// subscribe signals on wake, which must have a buffer, whenever a matching object changes. The caller closes the subscription.
func subscribe(from source, matches func(*unstructured.Unstructured) bool, wake chan<- struct{}) *subscription {
	openStores.Lock()
	defer openStores.Unlock()
	shared := openStores.bySource[from]
	if shared == nil {
		ctx, stop := context.WithCancel(context.Background())
		shared = &store{source: from, stopInformer: stop, subscribers: map[*subscription]bool{}}
		openStores.bySource[from] = shared
		go (&informer{source: from, store: shared}).run(ctx)
	}
	s := &subscription{store: shared, matches: matches, wake: wake}
	shared.mu.Lock()
	defer shared.mu.Unlock()
	shared.subscribers[s] = true
	s.reset()
	return s
}

func (s *subscription) close() {
	openStores.Lock()
	defer openStores.Unlock()
	s.store.mu.Lock()
	defer s.store.mu.Unlock()
	delete(s.store.subscribers, s)
	if len(s.store.subscribers) == 0 {
		s.store.stopInformer()
		delete(openStores.bySource, s.store.source)
	}
}

// latest returns a copy of what the subscription has seen.
func (s *subscription) latest() snapshot {
	s.store.mu.Lock()
	defer s.store.mu.Unlock()
	state := s.state
	state.objects = maps.Clone(state.objects)
	state.version = s.store.state.version
	return state
}

func (s *subscription) reset() {
	s.state = s.store.state
	s.state.objects = maps.Clone(s.state.objects)
	maps.DeleteFunc(s.state.objects, func(_ string, object *unstructured.Unstructured) bool { return !s.matches(object) })
	s.signal()
}

// record counts an object that has stopped matching as deleted.
func (s *subscription) record(object *unstructured.Unstructured, deleted bool) {
	name := object.GetName()
	matches := s.matches(object)
	switch {
	case matches && !deleted:
		s.state.objects[name] = object
	case matches || s.state.objects[name] != nil:
		delete(s.state.objects, name)
		s.state.lastDeleted = object
	default:
		return
	}
	s.signal()
}

func (s *subscription) signal() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// Add, Update, Delete, Replace and Resync implement cache.ReflectorStore.
func (s *store) Add(item any) error { return s.Update(item) }

func (s *store) Update(item any) error {
	s.record(s.source.trim(item), false)
	return nil
}

func (s *store) Delete(item any) error {
	s.record(s.source.trim(item), true)
	return nil
}

func (s *store) Replace(items []any, version string) error {
	objects := make(map[string]*unstructured.Unstructured, len(items))
	for _, item := range items {
		object := s.source.trim(item)
		objects[object.GetName()] = object
	}
	s.reset(snapshot{objects: objects, version: version})
	return nil
}

func (*store) Resync() error { return nil }

// UpdateResourceVersion implements cache.ResourceVersionUpdater. The reflector calls it after each event, bookmarks included.
func (s *store) UpdateResourceVersion(version string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.state.version = version
	s.updated = time.Now()
}

func (s *store) reset(state snapshot) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.state = state
	s.updated = time.Now()
	for subscriber := range s.subscribers {
		subscriber.reset()
	}
}

func (s *store) record(object *unstructured.Unstructured, deleted bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if deleted {
		delete(s.state.objects, object.GetName())
	} else {
		s.state.objects[object.GetName()] = object
	}
	for subscriber := range s.subscribers {
		subscriber.record(object, deleted)
	}
}

func (s *store) listError() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.state.err
}

func (s *store) sinceUpdate() time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	return time.Since(s.updated)
}

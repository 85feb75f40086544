package wait

import (
	"context"
	"errors"
	"math"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	kubewait "k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"
)

var errWatchSilent = errors.New("two watches in a row have delivered nothing")

// informer keeps a store current with client-go's reflector.
// A SharedInformer would hide list errors from the waits, and would back off to 30 seconds for a user who may not watch.
type informer struct {
	source
	store *store
	// watchRefusal is set once the server has refused a watch, so that no other is tried.
	watchRefusal error
	cancelWatch  context.CancelFunc
}

// listThenWatch keeps the reflector from streaming its list through a watch, which a proxy may buffer and RBAC may forbid.
type listThenWatch struct{ *cache.ListWatch }

func (listThenWatch) IsWatchListSemanticsUnSupported() bool { return true }

// run lists and watches until ctx ends. It polls if the user may not watch, and returns if the user may not list.
func (n *informer) run(ctx context.Context) {
	ctx = klog.NewContext(ctx, klog.Logger{}) // The waits report what matters of the reflector's errors.
	requests := listThenWatch{&cache.ListWatch{ListWithContextFunc: n.listPage, WatchFuncWithContext: n.watch}}
	reflector := cache.NewReflectorWithOptions(requests, &unstructured.Unstructured{}, n.store, cache.ReflectorOptions{
		Name:    n.resource.Resource,
		Backoff: &kubewait.Backoff{Duration: pollEvery, Factor: 2, Cap: longestPause, Steps: math.MaxInt},
	})
	reflector.WatchListPageSize = pageSize
	pause := pollEvery
	for ctx.Err() == nil {
		began := time.Now()
		polling := n.watchRefusal != nil
		err := reflector.ListAndWatchWithContext(ctx)
		listErr := n.store.listError()
		switch {
		case refused(listErr):
			return
		case errors.Is(err, errWatchSilent):
			continue
		case listErr != nil:
			pause = min(2*pause, longestPause)
		case polling:
			pause = max(pollEvery, 5*time.Since(began)) // A long list is asked for less often.
		default:
			pause = pollEvery
		}
		sleep(ctx, pause)
	}
}

func (n *informer) listPage(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
	page, err := n.source.listPage(ctx, options)
	if err != nil {
		n.store.reset(snapshot{err: err})
	}
	return page, err
}

// watch has the server end each watch early, which flushes a proxy that buffers responses. The reflector then opens the next.
// If nothing comes through at all, it fails so that the source is listed again. One silent watch is resumed instead:
// its connection may have died, and only a watch can replay the result of a Job that was deleted meanwhile.
func (n *informer) watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	if n.cancelWatch != nil {
		n.cancelWatch()
	}
	if n.watchRefusal != nil {
		return nil, n.watchRefusal
	}
	if n.store.sinceUpdate() >= 2*n.watchTimeout {
		return nil, errWatchSilent
	}
	options.FieldSelector = n.fields
	options.TimeoutSeconds = new(int64(n.watchTimeout / time.Second))
	// The client waits a little longer than the server, to receive what a proxy has buffered.
	watchCtx, cancel := context.WithTimeout(ctx, n.watchTimeout+time.Second)
	n.cancelWatch = cancel
	stream, err := n.api().Watch(watchCtx, options)
	if refused(err) {
		n.watchRefusal = err
	}
	return stream, err
}

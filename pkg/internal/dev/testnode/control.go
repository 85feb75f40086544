package testnode

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
)

// control calls sync for each object that changes, with nil for one that is gone, until ctx ends.
// It calls again at the time that sync returns, unless that is zero, and soon after an error.
func control[T runtime.Object](
	ctx context.Context, source cache.ListerWatcher, kind T, sync func(context.Context, cache.ObjectName, T) (time.Time, error),
) {
	queue := workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedItemBasedRateLimiter[cache.ObjectName]())
	context.AfterFunc(ctx, queue.ShutDown)
	add := func(object any) {
		if name, err := cache.DeletionHandlingObjectToName(object); err == nil {
			queue.Add(name)
		}
	}
	store, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: source, ObjectType: kind,
		Handler: cache.ResourceEventHandlerFuncs{AddFunc: add, DeleteFunc: add, UpdateFunc: func(_, object any) { add(object) }},
	})
	go informer.RunWithContext(ctx)
	for name, closed := queue.Get(); !closed; name, closed = queue.Get() {
		stored, _, _ := store.GetByKey(name.String())
		object, _ := stored.(T)
		if next, err := sync(ctx, name, object); err != nil {
			queue.AddRateLimited(name)
		} else {
			queue.Forget(name)
			if !next.IsZero() {
				queue.AddAfter(name, time.Until(next))
			}
		}
		queue.Done(name)
	}
}

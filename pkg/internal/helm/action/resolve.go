package action

import (
	"context"
	"slices"
	"time"

	"github.com/helmright/helmright/pkg/internal/kube"
)

// resolve reads a manifest that is about to be written. It may use kinds that it defines itself.
func (w *Writer) resolve(ctx context.Context, stream string) ([]kube.Object, error) {
	var unserved *kube.UnservedError
	for _, since := range []time.Time{{}, time.Now()} {
		apis, err := w.Cluster.APIsSince(ctx, since)
		if err != nil {
			return nil, err
		}
		objects, err := w.parser(apis).Wanted(stream)
		if own := kube.ResourcesDefinedBy(objects); err == nil && len(own) > 0 {
			objects, err = w.parser(apis.With(own)).Wanted(stream)
		}
		at := slices.IndexFunc(objects, func(object kube.Object) bool { return !object.Served() })
		if err != nil || at < 0 {
			return objects, err
		}
		if w.DryRun {
			return w.withoutUnserved(objects), nil
		}
		unserved = &kube.UnservedError{Object: objects[at]}
	}
	return nil, unserved
}

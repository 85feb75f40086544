package action

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/phrase"
)

// droppedFieldsError is a write that the server has taken without some of its fields.
type droppedFieldsError struct {
	object kube.Object
	paths  []string
}

func (e *droppedFieldsError) Error() string {
	const pathsShown = 5
	advice := "correct the chart or its values"
	if e.object.IsCustom() {
		advice = "if the chart's crds/ has a newer CRD, set upgradeCRDs: true. Otherwise " + advice
	}
	return fmt.Sprintf("the API server does not know %s in %s, and drops it; %s, or accept that with disableOpenAPIValidation: true",
		phrase.List(e.paths, pathsShown), e.object.Key(), advice)
}

// noteDropped returns a context for the write of an object, and a function that then fails if the server has dropped a field.
// A field that one of its predecessors has too stays a warning, since the release has been running without it.
func noteDropped(ctx context.Context, object kube.Object, predecessors func() []kube.Object) (_ context.Context, check func() error) {
	var dropped []string
	ctx = kube.WithUnknownFields(ctx, func(path string) bool {
		isNew := object.Sets(path) && !slices.ContainsFunc(predecessors(), func(earlier kube.Object) bool { return earlier.Sets(path) })
		if isNew && !slices.Contains(dropped, path) {
			dropped = append(dropped, path)
		}
		return isNew
	})
	return ctx, func() error {
		if len(dropped) == 0 {
			return nil
		}
		return &droppedFieldsError{object, dropped}
	}
}

// writeWhole is write that fails if the server drops a new field.
func (c *convergence) writeWhole(ctx context.Context, i int) (created bool, err error) {
	if !c.needsEveryField {
		return c.write(ctx, i)
	}
	object := c.wanted[i]
	ctx, check := noteDropped(ctx, object, func() []kube.Object {
		if good, ok := c.stored.good[object.Key()]; ok {
			return []kube.Object{good}
		}
		// A template may name its object after the version.
		return slices.DeleteFunc(slices.Collect(maps.Values(c.stored.good)), func(good kube.Object) bool {
			return good.Kind != object.Kind || good.Source != object.Source
		})
	})
	if created, err = c.write(ctx, i); err != nil {
		return created, err
	}
	return created, check()
}

// noteDropped is the function of that name for a hook's object. A hook's name may be random, so all of its kind precede it.
func (w hookRunner) noteDropped(ctx context.Context, object kube.Object) (_ context.Context, check func() error) {
	if !w.needsEveryField {
		return ctx, func() error { return nil }
	}
	return noteDropped(ctx, object, func() []kube.Object {
		good := w.history.LastGood()
		apis, err := w.Cluster.APIs(ctx)
		if good == nil || err != nil {
			return nil
		}
		hooks, _ := w.parser(apis).Stored(good.Hooks.Stream(storage.EveryHook)) // what cannot be read excuses nothing
		return slices.DeleteFunc(hooks, func(hook kube.Object) bool { return hook.Kind != object.Kind })
	})
}

package action

import (
	"context"
	"errors"
	"slices"
	"sync"

	"helm.sh/helm/v3/pkg/release"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/helm/render"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
)

// check reads the objects, and finds the failures that can be foreseen before the first write.
func (c *convergence) check(ctx context.Context, hooks storage.Hooks, op operation) (err error) {
	if c.ignored, err = c.client.DriftRules(ctx, c.Options, c.wanted); err != nil {
		return err
	}
	if err := c.inspect(ctx); err != nil || c.hooksMayClearTheWay(hooks, op) {
		return err
	}
	return c.checkImmutable(ctx)
}

// inspect reads the wanted objects, and fails if one is somebody else's.
func (c *convergence) inspect(ctx context.Context) (err error) {
	var remembering sync.WaitGroup
	defer remembering.Wait()
	for _, namespace := range c.namespacesToRemember() {
		remembering.Go(func() { c.gate.Remember(ctx, namespace) })
	}
	if err = c.readWanted(ctx); err != nil {
		return err
	}
	var errs []error
	for i, object := range c.wanted {
		key, live := object.Key(), c.live[i]
		if _, known := c.past.good[key]; known || live == nil {
			continue
		}
		errs = append(errs, c.mayAdopt(object, live))
		// What the giver set and the taker does not want is then removed.
		if arrival, moves := c.Moves.In[key]; moves && arrival.Before.Body != nil {
			before := object
			before.Body = arrival.Before.Body
			c.past.good[key] = before
		}
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	return c.checkConflicts(ctx)
}

// readWanted reads the live objects. Those of a release that has been deployed are likely to exist.
func (c *convergence) readWanted(ctx context.Context) (err error) {
	if len(c.past.good) == 0 {
		c.live, err = c.Objects.GetAll(ctx, c.wanted)
	} else {
		c.live, err = c.Objects.GetLabelled(ctx, c.wanted, helm.ManagedByHelm)
	}
	return err
}

// namespacesToRemember lists where an undo would have to tell the run's PersistentVolumeClaims from older ones.
func (c *convergence) namespacesToRemember() (namespaces []string) {
	if options := c.Options; c.DryRun || !options.Atomic && !options.RollbackOnFailure && !options.CleanupOnFail {
		return nil
	}
	for _, object := range c.wanted {
		_, known := c.past.good[object.Key()]
		mayOwn := object.Kind == "StatefulSet" || !scheme.Scheme.Recognizes(object.GroupVersionKind())
		if !known && mayOwn && object.Namespace != "" && !slices.Contains(namespaces, object.Namespace) {
			namespaces = append(namespaces, object.Namespace)
		}
	}
	return namespaces
}

// inspectBeforeCRDs finds the failures that can be foreseen before the chart's crds/ is written.
func (w *Writer) inspectBeforeCRDs(ctx context.Context, history *storage.History, rendered *render.Rendered, op operation) error {
	apis, err := w.Cluster.APIs(ctx)
	if err != nil {
		return err
	}
	c := &convergence{Writer: w}
	if c.wanted, err = w.parser(apis).Wanted(rendered.Manifest); err != nil {
		return err
	}
	if c.past, err = readPast(w.parser(apis), history); err != nil {
		return err
	}
	return c.check(ctx, rendered.Hooks, op)
}

// hooksMayClearTheWay reports whether a Job or Pod runs before the objects are written, which may delete one that is in the way.
func (w *Writer) hooksMayClearTheWay(hooks storage.Hooks, op operation) bool {
	return !w.Options.NoHooks && slices.ContainsFunc(hooks.On(op.pre), func(hook *release.Hook) bool { return helm.RunsPods(hook.Kind) })
}

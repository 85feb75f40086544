package action

import (
	"context"
	"errors"
	"slices"
	"sync"

	"helm.sh/helm/v3/pkg/release"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/helm/render"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube"
)

// check reads the objects, and finds the failures that can be foreseen before the first write.
func (c *convergence) check(ctx context.Context, hooks storage.Hooks, op operation) error {
	if err := c.inspect(ctx); err != nil || c.preHooksRunPods(hooks, op) {
		return err
	}
	return c.checkImmutable(ctx)
}

// inspect reads the wanted objects, and fails if one is somebody else's.
func (c *convergence) inspect(ctx context.Context) error {
	namespaces := c.namespacesWithUndo()
	var listing sync.WaitGroup
	defer listing.Wait()
	listing.Go(func() {
		kube.Parallel(len(namespaces), func(i int) { c.gate.RecordExistingClaims(ctx, namespaces[i]) })
	})
	if err := c.readWanted(ctx); err != nil {
		return err
	}
	var errs []error
	for i, object := range c.wanted {
		key, live := object.Key(), c.live[i]
		if _, recorded := c.stored.good[key]; recorded || live == nil {
			continue
		}
		errs = append(errs, c.checkOwner(object, live))
		// The giver's version is the base of the merge, so that the fields which only the giver set are removed.
		if arrival, moves := c.Moves.In[key]; moves && arrival.Before.Body != nil {
			before := object
			before.Body = arrival.Before.Body
			c.stored.good[key] = before
		}
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	return c.checkConflicts(ctx)
}

// readWanted reads the live objects. Those of a release that has been deployed are likely to exist.
func (c *convergence) readWanted(ctx context.Context) (err error) {
	if len(c.stored.good) == 0 {
		c.live, err = c.Objects.GetAll(ctx, c.wanted)
	} else {
		c.live, err = c.Objects.GetLabelled(ctx, c.wanted, helm.ManagedByHelm)
	}
	if err == nil {
		c.noteArrivals()
	}
	return err
}

// namespacesWithUndo lists where an undo would have to tell the run's PersistentVolumeClaims from older ones.
func (c *convergence) namespacesWithUndo() (namespaces []string) {
	if options := c.Options; c.DryRun || !options.Atomic && !options.RollbackOnFailure && !options.CleanupOnFail {
		return nil
	}
	for _, object := range c.wanted {
		_, known := c.stored.good[object.Key()]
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
	w.crds.used = map[schema.GroupKind]bool{}
	for _, object := range c.wanted {
		w.crds.used[object.GroupVersionKind().GroupKind()] = true
	}
	if c.stored, err = readStored(w.parser(apis), history); err != nil {
		return err
	}
	return c.check(ctx, rendered.Hooks, op)
}

// preHooksRunPods reports whether a Job or Pod runs before the objects are written, which may delete one that is in the way.
func (w *Writer) preHooksRunPods(hooks storage.Hooks, op operation) bool {
	return !w.Options.NoHooks && slices.ContainsFunc(hooks.On(op.pre), func(hook *release.Hook) bool { return helm.RunsPods(hook.Kind) })
}

package action

import (
	"context"
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/apply"
	"github.com/helmright/helmright/pkg/internal/kube/immutable"
)

// checkImmutable fails if an object cannot be changed in place and nothing in the file gets past that.
// A dry run is sent only for an object that changes a field which may be immutable.
func (c *convergence) checkImmutable(ctx context.Context) error {
	if c.DryRun {
		return nil // a preflight tries every object
	}
	var errs []error
	for i, object := range c.wanted {
		live := c.live[i]
		if live == nil || live.GetDeletionTimestamp() != nil || !c.mayBeImmutable(object, live) {
			continue
		}
		refused := c.client.TryUpdate(ctx, object, c.mergeOf(object, live))
		if refused == nil || !refused.Immutable {
			continue
		}
		if c.classifyImmutable(ctx, refused, live) == change.Keep {
			errs = append(errs, refused)
		}
	}
	return errors.Join(errs...)
}

func (c *convergence) mayBeImmutable(object kube.Object, live *unstructured.Unstructured) bool {
	versions := c.stored.versions(object.Key())
	if versions[0].Body == nil {
		versions[0].Body = live.Object
	}
	return slices.ContainsFunc(versions, func(earlier kube.Object) bool {
		paths, _ := immutable.Suspects(earlier.Object, object.Object)
		return len(paths) > 0
	})
}

// replaceRefused deletes and creates the objects that could not be changed in place, if that resolves the whole failure.
func (c *convergence) replaceRefused(ctx context.Context, failure error) error {
	var indexes []int
	for _, err := range apply.Flatten(failure) {
		refused, ok := errors.AsType[*apply.WriteError](err)
		if !ok || !refused.Immutable || !c.changeTo(refused.Object).MayReplace(c.Options) {
			return failure
		}
		at := slices.IndexFunc(c.wanted, func(object kube.Object) bool { return object.Key() == refused.Object.Key() })
		if at < 0 || c.live[at] == nil || c.classifyImmutable(ctx, refused, c.live[at]) != change.Replace {
			return failure
		}
		indexes = append(indexes, at)
	}
	for _, at := range indexes {
		if err := c.replace(ctx, at); err != nil {
			return err
		}
	}
	return nil
}

func (c *convergence) replace(ctx context.Context, at int) error {
	object := c.wanted[at]
	if err := c.interrupted(); err != nil {
		return err
	}
	c.Log.Warn(fmt.Sprintf("replacing %s, which cannot be changed in place", object.Key()))
	var policy apply.DeletePolicy
	if c.changeTo(object).Orphans(c.Options) {
		policy.Propagation = metav1.DeletePropagationOrphan
	}
	switch deleted, err := c.Objects.Delete(ctx, object, c.live[at], policy); {
	case err != nil:
		return err
	case !deleted:
		return fmt.Errorf("%s cannot be changed in place, and is not replaced as it may hold data", object.Key())
	case c.DryRun:
		return nil
	}
	err := c.awaitGone(ctx, c.Options.Timeout, object)
	if err == nil {
		c.live[at], err = c.Objects.Create(ctx, object, helm.OwnedBy(c.ID, object))
	}
	return err
}

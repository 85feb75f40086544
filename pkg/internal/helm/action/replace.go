package action

import (
	"context"
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/apply"
	"github.com/helmright/helmright/pkg/internal/kube/gate"
	"github.com/helmright/helmright/pkg/internal/kube/immutable"
)

// checkImmutable fails if an object cannot be changed in place and nothing in the file gets past that.
// Changes are suspected by their paths, and confirmed by a dry run.
func (c *convergence) checkImmutable(ctx context.Context) error {
	if c.DryRun {
		return nil // a preflight tries every object
	}
	var errs []error
	for i, object := range c.wanted {
		live := c.live[i]
		if live == nil || live.GetDeletionTimestamp() != nil || !c.suspect(object, live) {
			continue
		}
		refused := c.client.TryUpdate(ctx, object, c.mergeOf(object, live))
		if refused == nil || !refused.Immutable {
			continue
		}
		// Only a replacement lets a StatefulSet's pods and PersistentVolumeClaims stay.
		replaces := c.mayReplace(object)
		refused.Protected = c.gate.Protects(ctx, gate.Deletion{Object: object, Live: live, Orphan: replaces && helm.IsReplacedAsOrphan(object)})
		if refused.Protected || !replaces && !c.Options.ReinstallIfForbidden {
			errs = append(errs, refused)
		}
	}
	return errors.Join(errs...)
}

func (c *convergence) suspect(object kube.Object, live *unstructured.Unstructured) bool {
	versions := c.past.versions(object.Key())
	if versions[0].Body == nil {
		versions[0].Body = live.Object
	}
	return slices.ContainsFunc(versions, func(earlier kube.Object) bool {
		paths, _ := immutable.Suspects(earlier.Object, object.Object)
		return len(paths) > 0
	})
}

func (w *Writer) mayReplace(object kube.Object) bool {
	return w.Options.ReplaceIfForbidden || w.Moves.Takes(object.Key())
}

// replaceRefused deletes and creates the objects that could not be changed in place, if that mends the whole failure.
func (c *convergence) replaceRefused(ctx context.Context, failure error) error {
	var places []int
	for _, err := range apply.Flatten(failure) {
		refused, ok := errors.AsType[*apply.WriteError](err)
		if !ok || !refused.Immutable || !c.mayReplace(refused.Object) {
			return failure
		}
		at := slices.IndexFunc(c.wanted, func(object kube.Object) bool { return object.Key() == refused.Object.Key() })
		if at < 0 || c.live[at] == nil {
			return failure
		}
		refused.Protected = c.gate.Protects(ctx, gate.Deletion{Object: refused.Object, Live: c.live[at], Orphan: helm.IsReplacedAsOrphan(refused.Object)})
		if refused.Protected {
			return failure
		}
		places = append(places, at)
	}
	for _, at := range places {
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
	if helm.IsReplacedAsOrphan(object) {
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

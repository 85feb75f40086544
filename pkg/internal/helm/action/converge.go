package action

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/apply"
	"github.com/helmright/helmright/pkg/internal/kube/drift"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// convergence brings the cluster's objects from a past to one manifest.
type convergence struct {
	*Writer
	past   past
	wanted []kube.Object
	// live is each wanted object as it was last read, or nil.
	live []*unstructured.Unstructured
	// ignored are the fields that keep their live values unless the chart changes them.
	ignored []spec.DriftRule
	// twoWay is set for a plain upgrade of a deployed release.
	twoWay bool
	// deletion is for the objects that have left the manifest.
	deletion apply.DeletePolicy
	made     []kube.Object
}

// apply writes the wanted objects. It goes on after a refused update, so that all are known.
func (c *convergence) apply(ctx context.Context) error {
	var errs []error
	var crds []kube.Object
	for i, object := range c.wanted {
		if err := c.interrupted(); err != nil {
			return errors.Join(append(errs, err)...)
		}
		if !object.IsCRD() {
			if err := c.awaitCRDs(ctx, crds); err != nil {
				return errors.Join(append(errs, err)...)
			}
			crds = nil
		}
		err := c.write(ctx, i)
		if refused, ok := errors.AsType[*apply.WriteError](err); err != nil && !c.DryRun && (!ok || refused.Verb == "create" || ctx.Err() != nil) {
			return errors.Join(append(errs, err)...)
		}
		if errs = append(errs, err); err == nil && object.IsCRD() {
			crds = append(crds, object)
		}
	}
	return errors.Join(append(errs, c.awaitCRDs(ctx, crds))...)
}

func (c *convergence) write(ctx context.Context, i int) (err error) {
	object := c.wanted[i]
	_, wasGood := c.past.good[object.Key()]
	differs := func(earlier kube.Object) bool { return !reflect.DeepEqual(earlier.Body, object.Body) }
	if wasGood && drift.Ignored(object.Object, c.ignored) && !slices.ContainsFunc(c.past.versions(object.Key()), differs) {
		return nil
	}
	if live := c.live[i]; live != nil && live.GetDeletionTimestamp() != nil && !c.DryRun {
		// A patch would succeed, and the object would go all the same.
		if err := c.awaitGone(ctx, c.Options.Timeout, object); err != nil {
			return fmt.Errorf("%s is being deleted and cannot be made again yet: %w", object.Key(), err)
		}
		c.live[i] = nil
	}
	if c.live[i] == nil {
		if c.live[i], err = c.Objects.Create(ctx, object, helm.OwnedBy(c.ID, object)); !apierrors.IsAlreadyExists(err) {
			if err == nil {
				c.wanted[i].Name = c.live[i].GetName()
				c.made = append(c.made, c.wanted[i])
			}
			return err
		}
		// A retried request has met its own first try, or somebody was quicker.
		if c.live[i], _ = c.Objects.Get(ctx, object); c.live[i] == nil {
			return err
		}
		if err := helm.MayAdopt(c.ID, c.Options, object, c.live[i]); err != nil && !wasGood {
			return err
		}
	}
	return c.Objects.Update(ctx, object, c.mergeOf(object, c.live[i]))
}

// present lists the wanted objects but those that driftIgnore has let stay missing.
func (c *convergence) present() []kube.Object {
	var objects []kube.Object
	for i, object := range c.wanted {
		if c.live[i] != nil {
			objects = append(objects, object)
		}
	}
	return objects
}

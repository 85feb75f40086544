package helm

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helmright/helmright/pkg/internal/kube/drift"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// convergence brings the cluster's objects from a past to one manifest.
type convergence struct {
	*Writer
	past   past
	wanted []Object
	// live is each wanted object as it was last read, or nil.
	live []*unstructured.Unstructured
	// ignored are the fields that keep their live values unless the chart changes them.
	ignored []spec.DriftRule
	// twoWay is set for a plain upgrade of a deployed release.
	twoWay bool
	made   []Object
}

// inspect reads the wanted objects, and fails if one is somebody else's.
func (c *convergence) inspect(ctx context.Context) (err error) {
	if c.live, err = c.Live(ctx, c.wanted); err != nil {
		return err
	}
	var errs []error
	for i, object := range c.wanted {
		if _, known := c.past.good[object.Key()]; !known && c.live[i] != nil {
			errs = append(errs, MayAdopt(c.ID, c.Options, object, c.live[i]))
		}
	}
	return errors.Join(errs...)
}

// apply writes the wanted objects. It goes on after a refused update, so that all are known.
func (c *convergence) apply(ctx context.Context) error {
	var errs []error
	var definitions []Object
	for i, object := range c.wanted {
		if err := c.interrupted(); err != nil {
			return errors.Join(append(errs, err)...)
		}
		if !isDefinition(object) {
			if err := c.awaitDefinitions(ctx, definitions); err != nil {
				return errors.Join(append(errs, err)...)
			}
			definitions = nil
		}
		err := c.write(ctx, i)
		if refused, ok := errors.AsType[*refusal](err); err != nil && c.dryRun == nil && (!ok || refused.verb == "create" || ctx.Err() != nil) {
			return errors.Join(append(errs, err)...)
		}
		if errs = append(errs, err); err == nil && isDefinition(object) {
			definitions = append(definitions, object)
		}
	}
	return errors.Join(append(errs, c.awaitDefinitions(ctx, definitions))...)
}

func (c *convergence) write(ctx context.Context, i int) (err error) {
	object := c.wanted[i]
	_, wasGood := c.past.good[object.Key()]
	differs := func(earlier Object) bool { return !reflect.DeepEqual(earlier.Body, object.Body) }
	if wasGood && drift.Ignored(object.Object, c.ignored) && !slices.ContainsFunc(c.past.versions(object.Key()), differs) {
		return nil
	}
	if live := c.live[i]; live != nil && live.GetDeletionTimestamp() != nil && c.dryRun == nil {
		// A patch would succeed, and the object would go all the same.
		if err := c.awaitGone(ctx, c.Options.Timeout, object); err != nil {
			return fmt.Errorf("%s is being deleted and cannot be made again yet: %w", object.Key(), err)
		}
		c.live[i] = nil
	}
	if c.live[i] == nil {
		if c.live[i], err = c.create(ctx, object, object.OwnedBy(c.ID)); !apierrors.IsAlreadyExists(err) {
			if err == nil {
				c.wanted[i].Name = c.live[i].GetName()
				c.made = append(c.made, c.wanted[i])
			}
			return err
		}
		// A retried request has met its own first try, or somebody was quicker.
		if c.live[i], _ = c.Client.live(ctx, object); c.live[i] == nil {
			return err
		}
		if err := MayAdopt(c.ID, c.Options, object, c.live[i]); err != nil && !wasGood {
			return err
		}
	}
	return c.change(ctx, object, c.mergeOf(object, c.live[i]))
}

func (c *convergence) mergeOf(object Object, live *unstructured.Unstructured) merge {
	m := merge{kind: object.groupVersionKind(), live: live.Object, twoWay: c.twoWay && belongsTo(c.ID, live)}
	if good, ok := c.past.good[object.Key()]; ok {
		// A field that any revision has set otherwise holds the chart's doing, not drift.
		untouched := slices.DeleteFunc(slices.Clone(c.ignored), func(rule spec.DriftRule) bool {
			return slices.ContainsFunc(c.past.versions(object.Key()), func(earlier Object) bool {
				return !reflect.DeepEqual(drift.KeepIgnored(object.Object, earlier.Body, []spec.DriftRule{rule}).Body, object.Body) ||
					!reflect.DeepEqual(drift.KeepIgnored(earlier.Object, object.Body, []spec.DriftRule{rule}).Body, earlier.Body)
			})
		})
		if len(untouched) > 0 {
			object.Body = drift.KeepIgnored(object.Object, live.Object, untouched).Body
			good.Body = drift.KeepIgnored(good.Object, live.Object, untouched).Body
		}
		m.good = good.OwnedBy(c.ID).Object
	}
	for _, tried := range c.past.tried[object.Key()] {
		m.tried = append(m.tried, tried.OwnedBy(c.ID).Object)
	}
	m.wanted = object.OwnedBy(c.ID).Object
	return m
}

// prune deletes the objects of the past that are no longer wanted.
func (c *convergence) prune(ctx context.Context) error {
	wanted := map[manifest.Key]bool{}
	// One object can be served under two API groups.
	stays := map[types.UID]bool{}
	for i, object := range c.wanted {
		wanted[object.Key()] = true
		if c.live[i] != nil {
			stays[c.live[i].GetUID()] = true
		}
	}
	unwanted := slices.DeleteFunc(slices.Clone(c.past.all), func(object Object) bool { return wanted[object.Key()] })
	_, err := c.removeAll(ctx, c.past, unwanted, metav1.DeletePropagationBackground, func(object Object, live *unstructured.Unstructured) bool {
		if c.isOwnNamespace(object) {
			c.Log.Warn(fmt.Sprintf("kept %s, which has left the chart but holds the release itself", object.Key()))
			return true
		}
		return stays[live.GetUID()]
	})
	return err
}

// removeAll deletes those of the objects that are still the release's and that nothing protects.
func (w *Writer) removeAll(ctx context.Context, p past, objects []Object, cascade metav1.DeletionPropagation,
	skip func(Object, *unstructured.Unstructured) bool,
) (removed []Object, err error) {
	found, err := w.Live(ctx, objects)
	if err != nil {
		return nil, err
	}
	var errs []error
	for i, object := range objects {
		live := found[i]
		if live == nil || skip(object, live) {
			continue
		}
		// Helm before 3.2 left no marks, so an object of a good revision need only not be another's.
		_, wasGood := p.good[object.Key()]
		switch unmarked := OwnerOf(live.GetAnnotations()).Name == ""; {
		case !belongsTo(w.ID, live) && (!wasGood || !unmarked):
			w.Log.Warn(fmt.Sprintf("left %s alone: it does not belong to this release", object.Key()))
		case kept(object, live):
			w.Log.Warn(fmt.Sprintf("kept %s, as its resource policy asks", object.Key()))
		case !w.spares(object, live):
			errs = append(errs, w.remove(ctx, object, live, cascade))
			removed = append(removed, object)
		}
	}
	return removed, errors.Join(errs...)
}

func skipNone(Object, *unstructured.Unstructured) bool { return false }

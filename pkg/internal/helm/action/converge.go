package action

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync/atomic"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/apply"
	"github.com/helmright/helmright/pkg/internal/kube/drift"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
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
	// autoscaled are the objects that keep their live replica counts.
	autoscaled map[manifest.Key]bool
	// twoWay is set for a plain upgrade of a deployed release.
	twoWay bool
	// deletion is for the objects that have left the manifest.
	deletion apply.DeletePolicy
	made     []kube.Object
}

// errDying is the outcome of a write to an object that is being deleted. A patch would succeed, and the object would go all the same.
var errDying = errors.New("it is being deleted")

// apply writes the wanted objects, kind after kind. It goes on after a refused update, so that all are known.
func (c *convergence) apply(ctx context.Context) error {
	warnings, err := c.findAutoscaled(ctx)
	if err != nil {
		return err
	}
	for _, warning := range warnings {
		c.Log.Warn(warning)
	}
	// Helm goes on after a refused create only in an install that adopts nothing.
	goesOn := c.DryRun || len(c.past.all) == 0 && len(c.present()) == 0
	first, afterDyingCRDs := c.writeOrder()
	errs, ended := c.writeKinds(ctx, first, goesOn)
	if ended {
		return errors.Join(errs...)
	}
	if err := c.remakeDyingCRDs(ctx); err != nil {
		return errors.Join(append(errs, err)...)
	}
	more, _ := c.writeKinds(ctx, afterDyingCRDs, goesOn)
	return errors.Join(append(errs, more...)...)
}

// writeOrder gives the indexes of the objects to write. A CRD that is being deleted may be waiting for an operator
// that the chart brings back, so it and the objects of its kind are held back.
func (c *convergence) writeOrder() (first, heldBack []int) {
	dying := slices.Clone(c.crds.dying)
	last := map[manifest.Key]int{}
	for i, object := range c.wanted {
		last[object.Key()] = i
		if object.IsCRD() && c.isDying(c.live[i]) {
			dying = append(dying, object)
		}
	}
	going := kube.ResourcesDefinedBy(dying)
	for i, object := range c.wanted {
		switch {
		case object.Name != "" && last[object.Key()] != i:
			// Of an object that is rendered twice, the later copy counts.
		case object.IsCRD() && c.isDying(c.live[i]):
			heldBack = append(heldBack, i)
		case slices.ContainsFunc(going, func(r kube.Resource) bool { return r.GroupVersionKind() == object.GroupVersionKind() }):
			c.live[i] = nil // it goes with its CRD
			heldBack = append(heldBack, i)
		default:
			first = append(first, i)
		}
	}
	return first, heldBack
}

func (w *Writer) isDying(live *unstructured.Unstructured) bool {
	return live != nil && live.GetDeletionTimestamp() != nil && !w.DryRun
}

// writeKinds writes the objects at the indexes. ended is set if it stopped early.
func (c *convergence) writeKinds(ctx context.Context, indexes []int, goesOn bool) (errs []error, ended bool) {
	ends := func(err error) bool {
		refused := refusal(err)
		return err != nil && !c.DryRun && (refused == nil || refused.Verb == "create" && !goesOn || ctx.Err() != nil)
	}
	for _, run := range kube.RunsOfKinds(pick(c.wanted, indexes)) {
		var crds []kube.Object
		for n, err := range c.writeKind(ctx, pick(indexes, run), ends) {
			i := indexes[run[n]]
			// An error that kept several objects from being written is given once.
			if err != nil && !slices.ContainsFunc(errs, func(known error) bool { return errors.Is(err, known) }) {
				errs, ended = append(errs, err), ended || ends(err)
			} else if err == nil && c.wanted[i].IsCRD() {
				c.noteSchemaChange(c.wanted[i], c.live[i])
				crds = append(crds, c.wanted[i])
			}
		}
		if ended {
			return errs, true
		}
		if err := c.awaitCRDs(ctx, crds); err != nil {
			return append(errs, err), true
		}
	}
	return errs, false
}

// writeKind writes objects side by side, and gives the outcome of each.
func (c *convergence) writeKind(ctx context.Context, indexes []int, ends func(error) bool) []error {
	errs, created := make([]error, len(indexes)), make([]bool, len(indexes))
	// After an error that is no refusal, such as a lost connection, the other writes would fare no better.
	var broken atomic.Pointer[error]
	write := func(n int) {
		if errs[n] = c.interrupted(); errs[n] != nil {
			return
		} else if cause := broken.Load(); cause != nil {
			errs[n] = *cause
			return
		}
		var err error
		if created[n], err = c.write(ctx, indexes[n]); ends(err) && refusal(err) == nil && !errors.Is(err, errDying) {
			broken.Store(&err)
		}
		errs[n] = err
	}
	kube.Parallel(len(indexes), write)

	// An object may have been refused for what another had yet to give up, such as a node port.
	retries := !c.DryRun && slices.Contains(errs, nil)
	for n, i := range indexes {
		if errors.Is(errs[n], errDying) {
			if errs[n] = c.outwait(ctx, c.wanted[i]); errs[n] != nil {
				break
			}
			c.live[i] = nil
			write(n)
		} else if retries && refusal(errs[n]) != nil {
			write(n)
		}
	}
	for n, i := range indexes {
		if created[n] {
			c.made = append(c.made, c.wanted[i])
		}
	}
	return errs
}

// refusal returns the API server's no, or nil for any other outcome.
func refusal(err error) *apply.WriteError {
	refused, _ := errors.AsType[*apply.WriteError](err)
	if _, answered := errors.AsType[*apierrors.StatusError](err); refused == nil || !answered && refused.Verb == "create" {
		return nil
	}
	return refused
}

// outwait waits for objects that are being deleted, so that they can be made again.
func (w *Writer) outwait(ctx context.Context, objects ...kube.Object) error {
	if err := w.awaitGone(ctx, w.Options.Timeout, objects...); err != nil {
		return fmt.Errorf("%s is being deleted and cannot be made again yet: %w", objects[0].Key(), err)
	}
	return nil
}

// write creates or updates one object. It touches only that object's place in the lists, and never waits.
func (c *convergence) write(ctx context.Context, i int) (created bool, err error) {
	object := c.wanted[i]
	_, wasGood := c.past.good[object.Key()]
	differs := func(earlier kube.Object) bool { return !reflect.DeepEqual(earlier.Body, object.Body) }
	// An ignored object's fields pass to the other way of applying like any others.
	switches := c.live[i] != nil && c.Records.ServerSide != c.Found.ServerSide
	if wasGood && !switches && drift.Ignored(object.Object, c.ignored) && !slices.ContainsFunc(c.past.versions(object.Key()), differs) {
		return false, nil
	}
	c.awaitSchema(ctx, object)
	if c.live[i] != nil {
		if err = c.update(ctx, i); !apierrors.IsNotFound(err) {
			return false, err
		}
		// It may have gone since it was read.
		if live, readErr := c.Objects.Get(ctx, object); live != nil || readErr != nil {
			return false, err
		}
	}
	if c.live[i], err = c.Objects.Create(ctx, object, helm.OwnedBy(c.ID, object)); err == nil {
		c.wanted[i].Name = c.live[i].GetName()
	}
	if !apierrors.IsAlreadyExists(err) {
		return err == nil, err
	}
	// Somebody was quicker.
	if c.live[i], _ = c.Objects.Get(ctx, object); c.live[i] == nil {
		return false, err
	}
	if err := c.mayAdopt(object, c.live[i]); err != nil && !wasGood {
		return false, err
	}
	return false, c.update(ctx, i)
}

func (c *convergence) update(ctx context.Context, i int) error {
	object, live := c.wanted[i], c.live[i]
	if c.isDying(live) {
		return fmt.Errorf("write %s: %w", object.Key(), errDying)
	}
	return c.Objects.Update(ctx, object, c.mergeOf(object, live))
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

func pick[T any](items []T, indexes []int) []T {
	picked := make([]T, len(indexes))
	for n, i := range indexes {
		picked[n] = items[i]
	}
	return picked
}

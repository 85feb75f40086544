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
)

// convergence brings the cluster's objects from what the stored revisions say to one manifest.
type convergence struct {
	*Writer
	stored storedObjects
	wanted []kube.Object
	// live is each wanted object as it was last read, or nil.
	live []*unstructured.Unstructured
	// autoscaled are the objects that keep their live replica counts.
	autoscaled map[manifest.Key]bool
	// twoWay is set for a plain upgrade of a deployed release, which leaves others' edits to a custom resource alone.
	twoWay bool
	// planned is set unless the revision undoes a failure, which no diff can have shown.
	planned bool
	// needsEveryField fails the write of an object from which the server drops a new field. A rollback never has it set.
	needsEveryField bool
	// deletion is for the objects that have left the manifest.
	deletion apply.DeletePolicy
	// created lists the objects that did not exist before.
	created []kube.Object
}

// errTerminating is the outcome of a write to an object that is being deleted.
// A patch would succeed, and the object would go all the same.
var errTerminating = errors.New("it is being deleted")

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
	continueOnError := c.DryRun || len(c.stored.all) == 0 && len(c.present()) == 0
	first, deferred := c.writeOrder()
	errs, stopped := c.writeKinds(ctx, first, continueOnError)
	if stopped {
		return errors.Join(errs...)
	}
	if err := c.recreateTerminatingCRDs(ctx); err != nil {
		return errors.Join(append(errs, err)...)
	}
	more, _ := c.writeKinds(ctx, deferred, continueOnError)
	return errors.Join(append(errs, more...)...)
}

// writeOrder gives the indexes of the objects to write. A CRD that is being deleted may be waiting for an operator
// that the chart brings back, so it and the objects of its kind are deferred.
func (c *convergence) writeOrder() (first, deferred []int) {
	terminating := slices.Clone(c.crds.terminating)
	last := map[manifest.Key]int{}
	for i, object := range c.wanted {
		last[object.Key()] = i
		if object.IsCRD() && c.isTerminating(c.live[i]) {
			terminating = append(terminating, object)
		}
	}
	terminatingKinds := kube.ResourcesDefinedBy(terminating)
	for i, object := range c.wanted {
		isItsKind := func(r kube.Resource) bool { return r.GroupVersionKind() == object.GroupVersionKind() }
		switch {
		case object.Name != "" && last[object.Key()] != i:
			// Of an object that is rendered twice, the later copy counts.
		case object.IsCRD() && c.isTerminating(c.live[i]):
			deferred = append(deferred, i)
		case slices.ContainsFunc(terminatingKinds, isItsKind):
			c.live[i] = nil // it goes with its CRD
			deferred = append(deferred, i)
		default:
			first = append(first, i)
		}
	}
	return first, deferred
}

func (w *Writer) isTerminating(live *unstructured.Unstructured) bool {
	return live != nil && live.GetDeletionTimestamp() != nil && !w.DryRun
}

// writeKinds writes the objects at the indexes. stopped is set if an error kept the later kinds from being written.
func (c *convergence) writeKinds(ctx context.Context, indexes []int, continueOnError bool) (errs []error, stopped bool) {
	isFatal := func(err error) bool {
		refused := refusal(err)
		return err != nil && !c.DryRun && (refused == nil || refused.Verb == "create" && !continueOnError || ctx.Err() != nil)
	}
	for _, run := range kube.RunsOfKinds(pick(c.wanted, indexes)) {
		var crds []kube.Object
		for n, err := range c.writeKind(ctx, pick(indexes, run), isFatal) {
			i := indexes[run[n]]
			// An error that kept several objects from being written is given once.
			if err != nil && !slices.ContainsFunc(errs, func(known error) bool { return errors.Is(err, known) }) {
				errs = append(errs, err)
				stopped = stopped || isFatal(err)
			} else if err == nil && c.wanted[i].IsCRD() {
				c.noteSchemaChange(c.wanted[i], c.live[i])
				crds = append(crds, c.wanted[i])
			}
		}
		if stopped {
			return errs, true
		}
		if err := c.awaitCRDs(ctx, crds); err != nil {
			return append(errs, err), true
		}
	}
	return errs, false
}

// writeKind writes objects in parallel, and gives the outcome of each.
func (c *convergence) writeKind(ctx context.Context, indexes []int, isFatal func(error) bool) []error {
	errs, created := make([]error, len(indexes)), make([]bool, len(indexes))
	// After an error that is no refusal, such as a lost connection, the other writes would fare no better.
	var fatal atomic.Pointer[error]
	write := func(n int) {
		errs[n] = c.interrupted()
		if errs[n] != nil {
			return
		}
		if cause := fatal.Load(); cause != nil {
			errs[n] = *cause
			return
		}
		var err error
		created[n], err = c.writeWhole(ctx, indexes[n])
		if isFatal(err) && refusal(err) == nil && !errors.Is(err, errTerminating) {
			fatal.Store(&err)
		}
		errs[n] = err
	}
	kube.Parallel(len(indexes), write)

	// An object may have been refused because another still held something that it needs, such as a node port.
	retries := !c.DryRun && slices.Contains(errs, nil)
	for n, i := range indexes {
		if errors.Is(errs[n], errTerminating) {
			errs[n] = c.awaitTermination(ctx, c.wanted[i])
			if errs[n] != nil {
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
			c.created = append(c.created, c.wanted[i])
		}
	}
	return errs
}

// refusal returns the error of a write that the API server has refused, or nil for any other outcome.
func refusal(err error) *apply.WriteError {
	refused, _ := errors.AsType[*apply.WriteError](err)
	if _, answered := errors.AsType[*apierrors.StatusError](err); refused == nil || !answered && refused.Verb == "create" {
		return nil
	}
	return refused
}

// awaitTermination waits for objects that are being deleted, so that they can be made again.
func (w *Writer) awaitTermination(ctx context.Context, objects ...kube.Object) error {
	if err := w.awaitGone(ctx, w.Options.Timeout, objects...); err != nil {
		return fmt.Errorf("%s is being deleted and cannot be made again yet: %w", objects[0].Key(), err)
	}
	return nil
}

// write creates or updates one object. It touches only that object's place in the lists, and never waits.
func (c *convergence) write(ctx context.Context, i int) (created bool, err error) {
	object := c.wanted[i]
	_, wasGood := c.stored.good[object.Key()]
	differs := func(earlier kube.Object) bool { return !reflect.DeepEqual(earlier.Body, object.Body) }
	// A switch between client-side and server-side apply has to migrate the fields of an ignored object too.
	switches := c.live[i] != nil && c.Records.ServerSide != c.Found.ServerSide
	ignored := wasGood && !switches && drift.Ignored(object.Object, c.Options.DriftIgnore)
	if ignored && !slices.ContainsFunc(c.stored.versions(object.Key()), differs) {
		return false, nil
	}
	c.awaitSchema(ctx, object)
	if c.live[i] != nil {
		err = c.update(ctx, i)
		if !apierrors.IsNotFound(err) {
			return false, err
		}
		// It may have gone since it was read.
		if live, readErr := c.Objects.Get(ctx, object); live != nil || readErr != nil {
			return false, err
		}
	}
	c.live[i], err = c.Objects.Create(ctx, object, helm.OwnedBy(c.ID, object))
	if err == nil {
		c.wanted[i].Name = c.live[i].GetName()
	}
	if !apierrors.IsAlreadyExists(err) {
		return err == nil, err
	}
	// Somebody else has created it since it was read.
	c.live[i], _ = c.Objects.Get(ctx, object)
	if c.live[i] == nil {
		return false, err
	}
	if err := c.checkOwner(object, c.live[i]); err != nil {
		return false, err
	}
	return false, c.update(ctx, i)
}

func (c *convergence) update(ctx context.Context, i int) error {
	object, live := c.wanted[i], c.live[i]
	if c.isTerminating(live) {
		return fmt.Errorf("write %s: %w", object.Key(), errTerminating)
	}
	if c.keepsCRD(ctx, object, live) {
		return nil
	}
	return c.updateRemovingAdditions(ctx, object, c.mergeOf(object, live))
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

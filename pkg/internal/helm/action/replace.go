package action

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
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
		if live == nil || live.GetDeletionTimestamp() != nil || c.bringsClassOf(live) {
			continue
		}
		suspected, certain := c.mayBeImmutable(object, live)
		if !suspected {
			continue
		}
		switch refused := c.client.TryUpdate(ctx, object, c.mergeOf(object, live), c.Records.ServerSide); {
		case refused == nil:
		case refused.Immutable && c.classifyImmutable(ctx, refused, live) == change.Keep, refused.CreateErr != nil && certain:
			errs = append(errs, refused)
		}
	}
	return errors.Join(errs...)
}

func (c *convergence) mayBeImmutable(object kube.Object, live *unstructured.Unstructured) (suspected, certain bool) {
	versions := c.stored.versions(object.Key())
	if versions[0].Body == nil {
		versions[0].Body = live.Object
	}
	for _, earlier := range versions {
		paths, sure := immutable.Suspects(earlier.Object, object.Object)
		suspected = suspected || len(paths) > 0
		certain = certain || sure
	}
	return suspected, certain
}

// bringsClassOf reports whether the release is about to let a claim's StorageClass expand it, which a dry run would not see.
func (c *convergence) bringsClassOf(live *unstructured.Unstructured) bool {
	class, _, _ := unstructured.NestedString(live.Object, "spec", "storageClassName")
	if live.GetKind() != "PersistentVolumeClaim" || class == "" {
		return false
	}
	at := slices.IndexFunc(c.wanted, func(object kube.Object) bool { return object.Kind == "StorageClass" && object.Name == class })
	expands := func(body map[string]any) bool { return body["allowVolumeExpansion"] == true }
	return at >= 0 && expands(c.wanted[at].Body) && (c.live[at] == nil || !expands(c.live[at].Object))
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
	trial := &apply.Client{Reader: c.client.Reader, Cluster: c.Cluster, Log: slog.New(slog.DiscardHandler), DryRun: true, Gate: c.gate}
	for _, at := range indexes {
		if err := c.clearStrandedPods(ctx, at, c.live[at], trial); err != nil {
			return errors.Join(failure, fmt.Errorf("nothing was replaced: %w", err))
		}
	}
	for _, at := range indexes {
		if err := c.replace(ctx, at); err != nil {
			return err
		}
	}
	return c.finishReplacements(ctx)
}

func (c *convergence) replace(ctx context.Context, at int) error {
	object, earlier := c.wanted[at], c.live[at]
	if err := c.interrupted(); err != nil {
		return err
	}
	c.Log.Warn(fmt.Sprintf("replacing %s, which cannot be changed in place", object.Key()))
	var policy apply.DeletePolicy
	if c.changeTo(object).Orphans(c.Options) {
		policy.Propagation = metav1.DeletePropagationOrphan
	}
	switch deleted, err := c.Objects.Delete(ctx, object, earlier, policy); {
	case err != nil:
		return err
	case !deleted:
		return fmt.Errorf("%s cannot be changed in place, and is not replaced as it may hold data", object.Key())
	case c.DryRun:
		return nil
	}
	if err := c.awaitGone(ctx, c.Options.Timeout, object); err != nil {
		return err
	}
	// This is the body that the dry run has passed.
	created, err := c.Objects.Create(ctx, object, &unstructured.Unstructured{Object: c.mergeOf(object, earlier).Wanted})
	c.live[at] = created
	if err != nil {
		return err
	}
	return c.clearStrandedPods(ctx, at, earlier, c.Objects)
}

// checkReinstall adds to a failure that would lead to a reinstall each object that could not be created again.
func (c *convergence) checkReinstall(ctx context.Context, failure error) error {
	if !c.reinstallResolves(failure) {
		return failure
	}
	errs := make([]error, len(c.wanted))
	kube.Parallel(len(c.wanted), func(i int) {
		// An earlier write may have given the object a port or an address.
		object := c.wanted[i]
		live, err := c.Objects.Get(ctx, object)
		if live != nil && !object.Protected() && !object.KeptOnUninstall() {
			err = c.Objects.CheckCreate(ctx, object, apply.Merge{Wanted: helm.OwnedBy(c.ID, object).Object, Live: live.Object})
		}
		if err != nil {
			errs[i] = fmt.Errorf("not reinstalled, as this would fail: %w", &apply.WriteError{Verb: "create", Object: object, Err: err})
		}
	})
	return errors.Join(failure, errors.Join(errs...))
}

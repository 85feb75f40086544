package planner

import (
	"context"
	"errors"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/drift"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// census looks for the objects of a deployed release that are gone.
type census struct {
	objects Objects
	parser  kube.Parser
	// stream is the stored manifest.
	stream string
	ignore []spec.DriftRule

	// namespaces is how many the run has in the cluster.
	namespaces int
	// listed is closed once anyUnlisted and err are set.
	listed      chan struct{}
	anyUnlisted bool
	err         error
}

// startCensus sends its lists while the chart is rendered. It returns nil for a release that is upgraded or examined anyway.
func (d *drafter) startCensus(ctx context.Context) *census {
	if d.Options.DetectDrift || d.planner.Settings.Mode == plan.Sync || d.chartDiffers() {
		return nil
	}
	stream, _ := d.history.Baseline()
	c := &census{
		objects: d.cluster.Objects, parser: d.parser(d.served), stream: stream, namespaces: len(d.planner.namespaces[d.cluster]),
		ignore: slices.Concat(d.Options.DriftIgnore, d.Options.IgnoreChanges), listed: make(chan struct{}),
	}
	go func() {
		defer close(c.listed)
		// Parsing the manifest would take longer than all else that an unchanged release needs.
		unlisted, err := c.unlisted(ctx, c.parser.Identities(stream))
		c.anyUnlisted = len(unlisted) > 0
		c.err = err
	}()
	return c
}

// mustExist leaves out what is meant to end, and custom resources, which their operators may remove.
func (c *census) mustExist(object kube.Object) bool {
	ends := object.Kind == "Job" || object.Kind == "Pod"
	return object.Addressable() && object.Resource.Listable && !ends && !object.IsCustom() && !drift.Ignored(object.Object, c.ignore)
}

// unlisted picks the objects that must exist, and that the list of their kind lacks. A list that the user may not make lacks none.
func (c *census) unlisted(ctx context.Context, objects []kube.Object) ([]kube.Object, error) {
	objects = slices.DeleteFunc(objects, func(object kube.Object) bool { return !c.mustExist(object) })
	var collections []helm.Collection
	places := map[helm.Collection]int{}
	for _, object := range objects {
		if _, known := places[collectionOf(object)]; !known {
			places[collectionOf(object)] = len(collections)
			collections = append(collections, collectionOf(object))
		}
	}
	names, errs := make([]map[string]bool, len(collections)), make([]error, len(collections))
	kube.Parallel(len(collections), func(i int) { names[i], errs[i] = c.objects.ManagedNames(ctx, collections[i], c.namespaces) })
	objects = slices.DeleteFunc(objects, func(object kube.Object) bool {
		i := places[collectionOf(object)]
		return errs[i] != nil || names[i][object.Name]
	})
	return objects, errors.Join(slices.DeleteFunc(errs, apierrors.IsForbidden)...)
}

func collectionOf(object kube.Object) helm.Collection {
	return helm.Collection{Resource: object.Resource, Namespace: object.Namespace}
}

// missing reads each object that the lists lack, since it may only have lost Helm's label, or be newer than they are.
func (c *census) missing(ctx context.Context) ([]kube.Object, error) {
	<-c.listed
	if c.err != nil || !c.anyUnlisted {
		return nil, c.err
	}
	stored, err := c.parser.Stored(c.stream)
	if err != nil {
		return nil, err
	}
	suspects, err := c.unlisted(ctx, kube.Distinct(stored))
	if err != nil {
		return nil, err
	}
	live, err := c.objects.GetAll(ctx, suspects)
	if apierrors.IsForbidden(err) {
		return nil, nil
	}
	var gone []kube.Object
	for i, object := range suspects {
		if live[i] == nil {
			gone = append(gone, object)
		}
	}
	return gone, err
}

// findMissing counts as drift the objects that are gone from a release which would otherwise stay as it is.
func (d *drafter) findMissing(ctx context.Context, started *census) error {
	if started == nil || len(d.Changes) > 0 {
		return nil
	}
	gone, err := started.missing(ctx)
	if err != nil {
		return err
	}
	d.Drift = d.changes(change.Drift, nil, kube.Manifests(gone))
	for i := range d.Drift {
		d.Drift[i].Facts.EditedBy = drift.Deleted
	}
	return nil
}

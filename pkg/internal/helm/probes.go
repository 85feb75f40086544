package helm

import (
	"context"
	"regexp"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/apply"
	"github.com/helmright/helmright/pkg/internal/kube/drift"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// Update is a change to a live object of a release, for the server to judge.
type Update struct {
	Release       spec.ID
	Before, After kube.Object
	Live          *unstructured.Unstructured
	// Certain is set if a field changes that is known to be immutable. That counts where the server may not be asked.
	Certain bool
}

// immutableWording serves a user who may try an update, but not the create that would show the object to be valid.
var immutableWording = regexp.MustCompile(`immutable|updates to|cannot change`)

// RefusesInPlace asks the server, in a dry run, whether the object has to be created anew for the update.
func (c *Client) RefusesInPlace(ctx context.Context, update Update) bool {
	refused := c.TryUpdate(ctx, update.After, apply.Merge{
		Good: OwnedBy(update.Release, update.Before).Object, Wanted: OwnedBy(update.Release, update.After).Object, Live: update.Live.Object,
	})
	switch {
	case refused == nil:
		return false
	case refused.Immutable:
		return true
	case apierrors.IsInvalid(refused):
		return update.Certain && immutableWording.MatchString(refused.Error())
	}
	return update.Certain && apierrors.IsForbidden(refused)
}

// AdoptionSides gives the two sides of an adoption's diff. It starts from the live object, in the fields that the chart sets.
func AdoptionSides(object kube.Object, live *unstructured.Unstructured) (before, after manifest.Object) {
	wanted := object.Object
	wanted.Body = apply.Body(object).Object
	apply.FoldStringData(wanted.Body)
	seen, differs := drift.Compare(wanted, live.Object, nil)
	if !differs {
		seen = wanted
	}
	return manifest.FromBody(seen.Body), manifest.FromBody(wanted.Body)
}

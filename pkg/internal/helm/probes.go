package helm

import (
	"context"
	"regexp"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/apply"
	"github.com/helmright/helmright/pkg/internal/kube/drift"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
)

// immutableWording confirms an immutable field where no create shows the object to be valid.
var immutableWording = regexp.MustCompile(`immutable|updates to|cannot change`)

// TryInPlace asks the server, in a dry run, whether the object has to be created anew for the update.
// assumed is what the manifests alone show. It stands where the server gives no verdict.
func (c *Client) TryInPlace(ctx context.Context, update Update, serverSide bool, assumed change.Immutable) change.Immutable {
	verdict := assumed
	switch refused := c.TryUpdate(ctx, update.Wanted, update.Merge(), serverSide); {
	case refused == nil:
		verdict.Refused = false
	case refused.Immutable:
		verdict.Refused = true
		if len(verdict.Paths) == 0 {
			verdict.Paths = refused.Fields()
		}
	case refused.CreateErr != nil:
		verdict.Refused = assumed.Refused && immutableWording.MatchString(refused.Err.Error())
		verdict.Uncreatable = verdict.Refused && !apply.LacksPermission(refused.CreateErr)
	}
	return verdict
}

// AdoptionSides gives the two sides of an adoption's diff. It starts from the live object, in the fields that the chart sets.
func AdoptionSides(object kube.Object, live *unstructured.Unstructured) (before, after manifest.Object) {
	wanted := object.Object
	wanted.Body = apply.FoldStringData(apply.Body(object).Object)
	seen, differs := drift.Compare(wanted, live.Object, nil)
	if !differs {
		seen = wanted
	}
	return manifest.FromBody(seen.Body), manifest.FromBody(wanted.Body)
}

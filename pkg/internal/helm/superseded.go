package helm

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/gate"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// OwnerOf reads from an object's annotations which release it belongs to. The name is empty if none.
func OwnerOf(annotations map[string]string) spec.ID { return change.ReleaseOf(annotations) }

// MayAdopt fails for a live object that is new to a release and is not the release's to take.
func MayAdopt(id spec.ID, options spec.Options, object kube.Object, live *unstructured.Unstructured) error {
	addition := change.Change{Key: object.Key(), Origin: change.Chart, Release: id, After: &object.Object}
	if _, obstacle := change.Classify(addition.WithLive(live), options); obstacle != nil {
		return errors.New(obstacle.String())
	}
	return nil
}

// MayTakeFrom reports whether a live object names one of the givers, or no release.
func MayTakeFrom(live *unstructured.Unstructured, givers ...spec.ID) bool {
	return change.Change{Givers: givers}.WithLive(live).Facts.Owner.Kind != change.Other
}

// IsNamespaceOf reports whether the object is the namespace that holds the release.
func IsNamespaceOf(id spec.ID, object kube.Object) bool {
	return change.IsNamespaceOf(id, object.Key())
}

// IsReplacedAsOrphan reports whether what the object owns stays when it is replaced.
func IsReplacedAsOrphan(object kube.Object) bool {
	return change.Change{Key: object.Key(), After: &object.Object}.Orphans(spec.Options{ReplaceIfForbidden: true})
}

// Protects reports whether a deletion may destroy data.
func (c *Client) Protects(ctx context.Context, deletion gate.Deletion) bool {
	loss, _ := c.gate.Loss(ctx, deletion) // with an error, the loss is unknown
	return loss.Possible()
}

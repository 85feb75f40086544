package action

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/apply"
)

// crdProgress is what a Writer has left to do about the CRDs that it met.
type crdProgress struct {
	// dying are those of crds/ that were being deleted. They are made again after the release's other objects.
	dying []kube.Object
	// settled is, for each kind whose schema was changed, when every API server can be taken to have the new one.
	settled map[schema.GroupKind]time.Time
}

// writeCRDs creates what is missing from crds/ and, with upgradeCRDs, updates the rest. It never deletes.
func (w *Writer) writeCRDs(ctx context.Context, objects []kube.Object) error {
	differing, err := w.client.CompareCRDs(ctx, objects)
	if err != nil {
		return err
	}
	var written []kube.Object
	for _, object := range differing {
		switch {
		case object.Before == nil:
			// Another release may bring the same CRD at the same time.
			if _, err = w.Objects.Create(ctx, object.Object, apply.Body(object.Object)); apierrors.IsAlreadyExists(err) {
				err = nil
			}
		case w.Options.UpgradeCRDs:
			err = w.Objects.Update(ctx, object.Object, apply.Merge{Good: object.Before.Body, Wanted: object.After.Body, Live: object.Live.Object})
		default:
			continue
		}
		if err != nil {
			return err
		}
		if object.IsCRD() {
			written = append(written, object.Object)
		}
	}
	return w.awaitCRDs(ctx, written)
}

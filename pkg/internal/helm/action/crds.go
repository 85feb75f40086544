package action

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/apply"
)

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

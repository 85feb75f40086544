package apply

import (
	"context"
	"encoding/json"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helmright/helmright/pkg/internal/kube"
)

// SetAnnotations sets the annotations that choose gives for the live object, and nothing else.
// If the object has changed since it was read, choose is asked again. An object that has gone is no error.
func (c *Client) SetAnnotations(
	ctx context.Context, object kube.Object, live *unstructured.Unstructured, choose func(*unstructured.Unstructured) map[string]string,
) error {
	return c.patchAnnotations(ctx, object, Merge{Live: live.Object}, func(m Merge) (types.PatchType, []byte, error) {
		annotations := choose(&unstructured.Unstructured{Object: m.Live})
		if len(annotations) == 0 {
			return "", nil, nil
		}
		patch, err := annotationsPatch(annotations)
		if err == nil {
			patch, err = unlessChanged(m.Live, patch)
		}
		return types.MergePatchType, patch, err
	})
}

// RemoveAnnotation takes one annotation off an object. An object that has gone is no error.
func (c *Client) RemoveAnnotation(ctx context.Context, object kube.Object, name string) error {
	return c.patchAnnotations(ctx, object, Merge{}, func(Merge) (types.PatchType, []byte, error) {
		patch, err := annotationsPatch(map[string]*string{name: nil})
		return types.MergePatchType, patch, err
	})
}

func annotationsPatch[T any](annotations map[string]T) ([]byte, error) {
	return json.Marshal(map[string]map[string]map[string]T{"metadata": {"annotations": annotations}})
}

func (c *Client) patchAnnotations(
	ctx context.Context, object kube.Object, m Merge, compute func(Merge) (types.PatchType, []byte, error),
) error {
	if _, err := c.patch(ctx, object, m, compute); err != nil && !apierrors.IsNotFound(err) {
		return &WriteError{Verb: "update", Object: object, Err: err}
	}
	return nil
}

package apply

import (
	"context"
	"encoding/json"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helmright/helmright/pkg/internal/kube"
)

// SetAnnotations changes some annotations of exactly the live object that was read, and nothing else.
func (c *Client) SetAnnotations(
	ctx context.Context, object kube.Object, live *unstructured.Unstructured, annotations map[string]string,
) error {
	patch, err := json.Marshal(map[string]metav1.ObjectMeta{"metadata": {UID: live.GetUID(), Annotations: annotations}})
	if err == nil {
		_, err = c.Cluster.ClientFor(object).Patch(ctx, object.Name, types.MergePatchType, patch,
			metav1.PatchOptions{FieldManager: kube.FieldManager, DryRun: c.dryRun()})
	}
	// Either means that the object has gone, or has been made anew.
	if err != nil && !apierrors.IsNotFound(err) && !apierrors.IsConflict(err) && !apierrors.IsInvalid(err) {
		return &WriteError{Verb: "update", Object: object, Err: err}
	}
	return nil
}

package apply

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmright/helmright/pkg/internal/kube"
)

// AwaitSchema returns once the server takes every field of a custom resource, or at the deadline.
// For a moment after a CRD has changed, the server still has the old schema, and drops new fields without an error.
func AwaitSchema(ctx context.Context, cluster *kube.Cluster, object kube.Object, deadline time.Time) {
	for time.Now().Before(deadline) {
		_, err := cluster.ClientFor(object).Create(ctx, Body(object), metav1.CreateOptions{
			FieldManager: kube.FieldManager, DryRun: []string{metav1.DryRunAll}, FieldValidation: metav1.FieldValidationStrict,
		})
		if !apierrors.IsBadRequest(err) && !apierrors.IsInvalid(err) {
			return
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(100 * time.Millisecond):
		}
	}
}

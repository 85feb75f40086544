package apply

import (
	"context"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
)

// restartManager is not Helm's name, so that no later apply removes the annotation and restarts the pods again.
const restartManager = "helmright-restart"

// Restart begins a rolling restart, as `kubectl rollout restart` does. It returns nil for a workload that does not exist.
func (c *Client) Restart(ctx context.Context, workload kube.Object) (*unstructured.Unstructured, error) {
	// Whole seconds would make two restarts in quick succession into one.
	now := time.Now().UTC().Format(time.RFC3339Nano)
	patch := fmt.Appendf(nil, `{"spec":{"template":{"metadata":{"annotations":{%q:%q}}}}}`, manifest.RestartedAt, now)
	live, err := c.Cluster.ClientFor(workload).Patch(ctx, workload.Name, types.MergePatchType, patch,
		metav1.PatchOptions{FieldManager: restartManager, DryRun: c.dryRun()})
	if apierrors.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("restart %s: %w", workload.Key(), err)
	}
	return live, nil
}

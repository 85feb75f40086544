package apply

import (
	"context"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/util/retry"

	"github.com/helmright/helmright/pkg/internal/kube"
)

// Update brings a live object to what the merge wants.
func (c *Client) Update(ctx context.Context, object kube.Object, m Merge) error {
	m.kind = object.GroupVersionKind()
	var err error
	if client := c.Cluster.ClientFor(object); m.Replace {
		body := &unstructured.Unstructured{Object: m.Wanted}
		err = retry.RetryOnConflict(retry.DefaultRetry, func() error {
			current, err := client.Get(ctx, object.Name, metav1.GetOptions{})
			if err != nil {
				return err
			}
			replacement := body.DeepCopy()
			replacement.SetResourceVersion(current.GetResourceVersion())
			_, err = client.Update(ctx, replacement, metav1.UpdateOptions{FieldManager: kube.FieldManager, DryRun: c.dryRun()})
			return err
		})
	} else if err = c.patch(ctx, object, m); apierrors.IsInvalid(err) && !m.TwoWay {
		// Somebody's edit can clash with the chart's fields, as valueFrom does with value, and has to go for a repair.
		if m.wholeLists = true; c.patch(ctx, object, m) == nil {
			err = nil
		}
	}
	if err == nil {
		return nil
	}
	return &WriteError{
		Verb: "update", Object: object, Err: err,
		Immutable: apierrors.IsInvalid(err) && c.validAnew(ctx, object, m.Wanted),
		Protected: Protected(object, &unstructured.Unstructured{Object: m.Live}),
	}
}

func (c *Client) patch(ctx context.Context, object kube.Object, m Merge) error {
	kind, patch, err := m.patch()
	if err != nil || patch == nil {
		return err
	}
	c.Log.Debug("patching " + object.Key().String())
	_, err = c.Cluster.ClientFor(object).Patch(ctx, object.Name, kind, patch, metav1.PatchOptions{FieldManager: kube.FieldManager, DryRun: c.dryRun()})
	return err
}

// validAnew asks whether the object could be created if it were not there. The wording of a
// refusal cannot tell: "Forbidden" is also said of objects that a reinstall would fail on too.
func (c *Client) validAnew(ctx context.Context, object kube.Object, wanted map[string]any) bool {
	_, err := c.Cluster.ClientFor(object).Create(ctx, &unstructured.Unstructured{Object: wanted},
		metav1.CreateOptions{FieldManager: kube.FieldManager, DryRun: []string{metav1.DryRunAll}})
	// The server validates before it looks for the name. The present object may hold the port or the quota.
	return err == nil || apierrors.IsAlreadyExists(err) ||
		strings.Contains(err.Error(), "already allocated") || strings.Contains(err.Error(), "exceeded quota")
}

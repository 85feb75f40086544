package apply

import (
	"context"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"

	"github.com/helmright/helmright/pkg/internal/kube"
)

// conflictBackoff spaces the retries of a write that conflicts, as it does while a controller writes the object's status.
var conflictBackoff = wait.Backoff{Steps: 8, Duration: 10 * time.Millisecond, Factor: 2, Jitter: 0.5}

// Update brings a live object to what the merge wants, client-side.
func (c *Client) Update(ctx context.Context, object kube.Object, m Merge) error {
	var err error
	if m.Complete {
		m.Live, err = c.migrateManagedFields(ctx, object, m, metav1.ManagedFieldsOperationUpdate)
	}
	if err == nil && m.Replace {
		err = c.replace(ctx, object, m.keepingFilledIn(false))
	} else if err == nil {
		m.Live, err = c.merge(ctx, object, m)
	}
	return c.refusal(ctx, object, m, err, func() error { return c.CheckCreate(ctx, object, m) })
}

// refusal describes a failed update. Its wording cannot tell whether a new object would help, so checkCreate is asked.
func (c *Client) refusal(ctx context.Context, object kube.Object, m Merge, err error, checkCreate func() error) error {
	if err == nil {
		return nil
	}
	refused := &WriteError{Verb: "update", Object: object, Err: err}
	if apierrors.IsInvalid(err) {
		refused.CreateErr = checkCreate()
		refused.Immutable = refused.CreateErr == nil
	}
	// An admission plugin refuses a larger claim whose class cannot expand it.
	if apierrors.IsForbidden(err) && isCore(m.Wanted, "PersistentVolumeClaim") && strings.Contains(err.Error(), "must support resize") {
		refused.Immutable = true
	}
	if refused.Immutable {
		refused.Loss = c.Loss(ctx, object, &unstructured.Unstructured{Object: m.Live})
	}
	return refused
}

func (c *Client) replace(ctx context.Context, object kube.Object, wanted map[string]any) error {
	client := c.Cluster.ClientFor(object)
	return retry.RetryOnConflict(conflictBackoff, func() error {
		current, err := client.Get(ctx, object.Name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		replacement := (&unstructured.Unstructured{Object: wanted}).DeepCopy()
		replacement.SetResourceVersion(current.GetResourceVersion())
		_, err = client.Update(ctx, replacement, metav1.UpdateOptions{FieldManager: kube.FieldManager, DryRun: c.dryRun()})
		return err
	})
}

// merge sends the client-side patch, and returns the live object as it was last seen.
func (c *Client) merge(ctx context.Context, object kube.Object, m Merge) (map[string]any, error) {
	m.goType = object.BuiltInType()
	live, err := c.patch(ctx, object, m, Merge.patch)
	if !apierrors.IsInvalid(err) || m.goType == nil {
		return live, err
	}
	// A default or a manual edit can clash with the chart's fields, as value does with valueFrom.
	m.clearsRuledOut = true
	if repaired, err := c.patch(ctx, object, m, Merge.patch); err == nil {
		return repaired, nil
	}
	if !m.TwoWay {
		// Sending whole lists removes any other clash in an item.
		m.wholeLists = true
		if repaired, err := c.patch(ctx, object, m, Merge.patch); err == nil {
			return repaired, nil
		}
	}
	return live, err
}

// patch sends the patch that compute gives, and computes it again if the object has changed meanwhile.
// It returns the live object as it was last seen, also with an error.
func (c *Client) patch(
	ctx context.Context, object kube.Object, m Merge, compute func(Merge) (types.PatchType, []byte, error),
) (map[string]any, error) {
	client, stale := c.Cluster.ClientFor(object), false
	err := retry.RetryOnConflict(conflictBackoff, func() error {
		if stale {
			current, err := client.Get(ctx, object.Name, metav1.GetOptions{})
			if err != nil {
				return err
			}
			c.MaskLiveSecret(current)
			m.Live = current.Object
		}
		stale = true
		kind, patch, err := compute(m)
		if err != nil || len(patch) == 0 || string(patch) == "{}" {
			return err
		}
		c.Log.Debug("patching " + object.Key().String())
		patched, err := client.Patch(ctx, object.Name, kind, patch, metav1.PatchOptions{FieldManager: kube.FieldManager, DryRun: c.dryRun()})
		if err == nil {
			m.Live = patched.Object
		}
		return err
	})
	return m.Live, err
}

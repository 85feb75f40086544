package apply

import (
	"cmp"
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/gate"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
)

// DeletePolicy says what a deletion may destroy. The zero value protects data.
type DeletePolicy struct {
	// AllowDataLoss lets a protected object go although it existed before this Client.
	AllowDataLoss bool
	// Approved names the objects that may go all the same, as the plan has said that they destroy data.
	Approved map[manifest.Key]bool
	// Propagation is background unless set.
	Propagation metav1.DeletionPropagation
}

// AllowsLoss reports whether the object may be deleted although data goes with it.
func (p DeletePolicy) AllowsLoss(key manifest.Key) bool { return p.AllowDataLoss || p.Approved[key] }

// Delete deletes exactly the live object that was read, unless the policy protects it. Then it warns, and deleted is false.
// It fails if it cannot find out what would go with the object.
func (c *Client) Delete(
	ctx context.Context, object kube.Object, live *unstructured.Unstructured, policy DeletePolicy,
) (deleted bool, err error) {
	if !policy.AllowsLoss(object.Key()) {
		loss, err := c.gate().Loss(ctx, gate.Deletion{
			Object: object, Live: live, Orphan: policy.Propagation == metav1.DeletePropagationOrphan, New: c.Created(live),
		})
		if err != nil {
			return false, err
		}
		if obstacle := change.CheckLoss(object.Key(), loss); obstacle != nil {
			c.Log.Warn(obstacle.String())
			return false, nil
		}
	}
	err = c.Cluster.ClientFor(object).Delete(ctx, object.Name, metav1.DeleteOptions{
		Preconditions:     metav1.NewUIDPreconditions(string(live.GetUID())),
		PropagationPolicy: new(cmp.Or(policy.Propagation, metav1.DeletePropagationBackground)), DryRun: c.dryRun(),
	})
	if err != nil && !apierrors.IsNotFound(err) && (!apierrors.IsConflict(err) || !c.isGone(ctx, object, live)) {
		return false, &WriteError{Verb: "delete", Object: object, Err: err}
	}
	c.Log.Debug("deleted " + object.Key().String())
	return true, nil
}

// isGone tells the conflict with another object that has the name by now from a refusal, such as a webhook's.
func (c *Client) isGone(ctx context.Context, object kube.Object, live *unstructured.Unstructured) bool {
	now, err := c.Get(ctx, object)
	return err == nil && (now == nil || now.GetUID() != live.GetUID())
}

func (c *Client) gate() *gate.Gate {
	if c.Gate == nil {
		return &gate.Gate{Cluster: c.Cluster, Log: c.Log}
	}
	return c.Gate
}

// Loss says what Delete would destroy if the zero policy let it. It is unknown if the cluster could not be asked.
func (c *Client) Loss(ctx context.Context, object kube.Object, live *unstructured.Unstructured) change.Loss {
	loss, _ := c.gate().Loss(ctx, gate.Deletion{Object: object, Live: live, New: c.Created(live)})
	return loss
}

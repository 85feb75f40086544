package action

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/apply"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
)

// defaultReplicas is what Kubernetes gives a workload that names no count.
const defaultReplicas = int64(1)

// replicasIn gives an object's replica count, or nil.
func replicasIn(body map[string]any) any {
	if count, found, _ := unstructured.NestedInt64(body, "spec", "replicas"); found {
		return count
	}
	return nil
}

// findAutoscaled finds the objects whose replica count the write would take from an autoscaler.
// It makes no request unless the write would reset some count. The warnings are for a user who may not list autoscalers.
func (c *convergence) findAutoscaled(ctx context.Context) (warnings []string, _ error) {
	c.autoscaled = map[manifest.Key]bool{}
	resetByNamespace := map[string][]int{}
	for i, object := range c.wanted {
		if object.Namespace != "" && c.resetsReplicas(object, c.live[i]) && !c.isParked(object, c.live[i]) {
			resetByNamespace[object.Namespace] = append(resetByNamespace[object.Namespace], i)
		}
	}
	for namespace, indexes := range resetByNamespace {
		scaled, err := c.client.ScaleTargets(ctx, namespace, c.stored.all, c.wanted)
		if err != nil && !apierrors.IsForbidden(err) {
			return nil, fmt.Errorf("look for autoscalers: %w", err)
		}
		for _, i := range indexes {
			object := c.wanted[i]
			c.autoscaled[object.Key()] = slices.Contains(scaled, helm.ScaleTarget{Kind: object.Kind, Name: object.Name})
			if err != nil && !c.DryRun && !c.autoscaled[object.Key()] {
				warnings = append(warnings, fmt.Sprintf("%s goes from %d replicas to %d, as with Helm; "+
					"to keep the count that an autoscaler has chosen, helmright needs the RBAC permission to list horizontalpodautoscalers",
					object.Key(), replicasIn(c.live[i].Object), cmp.Or(replicasIn(object.Body), any(defaultReplicas))))
			}
		}
	}
	return warnings, nil
}

// resetsReplicas reports whether writing the object would change its count although the chart asks for no new one.
func (c *convergence) resetsReplicas(object kube.Object, live *unstructured.Unstructured) bool {
	if live == nil || c.isTerminating(live) {
		return false
	}
	wanted, current := replicasIn(object.Body), replicasIn(live.Object)
	if current == nil || current == cmp.Or(wanted, any(defaultReplicas)) {
		return false
	}
	earlier := c.stored.versions(object.Key())
	differs := slices.ContainsFunc(earlier, func(version kube.Object) bool { return replicasIn(version.Body) != wanted })
	if wanted == nil {
		return differs || c.Options.Force || appliedReplicas(live)
	}
	merge := c.mergeOf(object, live)
	// A two-way patch of a custom resource leaves the field alone by itself, and so does driftIgnore.
	untouched := object.IsCustom() && merge.TwoWay && !merge.Replace && !c.Records.ServerSide || replicasIn(merge.Wanted) == current
	return !differs && !untouched
}

// isParked reports whether the live count is a 0 that a revision has set. No autoscaler would raise it.
func (c *convergence) isParked(object kube.Object, live *unstructured.Unstructured) bool {
	isZero := func(version kube.Object) bool { return replicasIn(version.Body) == int64(0) }
	return replicasIn(live.Object) == int64(0) && slices.ContainsFunc(c.stored.versions(object.Key()), isZero)
}

// appliedReplicas reports whether a server-side apply of Helm's holds the count, which then goes with the field.
func appliedReplicas(live *unstructured.Unstructured) bool {
	return slices.ContainsFunc(live.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Manager == kube.FieldManager && entry.Operation == metav1.ManagedFieldsOperationApply &&
			entry.FieldsV1 != nil && strings.Contains(entry.FieldsV1.String(), `"f:replicas"`)
	})
}

// keepReplicas puts an autoscaled object's live count on both sides of the merge, so that the patch leaves it alone.
func (c *convergence) keepReplicas(object kube.Object, merge apply.Merge) {
	if !c.autoscaled[object.Key()] {
		return
	}
	for _, body := range []map[string]any{merge.Good, merge.Wanted} {
		if fields, ok := body["spec"].(map[string]any); ok {
			fields["replicas"] = replicasIn(merge.Live)
		}
	}
}

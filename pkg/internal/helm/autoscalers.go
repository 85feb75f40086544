package helm

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// DriftRules gives the fields of objects that are not the release's to set: those that it
// says to ignore and, where drift is looked for, the replicas that an autoscaler owns.
func (c *Client) DriftRules(ctx context.Context, options spec.Options, objects []kube.Object) ([]spec.DriftRule, error) {
	rules := slices.Clone(options.DriftIgnore)
	if !options.DetectDrift {
		return rules, nil
	}
	for _, object := range objects {
		if fields, _ := object.Body["spec"].(map[string]any); fields["replicas"] == nil || object.Namespace == "" {
			continue
		}
		scaled, err := c.autoscalers.Do(ctx, object.Namespace, func() ([]spec.DriftRule, error) { return c.autoscaled(ctx, object.Namespace) })
		if apierrors.IsForbidden(err) {
			return nil, fmt.Errorf("drift cannot be told from autoscaling without the RBAC permission to list autoscalers: %w", err)
		} else if err != nil {
			return nil, err
		}
		if rule := replicasOf(object.Kind, object.Name); slices.Contains(scaled, rule) {
			rules = append(rules, rule)
		}
	}
	return rules, nil
}

func replicasOf(kind, name string) spec.DriftRule {
	return spec.DriftRule{Kind: kind, Name: name, Path: "spec.replicas"}
}

func (c *Client) autoscaled(ctx context.Context, namespace string) ([]spec.DriftRule, error) {
	list, err := c.Cluster.Client.AutoscalingV1().HorizontalPodAutoscalers(namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	rules := make([]spec.DriftRule, len(list.Items))
	for i, autoscaler := range list.Items {
		rules[i] = replicasOf(autoscaler.Spec.ScaleTargetRef.Kind, autoscaler.Spec.ScaleTargetRef.Name)
	}
	return rules, nil
}

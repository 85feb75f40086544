package helm

import (
	"context"
	"fmt"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// DriftRules gives the fields in which a difference is no drift: those that
// the release says to ignore, and the replica counts that an autoscaler owns.
func (c *Client) DriftRules(ctx context.Context, options spec.Options, objects []kube.Object) ([]spec.DriftRule, error) {
	rules := slices.Clone(options.DriftIgnore)
	for _, object := range objects {
		if fields, _ := object.Body["spec"].(map[string]any); fields["replicas"] == nil || object.Namespace == "" {
			continue
		}
		scaled, err := c.autoscalers.Do(ctx, object.Namespace, func() ([]spec.DriftRule, error) {
			return c.autoscaled(ctx, object.Namespace)
		})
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

func (c *Client) autoscaled(ctx context.Context, namespace string) (rules []spec.DriftRule, _ error) {
	targets, err := c.ScaleTargets(ctx, namespace, nil, nil)
	for _, target := range targets {
		rules = append(rules, replicasOf(target.Kind, target.Name))
	}
	return rules, err
}

// ScaleTarget is an object that a HorizontalPodAutoscaler of the same namespace scales.
type ScaleTarget struct{ Kind, Name string }

// ScaleTargets lists what is autoscaled in a namespace once a release has gone from the objects before to those after.
// The upgrade that turns autoscaling on drops the count and brings the autoscaler at once.
func (c *Client) ScaleTargets(ctx context.Context, namespace string, before, after []kube.Object) ([]ScaleTarget, error) {
	list, err := c.Cluster.Client.AutoscalingV1().HorizontalPodAutoscalers(namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	targets := map[string]ScaleTarget{}
	for _, autoscaler := range list.Items {
		targets[autoscaler.Name] = ScaleTarget{autoscaler.Spec.ScaleTargetRef.Kind, autoscaler.Spec.ScaleTargetRef.Name}
	}
	for i, object := range slices.Concat(before, after) {
		if object.Kind != "HorizontalPodAutoscaler" || object.Namespace != namespace {
			continue
		}
		delete(targets, object.Name)
		if i >= len(before) {
			reference, _, _ := unstructured.NestedStringMap(object.Body, "spec", "scaleTargetRef")
			targets[object.Name] = ScaleTarget{reference["kind"], reference["name"]}
		}
	}
	return slices.Collect(maps.Values(targets)), nil
}

package helm

import (
	"cmp"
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
	inChart := slices.DeleteFunc(slices.Clone(objects), func(object kube.Object) bool { return !isScaledObject(object) })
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
		scalesIt := func(scaler kube.Object) bool {
			_, target := autoscalerOf(scaler)
			return scaler.Namespace == object.Namespace && target == ScaleTarget{object.Kind, object.Name}
		}
		if rule := replicasOf(object.Kind, object.Name); slices.Contains(scaled, rule) || slices.ContainsFunc(inChart, scalesIt) {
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

// ScaleTarget is an object that an autoscaler of the same namespace scales.
type ScaleTarget struct{ Kind, Name string }

// ScaleTargets lists what is autoscaled in a namespace once a release has gone from the objects before to those after.
// The upgrade that turns autoscaling on drops the count and brings the autoscaler at once.
// With an error, it lists only what the objects show.
func (c *Client) ScaleTargets(ctx context.Context, namespace string, before, after []kube.Object) ([]ScaleTarget, error) {
	list, err := c.Cluster.Client.AutoscalingV1().HorizontalPodAutoscalers(namespace).List(ctx, metav1.ListOptions{})
	targets := map[string]ScaleTarget{}
	if err == nil {
		for _, autoscaler := range list.Items {
			targets[autoscaler.Name] = ScaleTarget{autoscaler.Spec.ScaleTargetRef.Kind, autoscaler.Spec.ScaleTargetRef.Name}
		}
	}
	for i, object := range slices.Concat(before, after) {
		name, target := autoscalerOf(object)
		if name == "" || object.Namespace != namespace {
			continue
		}
		delete(targets, name)
		if i >= len(before) {
			targets[name] = target
		}
	}
	return slices.Collect(maps.Values(targets)), err
}

func isScaledObject(object kube.Object) bool {
	return object.Kind == "ScaledObject" && object.Key().Group == "keda.sh"
}

// autoscalerOf gives the name and the target of the HorizontalPodAutoscaler that an object is, or that KEDA makes of it.
func autoscalerOf(object kube.Object) (name string, target ScaleTarget) {
	text := func(path ...string) string {
		value, _, _ := unstructured.NestedString(object.Body, path...)
		return value
	}
	target = ScaleTarget{text("spec", "scaleTargetRef", "kind"), text("spec", "scaleTargetRef", "name")}
	switch {
	case object.Kind == "HorizontalPodAutoscaler":
		name = object.Name
	case isScaledObject(object):
		name = cmp.Or(text("spec", "advanced", "horizontalPodAutoscalerConfig", "name"), "keda-hpa-"+object.Name)
		target.Kind = cmp.Or(target.Kind, "Deployment")
	}
	return name, target
}

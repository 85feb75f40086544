package action

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
)

var podResource = kube.Resource{GroupVersionResource: corev1.SchemeGroupVersion.WithResource("pods"), Kind: "Pod", Namespaced: true}

// recreatePods deletes the pods of the workloads that were there before, as `recreatePods` asks.
func (c *convergence) recreatePods(ctx context.Context) error {
	for i, object := range c.wanted {
		live := c.live[i]
		if live == nil || c.Objects.Created(live) || object.Key().Group != "apps" {
			continue
		}
		fields, _, _ := unstructured.NestedMap(live.Object, "spec", "selector")
		var selector metav1.LabelSelector
		if runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &selector) != nil || selector.Size() == 0 {
			continue
		}
		client := c.Cluster.Dynamic.Resource(podResource.GroupVersionResource).Namespace(object.Namespace)
		pods, err := client.List(ctx, metav1.ListOptions{LabelSelector: metav1.FormatLabelSelector(&selector)})
		if err != nil {
			return fmt.Errorf("recreate the pods of %s: %w", object.Key(), err)
		}
		for _, pod := range pods.Items {
			named := manifest.Object{APIVersion: "v1", Kind: "Pod", Namespace: object.Namespace, Name: pod.GetName()}
			if _, err := c.Objects.Delete(ctx, kube.Object{Object: named, Resource: podResource}, &pod, c.deletion); err != nil {
				return fmt.Errorf("recreate the pods of %s: %w", object.Key(), err)
			}
		}
	}
	return nil
}

package apply

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmright/helmright/pkg/internal/kube"
)

// ApplyAsKubectl writes an object that belongs to no release. The server does the merging, so that large CRDs fit and dropped fields go.
func (c *Client) ApplyAsKubectl(ctx context.Context, object kube.Object) error {
	_, err := c.Cluster.ClientFor(object).Apply(ctx, object.Name, Body(object), metav1.ApplyOptions{FieldManager: "kubectl", Force: true})
	if err != nil {
		return &WriteError{Verb: "apply", Object: object, Err: err}
	}
	return nil
}

package helm

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmright/helmright/pkg/internal/kube"
)

// Collection is the objects of one kind in one namespace.
type Collection struct {
	Resource  kube.Resource
	Namespace string
}

// ManagedNames names the objects of a collection that have Helm's label. All releases share one request, which is sent once a run.
func (c *Client) ManagedNames(ctx context.Context, in Collection) (map[string]bool, error) {
	return c.managedNames.Do(ctx, in, func() (map[string]bool, error) {
		client := c.Cluster.Metadata.Resource(in.Resource.GroupVersionResource).Namespace(in.Namespace)
		// The server's cache answers at once, where a consistent list first waits for it to catch up. It may lag a moment.
		list, err := client.List(ctx, metav1.ListOptions{LabelSelector: ManagedByHelm, ResourceVersion: "0"})
		if err != nil {
			return nil, fmt.Errorf("list %s: %w", in.Resource.GroupResource(), err)
		}
		names := make(map[string]bool, len(list.Items))
		for _, item := range list.Items {
			names[item.Name] = true
		}
		return names, nil
	})
}

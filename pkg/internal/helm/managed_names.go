package helm

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmright/helmright/pkg/internal/kube"
)

// Collection is the objects of one kind in one namespace.
type Collection struct {
	Resource  kube.Resource
	Namespace string
}

// fewNamespaces are cheaper to list one by one than it is to find out whether there is a better way.
const fewNamespaces = 8

type namesByNamespace map[string]map[string]bool

// ManagedNames names the objects of a collection that have Helm's label. All releases share one request, which is sent once a run.
// namespaces is how many the run has. If that is most of the cluster's, they all share the request too.
func (c *Client) ManagedNames(ctx context.Context, in Collection, namespaces int) (map[string]bool, error) {
	if c.areMostOfCluster(ctx, namespaces) {
		names, err := c.listManaged(ctx, Collection{Resource: in.Resource})
		if !apierrors.IsForbidden(err) {
			return names[in.Namespace], err
		}
	}
	names, err := c.listManaged(ctx, in)
	return names[in.Namespace], err
}

// areMostOfCluster is false for a user who may not count the cluster's namespaces.
func (c *Client) areMostOfCluster(ctx context.Context, namespaces int) bool {
	if namespaces <= fewNamespaces {
		return false
	}
	all, err := c.namespaceCount.Do(ctx, struct{}{}, func() (int, error) { return c.Cluster.CountNamespaces(ctx) })
	return err == nil && 2*namespaces >= all
}

func (c *Client) listManaged(ctx context.Context, in Collection) (namesByNamespace, error) {
	return c.managedNames.Do(ctx, in, func() (namesByNamespace, error) {
		client := c.Cluster.Metadata.Resource(in.Resource.GroupVersionResource).Namespace(in.Namespace)
		// The server's cache answers at once, where a consistent list first waits for it to catch up. It may lag a moment.
		list, err := client.List(ctx, metav1.ListOptions{LabelSelector: ManagedByHelm, ResourceVersion: "0"})
		if err != nil {
			return nil, fmt.Errorf("list %s: %w", in.Resource.GroupResource(), err)
		}
		names := namesByNamespace{}
		for _, item := range list.Items {
			if names[item.Namespace] == nil {
				names[item.Namespace] = map[string]bool{}
			}
			names[item.Namespace][item.Name] = true
		}
		return names, nil
	})
}

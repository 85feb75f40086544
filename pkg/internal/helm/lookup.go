package helm

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
)

// lookups serves the `lookup` function of one render.
type lookups struct {
	// ctx stands in for the one that Helm passes, which never ends.
	ctx    context.Context
	client *Client
	apis   *kube.APIs
	// missed is set once something that was looked up is not there.
	missed bool
	// found holds the resource versions of what is there.
	found []string
}

// GetClientFor implements Helm's engine.ClientProvider.
func (l *lookups) GetClientFor(apiVersion, kind string) (dynamic.NamespaceableResourceInterface, bool, error) {
	resource, served := l.apis.Resource(schema.FromAPIVersionAndKind(apiVersion, kind))
	if !served {
		l.missed = true
		return nil, false, fmt.Errorf("the cluster does not serve %s %s", apiVersion, kind)
	}
	all := l.client.Cluster.Dynamic.Resource(resource.GroupVersionResource)
	return lookupClient{all, all, l}, resource.Namespaced, nil
}

type lookupClient struct {
	dynamic.ResourceInterface
	all     dynamic.NamespaceableResourceInterface
	lookups *lookups
}

func (c lookupClient) Namespace(namespace string) dynamic.ResourceInterface {
	return lookupClient{c.all.Namespace(namespace), c.all, c.lookups}
}

func (c lookupClient) Get(_ context.Context, name string, options metav1.GetOptions, _ ...string) (*unstructured.Unstructured, error) {
	defer yieldCPU()()
	found, err := c.ResourceInterface.Get(c.lookups.ctx, name, options)
	if err != nil {
		c.lookups.missed = true
		return nil, err
	}
	c.lookups.note(found)
	return found, nil
}

func (c lookupClient) List(_ context.Context, options metav1.ListOptions) (*unstructured.UnstructuredList, error) {
	defer yieldCPU()()
	found, err := c.ResourceInterface.List(c.lookups.ctx, options)
	if err != nil || len(found.Items) == 0 {
		c.lookups.missed = true
		return found, err
	}
	for i := range found.Items {
		c.lookups.note(&found.Items[i])
	}
	return found, nil
}

func (l *lookups) note(live *unstructured.Unstructured) {
	l.found = append(l.found, live.GetResourceVersion())
	l.client.learnLiveSecret(live)
}

// yieldCPU lets another render run while this one waits for the network.
func yieldCPU() (resume func()) {
	<-renderSlots
	return func() { renderSlots <- struct{}{} }
}

// learnLiveSecret has a live Secret masked: a chart may print it, and a refused patch echoes it.
func (c *Client) learnLiveSecret(live *unstructured.Unstructured) {
	if live.GetKind() == "Secret" && live.Object["type"] != "helm.sh/release.v1" {
		c.masker.AddObjects([]manifest.Object{manifest.FromBody(live.Object)})
	}
}

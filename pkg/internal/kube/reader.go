package kube

import (
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"

	"github.com/helmright/helmright/pkg/internal/kube/manifest"
)

// Reader parses manifests and reads live objects. It cannot write.
type Reader struct {
	cluster *Cluster
	mask    func([]manifest.Object)
	cache   *manifest.Cache
}

// Reader returns a Reader that passes every object that it parses, and every Secret that it reads, to mask.
func (c *Cluster) Reader(mask func([]manifest.Object)) Reader {
	return Reader{c, mask, &manifest.Cache{}}
}

// Parser puts the objects that name no namespace into the given one.
func (r Reader) Parser(apis *APIs, namespace string) Parser {
	return Parser{apis, namespace, r.mask, r.cache}
}

// MaskSecretsIn tells the masker of the objects in a manifest. A parse error is reported when the manifest is applied.
func (r Reader) MaskSecretsIn(stream string) {
	objects, _ := r.cache.Parse(stream)
	r.mask(objects)
}

// ClientFor returns the client of the object's resource and namespace.
func (c *Cluster) ClientFor(object Object) dynamic.ResourceInterface {
	return c.Dynamic.Resource(object.Resource.GroupVersionResource).Namespace(object.Namespace)
}

// Get returns nil for an object that does not exist.
func (r Reader) Get(ctx context.Context, object Object) (*unstructured.Unstructured, error) {
	if !object.Addressable() {
		return nil, nil
	}
	found, err := r.cluster.ClientFor(object).Get(ctx, object.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("read %s: %w", object.Key(), err)
	}
	r.MaskLiveSecret(found)
	return found, nil
}

// GetAll reads the objects in parallel. One that does not exist, or could not be read, is nil.
func (r Reader) GetAll(ctx context.Context, objects []Object) ([]*unstructured.Unstructured, error) {
	found := make([]*unstructured.Unstructured, len(objects))
	var reads errgroup.Group
	reads.SetLimit(maxInFlight)
	for i, object := range objects {
		reads.Go(func() (err error) {
			found[i], err = r.Get(ctx, object)
			return err
		})
	}
	return found, reads.Wait()
}

// MaskLiveSecret has a live Secret masked: a chart may print it, and a refused patch echoes it.
func (r Reader) MaskLiveSecret(live *unstructured.Unstructured) {
	// A release record is large, and is never printed.
	if live.GetKind() == "Secret" && live.Object["type"] != "helm.sh/release.v1" {
		r.mask([]manifest.Object{manifest.FromBody(live.Object)})
	}
}

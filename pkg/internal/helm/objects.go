package helm

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	"helm.sh/helm/v3/pkg/release"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/kube/wait"
)

// Object is an object of a manifest, with its namespace filled in and its place in the cluster's API.
type Object struct {
	manifest.Object
	// Resource is zero if the cluster does not serve the kind.
	Resource kube.Resource
	// Dropped is the apiVersion that a stored manifest gave, if the cluster no longer serves it.
	Dropped string
}

// Served reports whether the cluster has the object's kind.
func (o Object) Served() bool { return o.Resource.Resource != "" }

// addressable reports whether the object could exist. A failed revision may have given it any name.
func (o Object) addressable() bool {
	return o.Served() && o.Name != "" && len(rest.IsValidPathSegmentName(o.Name))+len(rest.IsValidPathSegmentName(o.Namespace)) == 0
}

func (o Object) groupVersionKind() schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(o.APIVersion, o.Kind)
}

func (o Object) target() wait.Target {
	return wait.Target{Resource: o.Resource.GroupVersionResource, Kind: o.Kind, Namespace: o.Namespace, Name: o.Name}
}

// Plain drops what the cluster said of the objects.
func Plain(objects []Object) []manifest.Object {
	plain := make([]manifest.Object, len(objects))
	for i, object := range objects {
		plain[i] = object.Object
	}
	return plain
}

// LearnSecrets has the Secrets of a manifest masked. One that cannot be parsed is an error where it is applied.
func (c *Client) LearnSecrets(stream string) {
	objects, _ := manifest.Parse(stream)
	c.masker.AddObjects(objects)
}

// Reader turns the manifests of one release into objects.
type Reader struct {
	client    *Client
	apis      *kube.APIs
	namespace string
}

// Reader reads manifests for a release in namespace, as apis would take them.
func (c *Client) Reader(apis *kube.APIs, namespace string) Reader {
	return Reader{c, apis, namespace}
}

// Wanted reads a manifest that is to be applied.
func (r Reader) Wanted(stream string) ([]Object, error) {
	parsed, err := manifest.Parse(stream)
	if err != nil {
		return nil, err
	}
	r.client.masker.AddObjects(parsed)
	objects := make([]Object, len(parsed))
	for i, object := range parsed {
		objects[i] = Object{Object: object}
		resource, _ := r.apis.Resource(objects[i].groupVersionKind())
		objects[i].place(resource, r.namespace)
	}
	return objects, nil
}

// Stored reads a manifest that was applied once. An object of an API version that has
// been dropped is found under the kind's present one.
func (r Reader) Stored(stream string) ([]Object, error) {
	objects, err := r.Wanted(stream)
	if err != nil {
		return nil, fmt.Errorf("a stored manifest cannot be read: %w", err)
	}
	for i := range objects {
		object := &objects[i]
		if object.Served() {
			continue
		}
		resource, found, err := r.apis.Successor(object.groupVersionKind())
		if err != nil {
			return nil, fmt.Errorf("find %s: %w", object.Key(), err)
		}
		if object.Dropped = object.APIVersion; found {
			object.APIVersion = resource.GroupVersion().String()
			object.place(resource, r.namespace)
		}
	}
	return objects, nil
}

func (o *Object) place(resource kube.Resource, namespace string) {
	o.Resource = resource
	switch {
	case o.Served() && !resource.Namespaced:
		o.Namespace = ""
	case o.Namespace == "":
		o.Namespace = namespace
	}
}

// HookFilter picks the chart hooks that count in a comparison.
type HookFilter struct{ Install, Upgrade, Test, Other bool }

// Stream joins the hooks that the filter picks.
func (f HookFilter) Stream(hooks []*release.Hook) string {
	picked := map[release.HookEvent]bool{
		release.HookPreInstall: f.Install, release.HookPostInstall: f.Install,
		release.HookPreUpgrade: f.Upgrade, release.HookPostUpgrade: f.Upgrade,
		release.HookPreDelete: f.Other, release.HookPostDelete: f.Other,
		release.HookPreRollback: f.Other, release.HookPostRollback: f.Other,
		release.HookTest: f.Test,
	}
	var stream strings.Builder
	for _, hook := range hooks {
		if slices.ContainsFunc(hook.Events, func(event release.HookEvent) bool { return picked[event] }) {
			writeDocument(&stream, hook.Path, hook.Manifest)
		}
	}
	return stream.String()
}

// Baseline is what a new render is compared with: the last good revision, or else the newest.
// It is empty for a release that is gone.
func (h *History) Baseline() (stream string, hooks []*release.Hook) {
	switch {
	case h.good != nil:
		return h.good.Manifest, h.good.Hooks
	case len(h.lineage) > 0 && !h.NeverDeployed:
		return h.newest.Manifest, h.newest.Hooks
	}
	return "", nil
}

// Leavings joins the manifests of every revision that may have objects in the cluster.
func (h *History) Leavings() string {
	var stream strings.Builder
	for _, record := range h.lineage {
		stream.WriteString("\n---\n" + record.Manifest)
	}
	return stream.String()
}

// Distinct keeps one object for each key: the last, in the place of the first.
func Distinct(objects []Object) []Object {
	var distinct []Object
	places := map[manifest.Key]int{}
	for _, object := range objects {
		if place, seen := places[object.Key()]; seen {
			distinct[place] = object
			continue
		}
		places[object.Key()] = len(distinct)
		distinct = append(distinct, object)
	}
	return distinct
}

func (c *Client) resourceOf(object Object) dynamic.ResourceInterface {
	return c.Cluster.Dynamic.Resource(object.Resource.GroupVersionResource).Namespace(object.Namespace)
}

// live returns nil for an object that does not exist.
func (c *Client) live(ctx context.Context, object Object) (*unstructured.Unstructured, error) {
	if !object.addressable() {
		return nil, nil
	}
	found, err := c.resourceOf(object).Get(ctx, object.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("read %s: %w", object.Key(), err)
	}
	c.learnLiveSecret(found)
	return found, nil
}

// Live reads the objects from the cluster, all at once. One that does not exist is nil.
func (c *Client) Live(ctx context.Context, objects []Object) ([]*unstructured.Unstructured, error) {
	found := make([]*unstructured.Unstructured, len(objects))
	var reads errgroup.Group
	reads.SetLimit(16)
	for i, object := range objects {
		reads.Go(func() (err error) {
			found[i], err = c.live(ctx, object)
			return err
		})
	}
	return found, reads.Wait()
}

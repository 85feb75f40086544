package kube

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/helmright/helmright/pkg/internal/kube/manifest"
)

// Object is an object of a manifest, with its namespace filled in and its place in the cluster's API.
type Object struct {
	manifest.Object
	// Resource is zero if the cluster does not serve the kind.
	Resource Resource
	// Dropped is the apiVersion that a stored manifest gave, if the cluster no longer serves it.
	Dropped string
}

// Served reports whether the cluster has the object's kind.
func (o Object) Served() bool { return o.Resource.Resource != "" }

// Addressable reports whether the object could exist. A failed revision may have given it any name.
func (o Object) Addressable() bool {
	return o.Served() && o.Name != "" && len(rest.IsValidPathSegmentName(o.Name))+len(rest.IsValidPathSegmentName(o.Namespace)) == 0
}

// GroupVersionKind names the object's kind.
func (o Object) GroupVersionKind() schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(o.APIVersion, o.Kind)
}

// Manifests drops what the cluster said of the objects.
func Manifests(objects []Object) []manifest.Object {
	plain := make([]manifest.Object, len(objects))
	for i, object := range objects {
		plain[i] = object.Object
	}
	return plain
}

// Parser turns manifests into objects, as one view of a cluster's APIs would take them.
type Parser struct {
	apis      *APIs
	namespace string
	mask      func([]manifest.Object)
	cache     *manifest.Cache
}

// Wanted reads a manifest that is to be applied.
func (r Parser) Wanted(stream string) ([]Object, error) {
	parsed, err := r.cache.Parse(stream)
	if err != nil {
		return nil, err
	}
	r.mask(parsed)
	objects := make([]Object, len(parsed))
	for i, object := range parsed {
		objects[i] = Object{Object: object}
		resource, _ := r.apis.Resource(objects[i].GroupVersionKind())
		objects[i].place(resource, r.namespace)
	}
	return objects, nil
}

// Stored reads a manifest that was applied once. An object of an API version that has
// been dropped is found under the kind's present one.
func (r Parser) Stored(stream string) ([]Object, error) {
	objects, err := r.Wanted(stream)
	if err != nil {
		return nil, fmt.Errorf("a stored manifest cannot be read: %w", err)
	}
	for i := range objects {
		object := &objects[i]
		if object.Served() {
			continue
		}
		resource, found, err := r.apis.ResourceInAnyVersion(object.GroupVersionKind())
		if err != nil {
			return nil, fmt.Errorf("find %s: %w", object.Key(), err)
		}
		object.Dropped = object.APIVersion
		if found {
			object.APIVersion = resource.GroupVersion().String()
			object.place(resource, r.namespace)
		}
	}
	return objects, nil
}

func (o *Object) place(resource Resource, namespace string) {
	o.Resource = resource
	switch {
	case o.Served() && !resource.Namespaced:
		o.Namespace = ""
	case o.Namespace == "":
		o.Namespace = namespace
	}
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

// Keys gives the set of the objects' keys.
func Keys(objects []Object) map[manifest.Key]bool {
	keys := make(map[manifest.Key]bool, len(objects))
	for _, object := range objects {
		keys[object.Key()] = true
	}
	return keys
}

// UnservedError is an object of a kind that the cluster does not have.
type UnservedError struct{ Object Object }

func (e *UnservedError) Error() string {
	return fmt.Sprintf("the cluster does not serve %s %s, which %s uses", e.Object.APIVersion, e.Object.Kind,
		cmp.Or(e.Object.Source, e.Object.Name))
}

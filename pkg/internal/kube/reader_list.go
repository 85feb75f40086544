package kube

import (
	"cmp"
	"context"
	"path"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	kubejson "k8s.io/apimachinery/pkg/util/json"
)

// collection is the objects that one request can list.
type collection struct {
	resource  Resource
	namespace string
}

// worthListing is the number of objects of one collection above which a list costs the server less than reading each.
const worthListing = 8

// Reading is what came of reading one object. With neither field set, the object does not exist.
type Reading struct {
	Live *unstructured.Unstructured
	Err  error
}

// GetLabelled is GetAll for objects that are likely to exist and to match a label selector.
func (r Reader) GetLabelled(ctx context.Context, objects []Object, selector string) (found []*unstructured.Unstructured, err error) {
	found = make([]*unstructured.Unstructured, len(objects))
	for i, reading := range r.ReadEach(ctx, objects, selector) {
		found[i] = reading.Live
		err = cmp.Or(err, reading.Err)
	}
	return found, err
}

// ReadEach lists each collection that has many of the objects, and tells which objects could not be read.
// What a list lacks is read singly, so the selector decides only how many requests it takes.
func (r Reader) ReadEach(ctx context.Context, objects []Object, selector string) []Reading {
	readings := make([]Reading, len(objects))
	groups := byCollection(objects)
	Parallel(len(groups), func(n int) {
		places := groups[n]
		var listed map[string]*unstructured.Unstructured
		if len(places) > worthListing {
			// The limit keeps the objects of the namespace's other releases from making the list the slower way.
			listed = r.listByName(ctx, objects[places[0]], metav1.ListOptions{LabelSelector: selector, Limit: int64(2 * len(places))})
		}
		Parallel(len(places), func(n int) {
			object, reading := objects[places[n]], &readings[places[n]]
			reading.Live = listed[object.Name]
			if reading.Live == nil {
				reading.Live, reading.Err = r.Get(ctx, object)
			} else {
				r.MaskLiveSecret(reading.Live)
			}
		})
	})
	return readings
}

// byCollection groups the indexes of the objects. One that no list can have is in a group of its own.
func byCollection(objects []Object) (groups [][]int) {
	numbers := map[collection]int{}
	for i, object := range objects {
		if !object.Addressable() || !object.Resource.Listable {
			groups = append(groups, []int{i})
			continue
		}
		c := collection{object.Resource, object.Namespace}
		if _, known := numbers[c]; !known {
			numbers[c] = len(groups)
			groups = append(groups, nil)
		}
		groups[numbers[c]] = append(groups[numbers[c]], i)
	}
	return groups
}

// listByName gives nothing if the list fails: a user may have the permission to get the objects, and not to list them.
func (r Reader) listByName(ctx context.Context, member Object, options metav1.ListOptions) map[string]*unstructured.Unstructured {
	resource := member.Resource
	root := path.Join("/apis", resource.Group, resource.Version)
	if resource.Group == "" {
		root = path.Join("/api", resource.Version)
	}
	// The dynamic client would decode the answer five times over.
	answer, err := r.cluster.Client.Discovery().RESTClient().Get().AbsPath(root).
		NamespaceIfScoped(member.Namespace, resource.Namespaced).Resource(resource.Resource).
		SpecificallyVersionedParams(&options, metav1.ParameterCodec, metav1.SchemeGroupVersion).
		SetHeader("Accept", runtime.ContentTypeJSON).DoRaw(ctx)
	var list struct {
		Items []map[string]any `json:"items"`
	}
	if err != nil || kubejson.Unmarshal(answer, &list) != nil {
		return nil
	}
	byName := make(map[string]*unstructured.Unstructured, len(list.Items))
	for _, body := range list.Items {
		item := &unstructured.Unstructured{Object: body}
		item.SetGroupVersionKind(resource.GroupVersionKind()) // the items of a built-in kind have none
		byName[item.GetName()] = item
	}
	return byName
}

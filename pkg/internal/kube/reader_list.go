package kube

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// collection is the objects that one request can list.
type collection struct {
	resource  Resource
	namespace string
}

// GetLabelled is GetAll for objects that are likely to exist and to match a label selector.
// Where a collection has more of them than can be read at once, it is listed. What a list lacks is read singly,
// so the selector decides only how many requests it takes.
func (r Reader) GetLabelled(ctx context.Context, objects []Object, selector string) ([]*unstructured.Unstructured, error) {
	found := r.listCollections(ctx, objects, selector, maxInFlight)
	return found, r.getMissing(ctx, objects, found)
}

// listCollections lists each collection that has more than few of the objects. An object that no list has is nil.
func (r Reader) listCollections(ctx context.Context, objects []Object, selector string, few int) []*unstructured.Unstructured {
	collections := map[collection][]int{}
	for i, object := range objects {
		if object.Addressable() && object.Resource.Listable {
			c := collection{object.Resource, object.Namespace}
			collections[c] = append(collections[c], i)
		}
	}
	var large [][]int
	for _, places := range collections {
		if len(places) > few {
			large = append(large, places)
		}
	}
	found := make([]*unstructured.Unstructured, len(objects))
	Parallel(len(large), func(n int) {
		// The limit keeps the objects of the namespace's other releases from making the list the slower way.
		listed := r.listByName(ctx, objects[large[n][0]], metav1.ListOptions{LabelSelector: selector, Limit: int64(2 * len(large[n]))})
		for _, i := range large[n] {
			found[i] = listed[objects[i].Name]
			if found[i] != nil {
				r.MaskLiveSecret(found[i])
			}
		}
	})
	return found
}

// listByName gives nothing if the list fails: a user may have the permission to get the objects, and not to list them.
func (r Reader) listByName(ctx context.Context, member Object, options metav1.ListOptions) map[string]*unstructured.Unstructured {
	list, err := r.cluster.ClientFor(member).List(ctx, options)
	if err != nil {
		return nil
	}
	byName := make(map[string]*unstructured.Unstructured, len(list.Items))
	for _, item := range list.Items {
		byName[item.GetName()] = &item
	}
	return byName
}

package wait

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/pager"
)

const (
	// pollEvery is the pause between two reads when no watch is open.
	pollEvery = 350 * time.Millisecond
	// longestPause caps the backoff while the server is failing.
	longestPause = 3 * time.Second
	// requestTimeout bounds each read and each watch, because a connection can die without an error.
	requestTimeout = 30 * time.Second
	pageSize       = 500
)

// source is a collection of objects in the client's cluster.
type source struct {
	client            dynamic.Interface
	resource          schema.GroupVersionResource
	namespace, fields string
	watchTimeout      time.Duration
}

func (s source) api() dynamic.ResourceInterface {
	return s.client.Resource(s.resource).Namespace(s.namespace)
}

// listPage never reads from the server's cache, which may be older than the write that is being waited for.
func (s source) listPage(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	options.FieldSelector = s.fields
	options.ResourceVersion = ""
	return s.api().List(ctx, options)
}

// list returns the objects that a label selector matches, by name.
func (s source) list(ctx context.Context, selector string) (map[string]*unstructured.Unstructured, error) {
	objects := map[string]*unstructured.Unstructured{}
	options := metav1.ListOptions{LabelSelector: selector, Limit: pageSize}
	err := pager.New(s.listPage).EachListItem(ctx, options, func(item runtime.Object) error {
		object := s.trim(item)
		objects[object.GetName()] = object
		return nil
	})
	if err != nil {
		return nil, err
	}
	return objects, nil
}

// trim drops the bulk that no rule reads, since a namespace may have thousands of pods.
func (s source) trim(item any) *unstructured.Unstructured {
	object, _ := item.(*unstructured.Unstructured) // The dynamic client returns nothing else.
	object.SetManagedFields(nil)
	if s.resource == pods {
		unstructured.RemoveNestedField(object.Object, "spec", "volumes")
		trimContainers(object, "containers")
		trimContainers(object, "initContainers")
	}
	return object
}

func trimContainers(pod *unstructured.Unstructured, field string) {
	list, _, _ := unstructured.NestedFieldNoCopy(pod.Object, "spec", field)
	containers, _ := list.([]any)
	for i, container := range containers {
		fields, _ := container.(map[string]any)
		containers[i] = map[string]any{"name": fields["name"], "restartPolicy": fields["restartPolicy"]}
	}
}

func sleep(ctx context.Context, pause time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(pause):
	}
}

// refused reports whether the same request would fail again.
func refused(err error) bool {
	return apierrors.IsForbidden(err) || apierrors.IsMethodNotSupported(err) || apierrors.IsBadRequest(err)
}

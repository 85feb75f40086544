package clitest

import (
	"encoding/json"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/yaml"
)

var apiGroups = map[string]string{
	"deployments": "apps", "statefulsets": "apps", "replicasets": "apps", "daemonsets": "apps",
	"jobs": "batch", "cronjobs": "batch", "leases": "coordination.k8s.io", "horizontalpodautoscalers": "autoscaling",
	"customresourcedefinitions": "apiextensions.k8s.io", "roles": "rbac.authorization.k8s.io", "rolebindings": "rbac.authorization.k8s.io",
}

// API is the client for a resource such as "configmaps", in the namespace if it has one.
func (e *Env) API(resource string) dynamic.ResourceInterface {
	group := apiGroups[resource]
	if resource == "widgets" {
		group = e.Namespace + ".example.test"
	}
	client := e.Cluster.Dynamic.Resource(schema.GroupVersionResource{Group: group, Version: "v1", Resource: resource})
	if resource == "namespaces" || resource == "customresourcedefinitions" || resource == "persistentvolumes" {
		return client
	}
	return client.Namespace(e.Namespace)
}

// Get returns nil for an object that is missing or being deleted.
func (e *Env) Get(resource, name string) *unstructured.Unstructured {
	e.Helper()
	object, err := e.API(resource).Get(e.Context(), name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) || err == nil && object.GetDeletionTimestamp() != nil {
		return nil
	}
	e.Must(err)
	return object
}

// Exists fails the test unless the object's presence is as wanted.
func (e *Env) Exists(resource, name string, want bool) {
	e.Helper()
	e.Equal(fmt.Sprintf("whether %s/%s exists", resource, name), e.Get(resource, name) != nil, want)
}

// Field reads a dotted path of an object as JSON.
func (e *Env) Field(resource, name, path string) string {
	e.Helper()
	e.Exists(resource, name, true)
	return e.fieldOf(e.Get(resource, name), path)
}

func (e *Env) fieldOf(object *unstructured.Unstructured, path string) string {
	e.Helper()
	value, _, err := unstructured.NestedFieldNoCopy(object.Object, strings.Split(path, ".")...)
	e.Must(err)
	text, err := json.Marshal(value)
	e.Must(err)
	return string(text)
}

// Greeting reads the value that the ConfigMap template writes.
func (e *Env) Greeting(name string) string {
	e.Helper()
	return strings.Trim(e.Field("configmaps", name, "data.greeting"), `"`)
}

// Create creates an object from YAML.
func (e *Env) Create(resource, document string) *unstructured.Unstructured {
	e.Helper()
	object := &unstructured.Unstructured{}
	e.Must(yaml.Unmarshal([]byte(strings.ReplaceAll(document, "NS", e.Namespace)), object))
	made, err := e.API(resource).Create(e.Context(), object, metav1.CreateOptions{})
	e.Must(err)
	return made
}

// CreateNamespace creates the namespace as somebody other than helmright would.
func (e *Env) CreateNamespace() {
	e.Create("namespaces", "{apiVersion: v1, kind: Namespace, metadata: {name: NS}}")
}

// Patch sends YAML as a merge patch.
func (e *Env) Patch(resource, name, document string, subresources ...string) {
	e.Helper()
	patch, err := yaml.YAMLToJSON([]byte(document))
	e.Must(err)
	_, err = e.API(resource).Patch(e.Context(), name, types.MergePatchType, patch, metav1.PatchOptions{}, subresources...)
	e.Must(err)
}

// Remove deletes an object.
func (e *Env) Remove(resource, name string) {
	e.Helper()
	e.Must(e.API(resource).Delete(e.Context(), name, metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)}))
}

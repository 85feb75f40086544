package clitest

import (
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"sigs.k8s.io/yaml"
)

// Snapshot gives the history of "web", and the YAML of each object by its kind and name: those in the namespace, and
// the cluster-scoped ones of its releases. It leaves out what differs between any two namespaces, and what controllers make.
// Naming resources, such as "configmaps", spares it a look at all others.
func (e *Env) Snapshot(managedFields bool, resources ...string) map[string]string {
	e.Helper()
	snapshot := map[string]string{"history": e.History("web")}
	for _, object := range e.liveObjects(resources) {
		if metav1.GetControllerOf(&object) != nil || object.GetKind() == "Event" || object.Object["type"] == "helm.sh/release.v1" {
			continue
		}
		names := strings.NewReplacer(e.Namespace, "NS", string(object.GetUID()), "UID")
		normalise(&object, managedFields)
		text, err := yaml.Marshal(object.Object)
		e.Must(err)
		snapshot[names.Replace(object.GroupVersionKind().GroupKind().String()+"/"+object.GetName())] = names.Replace(string(text))
	}
	return snapshot
}

func (e *Env) liveObjects(resources []string) (objects []unstructured.Unstructured) {
	e.Helper()
	if len(resources) == 0 {
		return e.allObjects()
	}
	for _, resource := range resources {
		found, err := e.API(resource).List(e.Context(), metav1.ListOptions{})
		e.Must(err)
		objects = append(objects, found.Items...)
	}
	return objects
}

func (e *Env) allObjects() (objects []unstructured.Unstructured) {
	e.Helper()
	lists, err := e.Cluster.Client.Discovery().ServerPreferredResources()
	if !discovery.IsGroupDiscoveryFailedError(err) { // Another test's CRD may be coming or going.
		e.Must(err)
	}
	for _, list := range discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: []string{"list", "delete"}}, lists) {
		version, err := schema.ParseGroupVersion(list.GroupVersion)
		e.Must(err)
		for _, resource := range list.APIResources {
			namespace, options := e.Namespace, metav1.ListOptions{}
			if !resource.Namespaced {
				namespace, options.LabelSelector = "", "app.kubernetes.io/managed-by=Helm"
			}
			found, err := e.Cluster.Dynamic.Resource(version.WithResource(resource.Name)).Namespace(namespace).List(e.Context(), options)
			if apierrors.IsNotFound(err) {
				continue
			}
			e.Must(err)
			objects = append(objects, slices.DeleteFunc(found.Items, func(object unstructured.Unstructured) bool {
				return !resource.Namespaced && object.GetAnnotations()["meta.helm.sh/release-namespace"] != e.Namespace
			})...)
		}
	}
	return objects
}

// assignedFields are set by the cluster, or are helmright's own.
var assignedFields = [][]string{
	{"status"}, {"spec", "clusterIP"}, {"spec", "clusterIPs"}, {"spec", "volumeName"},
	{"metadata", "resourceVersion"}, {"metadata", "generation"}, {"metadata", "creationTimestamp"}, {"metadata", "managedFields"},
	{"metadata", "annotations", "helmright/hook-of"},
}

func normalise(object *unstructured.Unstructured, managedFields bool) {
	owners := map[string]any{}
	for _, entry := range object.GetManagedFields() {
		if entry.Subresource != "status" && entry.FieldsV1 != nil {
			owners[entry.Manager+" "+string(entry.Operation)] = strings.ReplaceAll(entry.FieldsV1.String(), `,"f:helmright/hook-of":{}`, "")
		}
	}
	for _, path := range assignedFields {
		unstructured.RemoveNestedField(object.Object, path...)
	}
	if object.GetDeletionTimestamp() != nil {
		object.SetDeletionTimestamp(new(metav1.Unix(1, 0)))
	}
	if managedFields {
		object.Object["managedFields"] = owners
	}
}

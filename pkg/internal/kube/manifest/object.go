// Package manifest turns rendered YAML into Kubernetes objects.
package manifest

import (
	"fmt"
	"strings"

	"sigs.k8s.io/yaml"
)

// Object is one Kubernetes object of a manifest.
type Object struct {
	APIVersion string
	Kind       string
	// Namespace is empty unless the document names one or the caller fills it in.
	Namespace string
	Name      string
	// Source is the template that made the object, from Helm's "# Source:" comment.
	Source string
	// Text is the document, with its comments and without a separator.
	Text string
	// Body is the document as JSON would decode it, with int64 for whole numbers.
	Body map[string]any
	// ListAnnotations are those of the List document that the object is an item of, if any.
	ListAnnotations map[string]any
}

// FromBody describes a decoded object. The result shares body.
func FromBody(body map[string]any) Object {
	object := identify(body)
	// Only values that JSON cannot hold fail to marshal, and a decoded object has none.
	text, _ := yaml.Marshal(body)
	object.Text = string(text)
	return object
}

func identify(body map[string]any) Object {
	metadata, _ := body["metadata"].(map[string]any)
	return Object{
		APIVersion: scalar(body["apiVersion"]),
		Kind:       scalar(body["kind"]),
		Namespace:  scalar(metadata["namespace"]),
		Name:       scalar(metadata["name"]),
		Body:       body,
	}
}

// scalar gives the text of a string, number or boolean, and "" for anything else.
func scalar(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case int64, float64, bool:
		return fmt.Sprint(value)
	}
	return ""
}

// Key identifies an object in a cluster, whichever version of its API is used.
type Key struct {
	Group     string
	Kind      string
	Namespace string
	Name      string
}

// String gives the form for messages, such as "Deployment web/api".
func (k Key) String() string {
	if k.Namespace == "" {
		return k.Kind + " " + k.Name
	}
	return k.Kind + " " + k.Namespace + "/" + k.Name
}

// Key returns the object's identity. The core group is "".
func (o Object) Key() Key {
	group, _, versioned := strings.Cut(o.APIVersion, "/")
	if !versioned {
		group = ""
	}
	return Key{Group: group, Kind: o.Kind, Namespace: o.Namespace, Name: o.Name}
}

// Annotation returns the value of an annotation, or "".
func (o Object) Annotation(name string) string { return scalar(o.metadataEntries("annotations")[name]) }

// Label returns the value of a label, or "".
func (o Object) Label(name string) string { return scalar(o.metadataEntries("labels")[name]) }

// DocumentAnnotation finds an annotation on the object, or else on the List that it came in.
func (o Object) DocumentAnnotation(name string) (value string, found bool) {
	entry, found := o.metadataEntries("annotations")[name]
	if !found {
		entry, found = o.ListAnnotations[name]
	}
	return scalar(entry), found
}

func (o Object) metadataEntries(field string) map[string]any {
	metadata, _ := o.Body["metadata"].(map[string]any)
	entries, _ := metadata[field].(map[string]any)
	return entries
}

// Protected reports whether deleting the object may destroy data: it is a
// PersistentVolumeClaim, a PersistentVolume, a namespace or a CRD, or it is Kept.
func (o Object) Protected() bool {
	switch (Key{Group: o.Key().Group, Kind: o.Kind}) {
	case Key{Kind: "PersistentVolumeClaim"},
		Key{Kind: "PersistentVolume"},
		Key{Kind: "Namespace"},
		Key{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}:
		return true
	}
	return o.Kept()
}

const resourcePolicy = "helm.sh/resource-policy"

// KeptOnUninstall reports whether an uninstall leaves the object. Any resource policy does that, also one on its List,
// while an upgrade honours only Kept.
func (o Object) KeptOnUninstall() bool {
	_, found := o.DocumentAnnotation(resourcePolicy)
	return found
}

// Kept reports whether the object's resource policy asks that it never be deleted.
func (o Object) Kept() bool {
	return strings.EqualFold(strings.TrimSpace(o.Annotation(resourcePolicy)), "keep")
}

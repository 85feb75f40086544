package helm

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// How Helm marks the objects of a release.
const (
	managedByLabel      = "app.kubernetes.io/managed-by"
	releaseAnnotation   = "meta.helm.sh/release-name"
	namespaceAnnotation = "meta.helm.sh/release-namespace"
	policyAnnotation    = "helm.sh/resource-policy"
)

// HookOfAnnotation names the release of a hook's object, which Helm leaves unmarked. It is a stored format.
const HookOfAnnotation = "helmright/hook-of"

// OwnerOf reads from an object's annotations which release it belongs to. The name is empty if none.
func OwnerOf(annotations map[string]string) spec.ID {
	return spec.ID{Namespace: annotations[namespaceAnnotation], Name: annotations[releaseAnnotation]}
}

func belongsTo(id spec.ID, live *unstructured.Unstructured) bool {
	return OwnerOf(live.GetAnnotations()) == spec.ID{Namespace: id.Namespace, Name: id.Name}
}

// MayAdopt fails for a live object that is new to a release and is not the release's to take.
func MayAdopt(id spec.ID, options spec.Options, object Object, live *unstructured.Unstructured) error {
	owner := OwnerOf(live.GetAnnotations())
	named := func(entry string) bool {
		short := object.Kind + "/" + object.Name
		return strings.EqualFold(entry, short) || strings.EqualFold(entry, object.Namespace+"/"+short)
	}
	// The namespace is made before the chart is applied, to give the Lease a place.
	madeForIt := object.isNamespaceOf(id) && owner.Name == "" && live.GetLabels()[kube.CreatedLabel] != ""
	switch {
	case belongsTo(id, live), madeForIt, options.TakeOwnership, slices.ContainsFunc(options.Adopt, named):
		return nil
	case owner.Name != "":
		return &foreignError{object.Key(), owner}
	}
	return fmt.Errorf("%s exists and belongs to no release; delete it, or take it over with takeOwnership: true", object.Key())
}

// foreignError is an object that another release has.
type foreignError struct {
	key   manifest.Key
	owner spec.ID
}

func (e *foreignError) Error() string {
	return fmt.Sprintf("%s exists and belongs to release %s; remove it there, or take it over with takeOwnership: true", e.key, e.owner)
}

func (o Object) isNamespaceOf(id spec.ID) bool {
	return o.Key() == manifest.Key{Kind: "Namespace", Name: id.Namespace}
}

func (w *Writer) isOwnNamespace(object Object) bool { return object.isNamespaceOf(w.ID) }

// bodyOf is the object as it is sent.
func bodyOf(object Object) *unstructured.Unstructured {
	body := &unstructured.Unstructured{Object: runtime.DeepCopyJSON(object.Body)}
	body.SetNamespace(object.Namespace)
	foldStringData(body.Object)
	return body
}

// marked is bodyOf with more labels and annotations. Those of a wrong type stay, for the server to refuse.
func marked(object Object, labels, annotations map[string]any) *unstructured.Unstructured {
	body := bodyOf(object)
	metadata, _ := body.Object["metadata"].(map[string]any)
	for field, marks := range map[string]map[string]any{"labels": labels, "annotations": annotations} {
		if entries, ok := metadata[field].(map[string]any); ok {
			maps.Copy(entries, marks)
		} else if metadata != nil && metadata[field] == nil && marks != nil {
			metadata[field] = marks
		}
	}
	return body
}

// OwnedBy is the object as it is written for a release.
func (o Object) OwnedBy(id spec.ID) *unstructured.Unstructured {
	return marked(o, map[string]any{managedByLabel: "Helm"}, map[string]any{releaseAnnotation: id.Name, namespaceAnnotation: id.Namespace})
}

// Kept reports whether the chart asks that the object never be deleted.
func (o Object) Kept() bool { return isKeep(o.Annotation(policyAnnotation)) }

func isKeep(policy string) bool { return strings.EqualFold(strings.TrimSpace(policy), "keep") }

// kept also honours a policy that somebody has put on the live object.
func kept(object Object, live *unstructured.Unstructured) bool {
	return object.Kept() || isKeep(live.GetAnnotations()[policyAnnotation])
}

func protected(object Object, live *unstructured.Unstructured) bool {
	// Kubernetes deletes the claims of such a StatefulSet along with it.
	claims, _, _ := unstructured.NestedString(live.Object, "spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted")
	return object.Protected() || kept(object, live) || claims == "Delete"
}

package helm

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/apply"
	"github.com/helmright/helmright/pkg/internal/spec"
)

const managedByLabel = "app.kubernetes.io/managed-by"

// ManagedByHelm is the label selector of the objects of all releases.
const ManagedByHelm = managedByLabel + "=Helm"

// HookOfAnnotation names the release of a hook's object, which Helm leaves without one. It is a stored format.
const HookOfAnnotation = "helmright/hook-of"

// BelongsTo reports whether the live object's annotations name the release.
func BelongsTo(id spec.ID, live *unstructured.Unstructured) bool {
	return change.ReleaseOf(live.GetAnnotations()) == spec.ID{Namespace: id.Namespace, Name: id.Name}
}

// OwnedBy is the object as it is written for a release.
func OwnedBy(id spec.ID, object kube.Object) *unstructured.Unstructured {
	annotations := map[string]any{change.ReleaseAnnotation: id.Name, change.NamespaceAnnotation: id.Namespace}
	return apply.BodyWith(object, map[string]any{managedByLabel: "Helm"}, annotations)
}

// OwnerAnnotations are those that say that an object belongs to a release.
func OwnerAnnotations(id spec.ID) map[string]string {
	return map[string]string{change.ReleaseAnnotation: id.Name, change.NamespaceAnnotation: id.Namespace}
}

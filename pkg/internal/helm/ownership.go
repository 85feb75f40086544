package helm

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/apply"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// The label and annotations by which Helm knows the objects of a release.
const (
	managedByLabel      = "app.kubernetes.io/managed-by"
	ReleaseAnnotation   = "meta.helm.sh/release-name"
	namespaceAnnotation = "meta.helm.sh/release-namespace"
)

// ManagedByHelm is the label selector of the objects of all releases.
const ManagedByHelm = managedByLabel + "=Helm"

// HookOfAnnotation names the release of a hook's object, which Helm leaves without one. It is a stored format.
const HookOfAnnotation = "helmright/hook-of"

// OwnerOf reads from an object's annotations which release it belongs to. The name is empty if none.
func OwnerOf(annotations map[string]string) spec.ID {
	return spec.ID{Namespace: annotations[namespaceAnnotation], Name: annotations[ReleaseAnnotation]}
}

// BelongsTo reports whether the live object's annotations name the release.
func BelongsTo(id spec.ID, live *unstructured.Unstructured) bool {
	return OwnerOf(live.GetAnnotations()) == spec.ID{Namespace: id.Namespace, Name: id.Name}
}

// MayAdopt fails for a live object that is new to a release and is not the release's to take.
func MayAdopt(id spec.ID, options spec.Options, object kube.Object, live *unstructured.Unstructured) error {
	owner := OwnerOf(live.GetAnnotations())
	named := func(entry string) bool {
		short := object.Kind + "/" + object.Name
		return strings.EqualFold(entry, short) || strings.EqualFold(entry, object.Namespace+"/"+short)
	}
	// The namespace is made before the chart is applied, to give the Lease a place.
	madeForIt := IsNamespaceOf(id, object) && owner.Name == "" && live.GetLabels()[kube.CreatedLabel] != ""
	switch {
	case BelongsTo(id, live), madeForIt, options.TakeOwnership, slices.ContainsFunc(options.Adopt, named):
		return nil
	case owner.Name != "":
		return &ForeignError{object.Key(), owner}
	}
	return fmt.Errorf("%s exists and belongs to no release; delete it, or take it over with takeOwnership: true", object.Key())
}

// ForeignError is an object that another release has.
type ForeignError struct {
	Key   manifest.Key
	Owner spec.ID
}

func (e *ForeignError) Error() string {
	return fmt.Sprintf("%s exists and belongs to release %s; to move it, take it out of that release in the same apply, or take it over with takeOwnership: true", e.Key, e.Owner)
}

// IsNamespaceOf reports whether the object is the namespace that holds the release.
func IsNamespaceOf(id spec.ID, object kube.Object) bool {
	return object.Key() == manifest.Key{Kind: "Namespace", Name: id.Namespace}
}

// OwnedBy is the object as it is written for a release.
func OwnedBy(id spec.ID, object kube.Object) *unstructured.Unstructured {
	return apply.BodyWith(object, map[string]any{managedByLabel: "Helm"}, map[string]any{ReleaseAnnotation: id.Name, namespaceAnnotation: id.Namespace})
}

// OwnerAnnotations are those that say that an object belongs to a release.
func OwnerAnnotations(id spec.ID) map[string]string {
	return map[string]string{ReleaseAnnotation: id.Name, namespaceAnnotation: id.Namespace}
}

// MayTakeFrom reports whether a live object is still one of the givers' to give. Hooks and the objects of crds/ name no release.
func MayTakeFrom(live *unstructured.Unstructured, givers ...spec.ID) bool {
	return slices.ContainsFunc(givers, func(giver spec.ID) bool { return BelongsTo(giver, live) }) || OwnerOf(live.GetAnnotations()).Name == ""
}

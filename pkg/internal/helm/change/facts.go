package change

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// The annotations by which Helm knows the objects of a release.
const (
	ReleaseAnnotation   = "meta.helm.sh/release-name"
	NamespaceAnnotation = "meta.helm.sh/release-namespace"
)

// CreatedLabel marks a namespace that helmright has created. It is a stored format.
const CreatedLabel = "helmright/created"

// Facts is what the cluster said about an object. In the zero value nothing is known.
type Facts struct {
	Owner     Owner
	Immutable Immutable
	// Loss is what deleting the object would destroy, whether to remove it or to replace it.
	Loss Loss
	// Collateral is set for a CRD or Namespace that is deleted, and for a CRD that loses fields.
	Collateral *Collateral
	// KeepPolicy is set if the live object is known to have the resource policy "keep".
	KeepPolicy bool
	// ScalesClaimsAway is set if the update is known to have a StatefulSet delete PersistentVolumeClaims as it drops pods.
	ScalesClaimsAway bool
	// EditedBy says, for drift, who has changed the live object and when.
	EditedBy string
}

// Owner says whose the live object is, as seen from the release that is written.
type Owner struct {
	Kind OwnerKind
	// Release is the one that the object's annotations name, if any.
	Release spec.ID
}

// OwnerKind is the relation between a live object and a release.
type OwnerKind string

// The kinds of owner.
const (
	// OwnerUnknown means that the object has not been read.
	OwnerUnknown OwnerKind = ""
	// Absent means that the object does not exist.
	Absent OwnerKind = "absent"
	Self   OwnerKind = "self"
	// Giver is a release that gives the object up to this one.
	Giver OwnerKind = "giver"
	// Other is any other release.
	Other  OwnerKind = "other"
	Nobody OwnerKind = "nobody"
	// CreatedNamespace is the release's own namespace, which helmright creates before the chart is applied so that it can hold the Lease.
	CreatedNamespace OwnerKind = "created-namespace"
)

// Immutable says whether the server refuses to make the change in place.
type Immutable struct {
	Known   bool
	Refused bool
	// Uncreatable is set if the server would refuse a new object too, so that replacing it cannot help.
	Uncreatable bool
	// Paths lists the fields that are suspected, if any are.
	Paths []string
}

// String describes a refused change, such as "spec.selector cannot be changed in place".
func (i Immutable) String() string {
	return cmp.Or(strings.Join(i.Paths, ", "), "a field") + " cannot be changed in place"
}

// Loss is the data that a deletion would destroy.
type Loss struct {
	Known bool
	// Itself is set if the object holds data, or is marked to be kept.
	Itself bool
	// Takes names what would go with it, such as "PersistentVolumeClaim data-db-0".
	Takes string
}

// Any reports whether something is known to be lost.
func (l Loss) Any() bool { return l.Itself || l.Takes != "" }

// Possible reports whether something would be lost, or that is not known.
func (l Loss) Possible() bool { return l.Any() || !l.Known }

// WithLive returns the change with the facts that the live object shows. live is nil if the object does not exist.
// Key, Release and Givers must be set.
func (c Change) WithLive(live *unstructured.Unstructured) Change {
	if live != nil {
		c.Givers = c.giversWith(live.GetAnnotations())
	}
	c.Facts.Owner = c.ownerOf(live)
	c.Facts.KeepPolicy = live != nil && manifest.Object{Body: live.Object}.Kept()
	return c
}

func (c Change) ownerOf(live *unstructured.Unstructured) Owner {
	if live == nil {
		return Owner{Kind: Absent}
	}
	named := ReleaseOf(live.GetAnnotations())
	isNamed := func(release spec.ID) bool { return release.Namespace == named.Namespace && release.Name == named.Name }
	switch {
	case named.Name == "" && IsNamespaceOf(c.Release, c.Key) && live.GetLabels()[CreatedLabel] != "":
		return Owner{Kind: CreatedNamespace}
	case named.Name == "":
		return Owner{Kind: Nobody}
	case isNamed(c.Release):
		return Owner{Kind: Self, Release: named}
	case slices.ContainsFunc(c.Givers, isNamed):
		return Owner{Kind: Giver, Release: named}
	}
	return Owner{Kind: Other, Release: named}
}

// ReleaseOf reads from an object's annotations which release it belongs to. The name is empty if none.
func ReleaseOf(annotations map[string]string) spec.ID {
	return spec.ID{Namespace: annotations[NamespaceAnnotation], Name: annotations[ReleaseAnnotation]}
}

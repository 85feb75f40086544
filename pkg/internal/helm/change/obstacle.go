package change

import (
	"fmt"

	"github.com/helmright/helmright/pkg/internal/kube/manifest"
)

// Obstacle says why an object is not written or deleted as the release wants.
type Obstacle struct {
	Kind ObstacleKind
	// Message names the object and the cause.
	Message string
	// Hint says how to get past it. It may be empty.
	Hint string
}

// ObstacleKind is the stable name of a cause.
type ObstacleKind string

// These obstacles fail the release.
const (
	// ForeignObject exists and belongs to another release.
	ForeignObject ObstacleKind = "foreign-object"
	// UnownedObject exists and belongs to no release.
	UnownedObject ObstacleKind = "unowned-object"
	// ContestedObject is added by two releases of the run.
	ContestedObject ObstacleKind = "contested-object"
	// ImmutableField cannot be changed in place, and no updateStrategy gets past that.
	ImmutableField ObstacleKind = "immutable-field"
	// ImmutableData cannot be changed in place, and is not replaced because it may hold data.
	ImmutableData ObstacleKind = "immutable-data"
)

// These obstacles leave the object as it is, and the release goes on.
const (
	// StaleCRD is an object of crds/ that differs from the cluster's.
	StaleCRD ObstacleKind = "stale-crd"
	// ResourcePolicy asks that the object not be deleted.
	ResourcePolicy ObstacleKind = "resource-policy"
	// NotOwned is an object to remove that is not the release's.
	NotOwned ObstacleKind = "not-owned"
	// OwnNamespace has left the chart, but holds the release's records.
	OwnNamespace ObstacleKind = "own-namespace"
	// HoldsData would destroy data if it were deleted.
	HoldsData ObstacleKind = "holds-data"
	// LossUnknown is an object to remove for which it is not known whether data would go with it.
	LossUnknown ObstacleKind = "loss-unknown"
)

// Is reports whether there is an obstacle, and it is of the kind.
func (o *Obstacle) Is(kind ObstacleKind) bool { return o != nil && o.Kind == kind }

// Fails reports whether there is an obstacle, and it fails the release.
func (o *Obstacle) Fails() bool {
	return o.Is(ForeignObject) || o.Is(UnownedObject) || o.Is(ContestedObject) || o.Is(ImmutableField) || o.Is(ImmutableData)
}

// String joins the message and the hint.
func (o *Obstacle) String() string {
	if o.Hint == "" {
		return o.Message
	}
	return o.Message + "; " + o.Hint
}

func obstacle(kind ObstacleKind, hint, format string, args ...any) *Obstacle {
	return &Obstacle{Kind: kind, Message: fmt.Sprintf(format, args...), Hint: hint}
}

// ImmutableHint says what to do about an object that cannot be changed in place.
func ImmutableHint(mayHoldData bool) string {
	if mayHoldData {
		return "undo the change, or replace the object yourself"
	}
	return "undo the change, or have the object replaced with updateStrategy: replaceIfForbidden"
}

// CheckLoss returns what stands in the way of a deletion that must destroy no data, or nil.
// It is the last rule of Classify for a removal, and also guards the deletions of hooks and of replaced objects.
func CheckLoss(key manifest.Key, loss Loss) *Obstacle {
	switch {
	case loss.Any():
		return obstacle(HoldsData, "delete it yourself to have it removed or made anew", "kept %s, which may hold data", key)
	case !loss.Known:
		return obstacle(LossUnknown, "", "kept %s, as it may hold data", key)
	}
	return nil
}

package change

import (
	"slices"
	"strings"

	"github.com/helmright/helmright/pkg/internal/spec"
)

// MovingAnnotation is on an object that has left a release, until another has deployed it. It is a stored format.
const MovingAnnotation = "helmright/moving-from"

// OwnershipAnnotations are all those that say whose an object is.
var OwnershipAnnotations = []string{ReleaseAnnotation, NamespaceAnnotation, MovingAnnotation}

const movingVersion = "v1/"

// MovingNote is the value of MovingAnnotation for an object that leaves the giver.
func MovingNote(giver spec.ID) string { return movingVersion + giver.Namespace + "/" + giver.Name }

// MovingFrom reads from an object's annotations which release it is moving from. The name is empty if it is not moving.
func MovingFrom(annotations map[string]string) spec.ID {
	note, known := strings.CutPrefix(annotations[MovingAnnotation], movingVersion)
	namespace, name, whole := strings.Cut(note, "/")
	if !known || !whole {
		return spec.ID{}
	}
	return spec.ID{Namespace: namespace, Name: name}
}

// giversWith adds the two releases of the move that a live object's annotations tell of. Whichever release wants the object may take it.
func (c Change) giversWith(annotations map[string]string) []spec.ID {
	from := MovingFrom(annotations)
	if from.Name == "" || c.After == nil || c.Origin != Chart {
		return c.Givers
	}
	self := spec.ID{Namespace: c.Release.Namespace, Name: c.Release.Name}
	givers := slices.Clone(c.Givers)
	for _, release := range []spec.ID{from, ReleaseOf(annotations)} {
		if release.Name != "" && release != self && !slices.Contains(givers, release) {
			givers = append(givers, release)
		}
	}
	return givers
}

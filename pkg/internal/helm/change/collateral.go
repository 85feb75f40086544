package change

import "github.com/helmright/helmright/pkg/internal/kube/manifest"

// Collateral is the data in other objects that a change to a CRD or a Namespace would destroy.
type Collateral struct {
	// Unknown says why that could not be found out.
	Unknown string
	Objects []Affected
	// Releases names those that are installed in a Namespace.
	Releases []string
}

// Affected is an object that would be deleted, or would lose a field.
type Affected struct {
	Key manifest.Key
	// Field is a path such as spec.ports[0].name. It is empty if the whole object goes.
	Field string
}

// String gives the form for messages.
func (a Affected) String() string {
	if a.Field == "" {
		return a.Key.String()
	}
	return a.Field + " of " + a.Key.String()
}

// Possible reports whether something would be lost, or that is not known.
func (c *Collateral) Possible() bool {
	return c != nil && (c.Unknown != "" || len(c.Objects)+len(c.Releases) > 0)
}

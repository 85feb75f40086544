package change

import (
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/phrase"
)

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

// String says what the change would do, such as "would destroy Widget shop/a".
func (c *Collateral) String() string {
	const shown = 3
	var names []string
	for _, name := range c.Releases {
		names = append(names, "release "+name)
	}
	for _, affected := range c.Objects {
		names = append(names, affected.String())
	}
	if len(names) == 0 {
		return "may destroy data, which cannot be looked for: " + c.Unknown
	}
	return "would destroy " + phrase.List(names, shown)
}

// KeptCRD words the warning for a CRD that is not written, so that this is not lost.
func (c *Collateral) KeptCRD(crd manifest.Key) string {
	return crd.String() + " stays as it is, since changing it " + c.String()
}

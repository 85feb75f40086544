// Package change says what a write does to one object, and why it cannot. It does no I/O.
// The planner and the writer each gather the facts, and both take their verdict from Classify.
package change

import (
	"cmp"

	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// Change is what one release wants of one object. It is plain data.
type Change struct {
	Key    manifest.Key
	Origin Origin
	// Before is nil for an addition, and After for a removal.
	Before, After *manifest.Object

	// Release is the release that is written, and Action what is done to it.
	Release spec.ID
	Action  Action
	// Recorded is set if the manifest of the release's last good revision has the object.
	Recorded bool
	// MayLoseData lets the change delete the object although data goes with it.
	MayLoseData bool
	// Templated is set for a CRD that a patched chart has moved from its templates to crds/. Every upgrade updates it.
	Templated bool

	// Givers lists the releases of the run that give the object up to this one.
	// That is the release itself if the object comes from its hooks, its templates or its crds/.
	Givers []spec.ID
	// Leaves is set if the run wants a removed object elsewhere. Taker is the release in whose
	// manifest it will be, or the zero ID if it becomes a hook or joins a chart's crds/.
	Leaves bool
	Taker  spec.ID
	// AlsoIn names another release of the run that adds the same object.
	AlsoIn spec.ID

	Facts Facts
	// Op is where a plan keeps what Classify returned. Classify does not read it.
	Op Op
}

// Origin says where an object is declared.
type Origin string

// The origins.
const (
	// Chart is the release's manifest.
	Chart Origin = "chart"
	Hook  Origin = "hook"
	// CRDs is the chart's crds/ directory.
	CRDs Origin = "crds"
	// Drift leads from a live object back to the stored release.
	Drift Origin = "drift"
	// Namespace leads from the live namespace to namespaceMetadata.
	Namespace Origin = "namespace"
)

// Action says what is done to the release as a whole.
type Action string

// The actions. A rollback or a recovery is an Upgrade, unless it is rendered as an install.
const (
	Install   Action = "install"
	Upgrade   Action = "upgrade"
	Uninstall Action = "uninstall"
)

// Op is what a write does to an object.
type Op string

// The operations.
const (
	// Keep leaves the object as it is.
	Keep   Op = "keep"
	Create Op = "create"
	Update Op = "update"
	// Replace deletes the object and creates it again.
	Replace Op = "replace"
	// Reinstall uninstalls the whole release and installs it again.
	Reinstall Op = "reinstall"
	// Adopt takes over an object from outside the run.
	Adopt Op = "adopt"
	// Move passes the object from one place of the run to another.
	Move   Op = "move"
	Delete Op = "delete"
)

// Arrives reports whether the object comes to the release from another place of the run.
func (c Change) Arrives() bool { return len(c.Givers) > 0 }

// DestroysData reports whether the change, carried out as its Op says, is known to destroy data.
func (c Change) DestroysData() bool {
	if c.Facts.Collateral != nil {
		return c.Facts.Collateral.Possible() && (c.Op == Delete || c.After != nil && c.MayLoseData)
	}
	return c.Op == Delete && c.Facts.Loss.Any() || c.MayLoseData && c.Facts.ScalesClaimsAway
}

// ByObject orders changes as a diff lists them.
func ByObject(a, b Change) int {
	return cmp.Or(cmp.Compare(a.Key.Namespace, b.Key.Namespace), cmp.Compare(a.Key.Name, b.Key.Name),
		cmp.Compare(a.Key.Kind, b.Key.Kind), cmp.Compare(a.Key.Group, b.Key.Group))
}

// IsNamespaceOf reports whether the key names the namespace that holds the release.
func IsNamespaceOf(release spec.ID, key manifest.Key) bool {
	return key == manifest.Key{Kind: "Namespace", Name: release.Namespace}
}

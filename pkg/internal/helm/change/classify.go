package change

import (
	"slices"
	"strings"

	"github.com/helmright/helmright/pkg/internal/spec"
)

// Classify says what a write does to the object. An obstacle always comes with Keep.
//
// An owner or an immutable field that is not known stands in nobody's way, since the write reads the object and asks the server.
// A loss that is not known counts as a loss.
func Classify(c Change, options spec.Options) (Op, *Obstacle) {
	switch {
	case c.After == nil:
		return classifyRemoval(c)
	case c.AlsoIn.Name != "" && !MayAdoptAny(options):
		return Keep, obstacle(ContestedObject, "remove it from one of them", "%s is in release %s too", c.Key, c.AlsoIn)
	case c.Origin == CRDs && !c.Arrives():
		return classifyCRD(c, options)
	case c.Origin != Chart:
		return plainWrite(c), nil
	}
	if blocked := checkOwner(c, options); blocked != nil {
		return Keep, blocked
	}
	switch {
	case c.Facts.Immutable.Refused && c.Facts.Owner.Kind != Absent:
		return classifyImmutable(c, options)
	case c.Adopts(options):
		return Adopt, nil
	}
	return plainWrite(c), nil
}

// plainWrite is the operation of a write that nothing stands in the way of.
func plainWrite(c Change) Op {
	switch owner := c.Facts.Owner.Kind; {
	case owner == Absent:
		return Create
	case c.Arrives():
		return Move
	case owner == OwnerUnknown && c.Before == nil:
		return Create
	}
	return Update
}

// classifyCRD judges an object of crds/ that differs from the cluster's. Before is the live one.
func classifyCRD(c Change, options spec.Options) (Op, *Obstacle) {
	switch {
	case options.SkipCRDs:
		return Keep, nil
	case c.Before == nil:
		return Create, nil
	case c.Templated || options.UpgradeCRDs:
		return Update, nil
	}
	return Keep, obstacle(StaleCRD, "set upgradeCRDs: true to apply it", "the chart's crds/ differs from the cluster in %s", c.Key.Name)
}

// MayAdoptAny reports whether the options allow the adoption of at least one object.
func MayAdoptAny(options spec.Options) bool { return options.TakeOwnership || len(options.Adopt) > 0 }

// Adopts reports whether the change takes over an object from outside the run. It may have to replace the object too.
func (c Change) Adopts(options spec.Options) bool {
	return c.Origin == Chart && c.After != nil && !c.Arrives() && c.needsAdoption() && c.mayAdopt(options)
}

// needsAdoption reports whether the live object is new to the release, and is not the release's to take.
func (c Change) needsAdoption() bool {
	owner := c.Facts.Owner.Kind
	if c.Arrives() {
		return owner == Other // hooks and the objects of crds/ name no release
	}
	return !c.Recorded && (owner == Other || owner == Nobody)
}

func (c Change) mayAdopt(options spec.Options) bool {
	short := c.Key.Kind + "/" + c.Key.Name
	return options.TakeOwnership || slices.ContainsFunc(options.Adopt, func(entry string) bool {
		return strings.EqualFold(entry, short) || strings.EqualFold(entry, c.Key.Namespace+"/"+short)
	})
}

func checkOwner(c Change, options spec.Options) *Obstacle {
	const takeOver = "or take it over with takeOwnership: true"
	switch {
	case !c.needsAdoption() || c.mayAdopt(options):
		return nil
	case c.Facts.Owner.Kind == Other:
		return obstacle(ForeignObject, "to move it, take it out of that release in the same apply, "+takeOver,
			"%s exists and belongs to release %s", c.Key, c.Facts.Owner.Release)
	}
	return obstacle(UnownedObject, "delete it, "+takeOver, "%s exists and belongs to no release", c.Key)
}

func classifyImmutable(c Change, options spec.Options) (Op, *Obstacle) {
	recreates := c.MayRecreate(options)
	switch {
	case c.Facts.Loss.Any() || recreates && c.Facts.Loss.Possible():
		return Keep, obstacle(ImmutableData, ImmutableHint(true), "in %s, %s, and the object may hold data", c.Key, c.Facts.Immutable)
	case c.Facts.Immutable.Uncreatable:
		return Keep, obstacle(ImmutableField, "diff --preflight gives the server's reason",
			"in %s, %s, and a new object would be refused too", c.Key, c.Facts.Immutable)
	case !recreates:
		return Keep, obstacle(ImmutableField, ImmutableHint(false), "in %s, %s", c.Key, c.Facts.Immutable)
	case c.MayReplace(options):
		return Replace, nil
	}
	return Reinstall, nil
}

// MayReplace reports whether the object may be deleted and created again on its own if it cannot be changed in place.
func (c Change) MayReplace(options spec.Options) bool {
	return options.ReplaceIfForbidden || c.Arrives()
}

// MayRecreate reports whether the object may be replaced, or its release reinstalled. Classify then needs to know the Loss.
func (c Change) MayRecreate(options spec.Options) bool {
	return c.MayReplace(options) || options.ReinstallIfForbidden
}

// Orphans reports whether what the object owns stays if the change deletes it. Facts.Loss has to be found out accordingly.
func (c Change) Orphans(options spec.Options) bool {
	if c.After == nil {
		return c.Action == Uninstall && strings.EqualFold(options.Cascade, "orphan")
	}
	// A StatefulSet's successor takes its pods over.
	return c.MayReplace(options) && c.Key.Group == "apps" && c.Key.Kind == "StatefulSet"
}

func classifyRemoval(c Change) (Op, *Obstacle) {
	byPolicy := func() *Obstacle { return obstacle(ResourcePolicy, "", "kept %s, as its resource policy asks", c.Key) }
	switch {
	case c.Origin != Chart || c.Facts.Owner.Kind == Absent:
		return Keep, nil // only the objects of the manifest are deleted when they leave the chart
	case c.Taker.Name != "":
		return Move, nil
	case c.Action != Uninstall && IsNamespaceOf(c.Release, c.Key):
		return Keep, obstacle(OwnNamespace, "", "kept %s, which has left the chart but holds the release itself", c.Key)
	case c.Action == Uninstall && c.Before.KeptOnUninstall():
		return Keep, byPolicy()
	case c.Leaves:
		return Move, nil
	case c.Arrives():
		return Keep, nil // an undo leaves it, since it was there before the run and the file still wants it
	case c.belongsElsewhere():
		return Keep, obstacle(NotOwned, "", "left %s alone: it does not belong to this release", c.Key)
	case c.Before.Kept() || c.Facts.KeepPolicy:
		return Keep, byPolicy()
	case c.MayLoseData:
		return Delete, nil
	}
	if blocked := CheckLoss(c.Key, c.Facts.Loss); blocked != nil {
		return Keep, blocked
	}
	return Delete, nil
}

// belongsElsewhere reports whether the live object is known not to be the release's to delete.
func (c Change) belongsElsewhere() bool {
	owner := c.Facts.Owner.Kind
	if owner == Nobody || owner == CreatedNamespace {
		return !c.Recorded // Helm before 3.2 left no annotations on its objects
	}
	return owner == Other || owner == Giver
}

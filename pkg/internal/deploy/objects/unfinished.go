package objects

import (
	"cmp"
	"slices"

	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// Unfinished is an object whose move an earlier run may have left halfway.
type Unfinished struct {
	Cluster spec.ClusterID
	// Object need have no body.
	Object       manifest.Object
	Giver, Taker Party
}

// Party is one of the two releases of a move.
type Party struct {
	Release  spec.ID
	Standing Standing
}

// Standing is what a run has to do with a release.
type Standing int

// The standings.
const (
	// LeftOut is a release that is not selected, is suspended, or may be declared in files that the run has not read.
	LeftOut Standing = iota
	// InRun is a release that the run brings to where it is wanted.
	InRun
	// Undeclared is a release that has left the run's files.
	Undeclared
)

// Sighting is what the cluster shows of an unfinished object.
type Sighting struct {
	Exists bool
	// Owner is the release that its annotations name, and MovingFrom the one that its note names. Either may be zero.
	Owner, MovingFrom spec.ID
}

// Fate is what a run has to do about an unfinished object.
type Fate int

// The fates.
const (
	// AsPlanned needs nothing that the releases' manifests do not tell.
	AsPlanned Fate = iota
	// Arrives has the release that wants the object take it, even if that release's manifest is unchanged.
	Arrives
	// GoesBack keeps the release that drops the object from deleting it.
	GoesBack
	// LeftOver is in no release, and nobody wants it.
	LeftOver
	// Waits is in no release, and one that the run leaves out may want it.
	Waits
)

// Ruling is the fate of an unfinished object.
type Ruling struct {
	Fate Fate
	// Release is the one that wants the object or drops it, if any does. Entry is the object as that one wants it.
	Release spec.ID
	Entry   Entry
	// From is the release that it arrives from or goes back to.
	From spec.ID
}

// Doubtful lists the objects that one release drops while another goes on having them. Only the live object tells whose each is.
func (t *Table) Doubtful() []Unfinished {
	if t == nil {
		return nil
	}
	var doubtful []Unfinished
	for key, row := range t.rows {
		giver, given := first(row, cell.givesUp)
		keeper, kept := first(row, cell.keeps)
		if given && kept && !keeper.before.Attempted {
			doubtful = append(doubtful, Unfinished{key.cluster, *keeper.after.Object(), Party{giver.release, InRun}, Party{keeper.release, InRun}})
		}
	}
	slices.SortFunc(doubtful, func(a, b Unfinished) int { return cmp.Compare(a.Object.Key().String(), b.Object.Key().String()) })
	return doubtful
}

// Rule decides the fate of an unfinished object. undoing is set for a rollback, which deletes none.
func (t *Table) Rule(u Unfinished, seen Sighting, undoing bool) Ruling {
	var row []cell
	if t != nil {
		row = t.rows[rowKey{u.Cluster, u.Object.Key()}]
	}
	if taker, wanted := takerOf(row); wanted {
		return u.ruleWanted(row, taker, seen)
	}
	owner, isParty := u.party(seen.Owner)
	noted := seen.MovingFrom.Name != ""
	if !seen.Exists || !isParty || !noted && owner.Standing != InRun {
		return Ruling{}
	}
	spared := undoing || u.Giver.Standing == LeftOut || u.Taker.Standing == LeftOut
	switch dropped := givenUpBy(row, seen.Owner); {
	case dropped && spared && owner == u.Taker:
		return Ruling{Fate: GoesBack, Release: seen.Owner, From: cmp.Or(seen.MovingFrom, u.Giver.Release)}
	case dropped:
		return Ruling{Release: seen.Owner}
	case spared:
		return Ruling{Fate: Waits}
	}
	return Ruling{Fate: LeftOver}
}

func (u Unfinished) ruleWanted(row []cell, taker cell, seen Sighting) Ruling {
	ruling := Ruling{Release: taker.release, Entry: taker.after}
	noted := seen.MovingFrom.Name != ""
	elsewhere := seen.Owner != taker.release
	var arrives bool
	switch owner, _ := u.party(seen.Owner); {
	case taker.after.Place != Manifest:
	case taker.keeps() && !taker.before.Attempted:
		arrives = noted || elsewhere
	default:
		// A release that was given the object back after it had dropped it has no record of it.
		arrives = noted || elsewhere && owner.Standing == InRun && !givenUpBy(row, seen.Owner)
	}
	if !arrives {
		return ruling
	}
	candidates := []spec.ID{seen.Owner, seen.MovingFrom, u.Giver.Release, u.Taker.Release}
	candidates = slices.DeleteFunc(candidates, func(release spec.ID) bool { return release == taker.release })
	ruling.Fate = Arrives
	ruling.From = cmp.Or(candidates...)
	return ruling
}

func (u Unfinished) party(release spec.ID) (Party, bool) {
	switch release {
	case u.Giver.Release:
		return u.Giver, true
	case u.Taker.Release:
		return u.Taker, true
	}
	return Party{}, false
}

func givenUpBy(row []cell, release spec.ID) bool {
	return slices.ContainsFunc(row, func(c cell) bool { return c.release == release && c.givesUp() })
}

package charts

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/helmright/helmright/pkg/internal/spec"
)

// LockUse is a release, of any environment, that takes its chart's version from a lock file.
type LockUse struct {
	// Release names it in messages.
	Release string
	Ref     spec.ChartRef
	// Pin is the entry that it is to get.
	Pin Pin
	// Moves is set if Pin was just chosen. Other uses of the same range then move with it.
	Moves bool
	// MayFollow is set if it may get another version than Pin, where the format leaves no other way.
	MayFollow bool
}

func (u LockUse) sharesRange(other LockUse) bool {
	return u.Pin.address() == other.Pin.address() && cmp.Or(u.Ref.Version, "*") == cmp.Or(other.Ref.Version, "*") &&
		(u.Ref.Version != "" || u.Ref.Devel == other.Ref.Devel)
}

// ArrangeLock returns the entries of the lock file at path. The format lists versions by chart, and a release
// takes the first within its range, so they are put in an order that gives each use its own.
// Where that leaves a choice, the present entries keep their order.
// With keepOld, the file's present entries stay, for releases that are not known.
func (r *Resolver) ArrangeLock(path string, uses []LockUse, keepOld bool) ([]Pin, error) {
	byChart := map[string][]LockUse{}
	old := map[string][]Pin{}
	for _, use := range uses {
		byChart[use.Pin.Name] = append(byChart[use.Pin.Name], use)
	}
	var oldNames []string
	// A lock file that cannot be read has no entries to keep.
	if lock, _ := readLock(path); lock != nil {
		for _, pin := range lock.Dependencies {
			pin.Repository = r.withoutSecrets(pin.Repository)
			old[pin.Name] = append(old[pin.Name], pin)
			oldNames = append(oldNames, pin.Name)
		}
	}
	names := slices.AppendSeq(slices.Clone(oldNames), maps.Keys(byChart))
	slices.Sort(names)
	var all []Pin
	for _, name := range inOrderOf(oldNames, slices.Compact(names)) {
		pins, err := r.arrangeChart(moveTogether(byChart[name]), old[name], keepOld)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		all = append(all, pins...)
	}
	return all, nil
}

// inOrderOf has those of the items that earlier has too change places, so that they come in its order.
func inOrderOf[T comparable](earlier, items []T) []T {
	rank := map[T]int{}
	for i, item := range slices.Backward(earlier) {
		rank[item] = i + 1
	}
	known := slices.DeleteFunc(slices.Clone(items), func(item T) bool { return rank[item] == 0 })
	slices.SortFunc(known, func(a, b T) int { return rank[a] - rank[b] })
	ordered := slices.Clone(items)
	for i, item := range items {
		if rank[item] > 0 {
			ordered[i] = known[0]
			known = known[1:]
		}
	}
	return ordered
}

func moveTogether(uses []LockUse) []LockUse {
	for i, use := range uses {
		if mover := slices.IndexFunc(uses, func(other LockUse) bool { return other.Moves && other.sharesRange(use) }); mover >= 0 && !use.Moves {
			uses[i].Pin = uses[mover].Pin
		}
	}
	return uses
}

func (r *Resolver) arrangeChart(uses []LockUse, old []Pin, keepOld bool) ([]Pin, error) {
	for {
		pins, stuck := orderPins(uses, old, keepOld)
		if len(stuck) == 0 {
			return pins, nil
		}
		follower, leader := findOverlap(stuck, func(use LockUse) bool { return use.MayFollow })
		if follower < 0 {
			kept, moved := findOverlap(stuck, func(use LockUse) bool { return !use.Moves })
			if kept < 0 {
				kept, moved = findOverlap(stuck, func(LockUse) bool { return true })
			}
			return nil, conflictError(stuck[kept], stuck[moved])
		}
		from := stuck[follower]
		to := stuck[leader]
		r.Log.Warn(fmt.Sprintf("%s goes from %s to %s with %s: their ranges overlap, and a lock file lists versions by chart.",
			from.Release, from.Pin.Version, to.Pin.Version, to.Release))
		for i, use := range uses {
			if use.Release == from.Release && use.Pin == from.Pin && use.MayFollow {
				uses[i].Pin = to.Pin
				uses[i].MayFollow = false
			}
		}
	}
}

// findOverlap returns the indexes of a use that passes the test and of another whose pinned version is in its range, or else -1.
func findOverlap(uses []LockUse, test func(LockUse) bool) (taker, owner int) {
	for _, mustMove := range []bool{true, false} {
		for i, use := range uses {
			j := slices.IndexFunc(uses, func(other LockUse) bool {
				return (other.Moves || !mustMove) && use.wouldTake(other.Pin) && other.Pin.Repository == use.Pin.Repository
			})
			if j >= 0 && test(use) {
				return i, j
			}
		}
	}
	return -1, -1
}

func (u LockUse) wouldTake(pin Pin) bool { return pin != u.Pin && isWithin(pin.Version, u.Ref) }

func conflictError(kept, moved LockUse) error {
	return fmt.Errorf("%s cannot get %s %s while %s keeps %s: their ranges %q and %q overlap, and a lock file lists versions by chart. "+
		"Give both one range, or each environment a lock file of its own, with `lockFilePath: {{ .Environment.Name }}.lock`",
		moved.Release, moved.Pin.Name, moved.Pin.Version, kept.Release, kept.Pin.Version, cmp.Or(moved.Ref.Version, "*"),
		cmp.Or(kept.Ref.Version, "*"))
}

// orderPins puts each entry after those of the uses that would otherwise take it. With keepOld, the old go as early
// as they can, and then the newest. If no order serves all, it returns the uses that are in each other's way.
func orderPins(uses []LockUse, old []Pin, keepOld bool) (ordered []Pin, stuck []LockUse) {
	wanted := map[Pin]bool{}
	for _, use := range uses {
		wanted[use.Pin] = true
	}
	left := inOrderOf(old, slices.SortedFunc(maps.Keys(wanted), comparePins))
	if keepOld {
		left = slices.Concat(old, left)
	}
	waiting := slices.Clone(uses)
	for len(left) > 0 {
		next := slices.IndexFunc(left, func(pin Pin) bool {
			// helmfile ignores the repository, so an old entry that no release wants goes after those of every repository.
			return !slices.ContainsFunc(waiting, func(use LockUse) bool {
				return use.wouldTake(pin) && (pin.Repository == use.Pin.Repository || !wanted[pin])
			})
		})
		if next < 0 {
			return nil, waiting
		}
		pin := left[next]
		ordered = append(ordered, pin)
		left = slices.DeleteFunc(left, func(other Pin) bool { return other == pin })
		waiting = slices.DeleteFunc(waiting, func(use LockUse) bool { return use.Pin == pin })
	}
	return ordered, nil
}

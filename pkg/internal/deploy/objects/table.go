// Package objects is the run's one table of objects: who has each now, and who wants it afterwards.
// It is pure. The diff, the report, the saved plan and the writes all read it.
package objects

import (
	"slices"

	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// Place is where in a release an object stands.
type Place string

// Helm deletes only what leaves a manifest, and only a manifest's objects name their release.
const (
	Manifest Place = "manifest"
	Hook     Place = "hook"
	CRDs     Place = "crds"
)

// These places are in no release. An object that leaves a manifest for one of them is not deleted.
const (
	// InUse is a Namespace or a CRD in which, or of which, the release wants something.
	InUse Place = "in-use"
	// Back is an object whose unfinished move from the release is undone.
	Back Place = "back"
)

// Entry is an object in one place.
type Entry struct {
	Key   manifest.Key
	Place Place
	Text  string
	// Attempted is set if only a revision that failed or was cut off has the object, which may thus still be another release's.
	Attempted bool
}

// Object reads the entry back.
func (e Entry) Object() *manifest.Object {
	parsed, _ := manifest.Parse(e.Text) // it was parsed before
	if len(parsed) == 0 {
		return &manifest.Object{Kind: e.Key.Kind, Namespace: e.Key.Namespace, Name: e.Key.Name}
	}
	parsed[0].Namespace = e.Key.Namespace
	return &parsed[0]
}

// Holding is what one release has before the run, and is to have after it.
type Holding struct {
	Cluster spec.ClusterID
	// Release has no context.
	Release spec.ID
	Before  []Entry
	After   []Entry
	// Implied is set if the entries come from no record or render. Before then holds live objects that are on their way from the release.
	Implied bool
}

// Move is an object's way from one place of the run to another.
type Move struct {
	Giver, Taker spec.ID
	From, To     Entry
	// Givers lists Giver, and any other release that gives the object up too, as after a move that was cut off.
	// It is set only for the taker.
	Givers []spec.ID
}

// Table is the holdings of a run's releases, by object. It never changes, and a nil one is empty.
type Table struct {
	holdings []Holding
	rows     map[rowKey][]cell
}

type rowKey struct {
	cluster spec.ClusterID
	object  manifest.Key
}

// cell is what one release has to do with one object. An entry without a place is none.
type cell struct {
	release       spec.ID
	before, after Entry
	implied       bool
}

// New builds the table. Where several releases could take an object, the first does.
func New(holdings []Holding) *Table {
	t := &Table{holdings: holdings, rows: map[rowKey][]cell{}}
	for _, h := range holdings {
		for key, c := range cellsOf(h) {
			t.rows[rowKey{h.Cluster, key}] = append(t.rows[rowKey{h.Cluster, key}], c)
		}
	}
	return t
}

// Holdings returns what the table was built from.
func (t *Table) Holdings() []Holding {
	if t == nil {
		return nil
	}
	return t.holdings
}

func cellsOf(h Holding) map[manifest.Key]cell {
	cells := map[manifest.Key]cell{}
	note := func(entries []Entry, side func(*cell) *Entry) {
		for _, entry := range entries {
			c := cells[entry.Key]
			c.release = h.Release
			c.implied = h.Implied
			if side(&c).Place != Manifest && entry.Key.Name != "" {
				*side(&c) = entry
				cells[entry.Key] = c
			}
		}
	}
	note(h.Before, func(c *cell) *Entry { return &c.before })
	note(h.After, func(c *cell) *Entry { return &c.after })
	return cells
}

// row gives an object's cells, with own in the place of what the table has for that release.
func (t *Table) row(cluster spec.ClusterID, key manifest.Key, own cell) []cell {
	var cells []cell
	if t != nil {
		cells = slices.Clone(t.rows[rowKey{cluster, key}])
	}
	if at := slices.IndexFunc(cells, func(c cell) bool { return c.release == own.release && !c.implied }); at >= 0 {
		cells[at] = own
		return cells
	}
	return append(cells, own)
}

// Verdict is what the table says of one release's objects.
type Verdict struct {
	// In holds what the release takes, and Out what leaves its manifest and must not be deleted.
	In, Out map[manifest.Key]Move
	// Contested holds each object that is new to the run, and that an earlier release brings too.
	Contested map[manifest.Key]spec.ID
}

// Of judges a release's holding against the others'. It may differ from the one that the table was built from.
func (t *Table) Of(h Holding) Verdict {
	v := Verdict{In: map[manifest.Key]Move{}, Out: map[manifest.Key]Move{}, Contested: map[manifest.Key]spec.ID{}}
	for key, own := range cellsOf(h) {
		row := t.row(h.Cluster, key, own)
		taker, wanted := takerOf(row)
		// A release that lists the object already may yet have to take it.
		unsettled := taker.before.Attempted || slices.ContainsFunc(row, cell.isLive)
		if own.before.Place == own.after.Place {
			giver, given := first(row, cell.isLive, cell.givesUp)
			if given && unsettled && taker.release == own.release {
				v.In[key] = arrival(row, giver, own)
			}
			continue
		}
		if own.before.Place == Manifest && wanted {
			v.Out[key] = Move{Giver: own.release, Taker: taker.release, From: own.before, To: taker.after}
		}
		giver, given := giverOf(row, own)
		switch {
		case own.after.Place == "":
		case given && (taker.release == own.release || own.after.Place != Manifest && taker.after.Place != Manifest):
			v.In[key] = arrival(row, giver, own)
		case own.after.Place == Manifest && taker.release != own.release && (taker.before.Place != Manifest || unsettled):
			v.Contested[key] = taker.release
		}
	}
	return v
}

func (c cell) givesUp() bool { return c.before.Place == Manifest && c.after.Place != Manifest }

func (c cell) keeps() bool { return c.before.Place == Manifest && c.after.Place == Manifest }

func (c cell) isLive() bool { return c.implied && c.givesUp() }

func arrival(row []cell, giver, taker cell) Move {
	move := Move{Giver: giver.release, Taker: taker.release, From: giver.before, To: taker.after, Givers: []spec.ID{giver.release}}
	for _, c := range row {
		if c.givesUp() && !slices.Contains(move.Givers, c.release) {
			move.Givers = append(move.Givers, c.release)
		}
	}
	return move
}

// takerOf prefers a release that goes on having the object in its manifest, then any manifest, and then any other place.
func takerOf(row []cell) (cell, bool) {
	return first(row,
		cell.keeps,
		func(c cell) bool { return c.after.Place == Manifest },
		func(c cell) bool { return c.after.Place != "" })
}

// giverOf finds where the taker's object comes from. Hooks and crds/ pass between releases without anybody's leave.
func giverOf(row []cell, taker cell) (cell, bool) {
	return first(row,
		cell.isLive,
		cell.givesUp,
		func(c cell) bool {
			return taker.after.Place == Manifest && c.release == taker.release && c.before.Place != ""
		},
		func(c cell) bool { return taker.after.Place == Manifest && c.before.Place != "" && c.after.Place == "" })
}

func first(row []cell, preferences ...func(cell) bool) (cell, bool) {
	for _, fits := range preferences {
		if at := slices.IndexFunc(row, fits); at >= 0 {
			return row[at], true
		}
	}
	return cell{}, false
}

// HoldingOf returns what the table has of one release.
func (t *Table) HoldingOf(cluster spec.ClusterID, release spec.ID) Holding {
	release.Context = ""
	for _, h := range t.Holdings() {
		if h.Cluster == cluster && h.Release == release && !h.Implied {
			return h
		}
	}
	return Holding{Cluster: cluster, Release: release}
}

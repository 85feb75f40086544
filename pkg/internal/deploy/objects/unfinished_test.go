package objects

import (
	"strings"
	"testing"

	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
)

func TestFateOfAnObjectThatMovesFromAToB(t *testing.T) {
	a, b := spec.ID{Name: "a"}, spec.ID{Name: "b"}
	noted, ofA, ofB := Sighting{true, b, a}, Sighting{Exists: true, Owner: a}, Sighting{Exists: true, Owner: b}
	for _, c := range []struct {
		name, holdings string
		seen           Sighting
		giver, taker   Standing
		undoing        bool
		want           Fate
		from           spec.ID
	}{
		{"the taker takes it", "b:>manifest", noted, InRun, InRun, false, Arrives, a},
		{"the giver takes it back", "a:>manifest", noted, InRun, Undeclared, false, Arrives, b},
		{"a third takes it", "c:>manifest", noted, Undeclared, Undeclared, false, Arrives, b},
		{"an unchanged giver takes it back", "a:manifest>manifest", ofB, InRun, Undeclared, false, Arrives, b},
		{"an unchanged giver makes it again", "a:manifest>manifest", Sighting{}, InRun, Undeclared, false, Arrives, b},
		{"an unchanged giver has it", "a:manifest>manifest b:manifest>", ofA, InRun, InRun, false, AsPlanned, spec.ID{}},
		{"the taker has it", "a:manifest> b:manifest>manifest", ofB, InRun, InRun, false, AsPlanned, spec.ID{}},
		{"it was given back too late", "b:>manifest", ofA, InRun, InRun, false, Arrives, a},
		{"a giver that is left out keeps it", "b:>manifest", ofA, LeftOut, InRun, false, AsPlanned, spec.ID{}},
		{"the taker drops it", "b:manifest>", noted, InRun, InRun, false, AsPlanned, spec.ID{}},
		{"the taker drops it alone", "b:manifest>", noted, LeftOut, InRun, false, GoesBack, a},
		{"the taker is rolled back", "b:manifest>", ofB, InRun, InRun, true, GoesBack, a},
		{"nobody wants it", "", noted, InRun, InRun, false, LeftOver, spec.ID{}},
		{"its taker has left the file", "a:manifest>", noted, InRun, Undeclared, false, LeftOver, spec.ID{}},
		{"its taker has deployed it and left the file", "", ofB, InRun, Undeclared, false, AsPlanned, spec.ID{}},
		{"its taker is left out", "", noted, InRun, LeftOut, false, Waits, spec.ID{}},
		{"a rollback finds it", "", noted, InRun, InRun, true, Waits, spec.ID{}},
		{"a stranger has it by now", "", Sighting{true, spec.ID{Name: "c"}, a}, InRun, InRun, false, AsPlanned, spec.ID{}},
	} {
		u := Unfinished{Object: manifest.Object{Kind: "ConfigMap", Name: "x"}, Giver: Party{a, c.giver}, Taker: Party{b, c.taker}}
		if got := New(holdingsOf(strings.Fields(c.holdings))).Rule(u, c.seen, c.undoing); got.Fate != c.want || got.From != c.from {
			t.Errorf("%s: got fate %d from %q, want %d from %q", c.name, got.Fate, got.From, c.want, c.from)
		}
	}
}

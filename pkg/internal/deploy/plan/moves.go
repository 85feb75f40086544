package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/helmright/helmright/pkg/internal/deploy/objects"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/internal/ui/diff"
	"github.com/helmright/helmright/pkg/report"
)

// showMoves lists each object that moves once, as a change of its taker.
func (a *assessment) showMoves() {
	shown := func(key manifest.Key) bool {
		_, leaves := a.Moves.Out[key]
		_, arrives := a.Moves.In[key]
		return leaves || arrives
	}
	a.Changes = slices.DeleteFunc(a.Changes, func(c diff.Change) bool { return shown(keyOf(c)) })
	for key, move := range a.Moves.In {
		change := diff.Change{
			Change: report.Change{Kind: key.Kind, Namespace: key.Namespace, Name: key.Name, Change: report.Modify, Effects: report.Moves},
			Before: objectOf(move.From), After: objectOf(move.To),
		}
		if change.Detail = "from release " + move.Giver.String(); move.Giver == move.Taker {
			change.Detail = fmt.Sprintf("from %s to %s", placeNames[move.From.Place], placeNames[move.To.Place])
		}
		a.Changes = append(a.Changes, change)
	}
	if len(a.Moves.In) > 0 {
		slices.SortStableFunc(a.Changes, func(x, y diff.Change) int {
			return cmp.Or(cmp.Compare(x.Namespace, y.Namespace), cmp.Compare(x.Name, y.Name), cmp.Compare(x.Kind, y.Kind))
		})
	}
}

var placeNames = map[objects.Place]string{objects.Manifest: "the templates", objects.Hook: "a hook", objects.CRDs: "crds/"}

func keyOf(c diff.Change) manifest.Key { return cmp.Or(c.After, c.Before).Key() }

// refuseGivers keeps a release from giving up a protected object that its taker cannot write.
func refuseGivers(steps []Step) {
	for _, taker := range steps {
		for _, c := range taker.Changes {
			move, moves := taker.Moves.In[keyOf(c)]
			if !moves || move.Giver == move.Taker || !c.Effects.Has(report.Immutable) {
				continue
			}
			refusal := fmt.Sprintf("%s cannot move from release %s to release %s: %s; undo that change, or move the data yourself",
				keyOf(c), move.Giver, move.Taker, c.Detail)
			for i, step := range steps {
				if id := (spec.ID{Namespace: step.ID.Namespace, Name: step.ID.Name}); step.cluster.Server() == taker.cluster.Server() && (id == move.Giver || id == move.Taker) {
					steps[i].Refusal = refusal
				}
			}
		}
	}
}

// noteUnrendered tells each step of a release that is missing from the table, and so may want what the step drops.
func noteUnrendered(steps []Step) {
	postponed := slices.DeleteFunc(slices.Clone(steps), func(s Step) bool { return !s.Provisional || s.Rendered != nil })
	for i, step := range steps {
		if at := slices.IndexFunc(postponed, func(other Step) bool {
			return other.ID != step.ID && other.cluster.Server() == step.cluster.Server()
		}); at >= 0 {
			steps[i].unrendered = postponed[at].Name
		}
	}
}

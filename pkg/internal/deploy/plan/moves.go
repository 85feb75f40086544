package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/helmright/helmright/pkg/internal/deploy/objects"
	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// Journal names the stored journal of a move.
type Journal struct {
	Namespace, Name string
	// Steps lists those that have to succeed for the move to end. The first leads to its cluster.
	Steps []int
}

var origins = map[objects.Place]change.Origin{objects.Manifest: change.Chart, objects.Hook: change.Hook, objects.CRDs: change.CRDs}

// WithMoves returns the step with what the run's table says of its objects. One that moves becomes a change of its taker.
func (s Step) WithMoves(verdict objects.Verdict) Step {
	s.Changes = slices.DeleteFunc(slices.Clone(s.Changes), func(c change.Change) bool {
		_, leaves := verdict.Out[c.Key]
		_, arrives := verdict.In[c.Key]
		return leaves || arrives
	})
	for i, c := range s.Changes {
		if c.Before == nil {
			s.Changes[i].AlsoIn = verdict.Contested[c.Key]
		}
	}
	for _, move := range verdict.In {
		arrival := s.NewChange(origins[move.To.Place], move.From.Object(), move.To.Object())
		arrival.Givers = move.Givers
		arrival.Recorded = false
		s.Changes = append(s.Changes, arrival)
	}
	if len(verdict.In) > 0 {
		slices.SortStableFunc(s.Changes, change.ByObject)
	}
	s.Departures = nil
	byObject := func(a, b objects.Move) int { return strings.Compare(a.From.Key.String(), b.From.Key.String()) }
	for _, move := range slices.SortedFunc(maps.Values(verdict.Out), byObject) {
		s = s.withDeparture(move)
	}
	slices.SortFunc(s.Departures, change.ByObject)
	return s
}

// withDeparture returns the step with an object that leaves its manifest and is not deleted.
func (s Step) withDeparture(move objects.Move) Step {
	departure := s.NewChange(change.Chart, move.From.Object(), nil)
	departure.Leaves = true
	spare := func(format string) {
		s.Facts.Spared = append(slices.Clip(s.Facts.Spared), Problem{departure.Key, fmt.Sprintf(format, departure.Key, move.Taker)})
	}
	switch move.To.Place {
	case objects.Manifest:
		departure.Taker = move.Taker
	case objects.InUse:
		spare("%s leaves the release and stays in the cluster, as release %s still needs it")
	case objects.Back:
		departure.Givers = []spec.ID{move.Taker}
		spare("%s stays in the cluster, and goes back to release %s if that still has it")
	}
	departure.Op, _ = change.Classify(departure, s.Options)
	s.Departures = append(s.Departures, departure)
	return s
}

// TakesFromOthers reports whether an object comes to the step from another release.
func (s Step) TakesFromOthers() bool {
	return slices.ContainsFunc(s.Changes, func(c change.Change) bool { return c.Arrives() && !objects.IsRelease(c.Givers[0], s.ID) })
}

// ChangedHolding gives the release's holding as far as the changes to its manifest tell it.
func (s Step) ChangedHolding() objects.Holding {
	holding := objects.Holding{Cluster: s.Cluster, Release: spec.ID{Namespace: s.ID.Namespace, Name: s.ID.Name}}
	add := func(entries []objects.Entry, object *manifest.Object) []objects.Entry {
		if object == nil || objects.OriginOf(*object) != change.Chart {
			return entries
		}
		return append(entries, objects.Entry{Key: object.Key(), Place: objects.Manifest, Text: object.Text})
	}
	for _, c := range s.Changes {
		if c.Origin != change.CRDs {
			holding.Before = add(holding.Before, c.Before)
			holding.After = add(holding.After, c.After)
		}
	}
	return holding
}

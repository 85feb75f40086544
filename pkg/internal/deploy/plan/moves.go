package plan

import (
	"slices"

	"github.com/helmright/helmright/pkg/internal/deploy/objects"
	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
)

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
		arrival := s.NewChange(origins[move.To.Place], objectOf(move.From), objectOf(move.To))
		arrival.Givers = move.Givers
		arrival.Recorded = false
		s.Changes = append(s.Changes, arrival)
	}
	if len(verdict.In) > 0 {
		slices.SortStableFunc(s.Changes, change.ByObject)
	}
	s.Departures = nil
	for _, move := range verdict.Out {
		departure := s.NewChange(change.Chart, objectOf(move.From), nil)
		departure.Leaves = true
		if move.To.Place == objects.Manifest {
			departure.Taker = move.Taker
		}
		departure.Op, _ = change.Classify(departure, s.Options)
		s.Departures = append(s.Departures, departure)
	}
	slices.SortFunc(s.Departures, change.ByObject)
	return s
}

// objectOf reads an entry of the table back.
func objectOf(entry objects.Entry) *manifest.Object {
	parsed, _ := manifest.Parse(entry.Text) // it was parsed before
	if len(parsed) == 0 {
		return &manifest.Object{Kind: entry.Key.Kind, Namespace: entry.Key.Namespace, Name: entry.Key.Name}
	}
	parsed[0].Namespace = entry.Key.Namespace
	return &parsed[0]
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

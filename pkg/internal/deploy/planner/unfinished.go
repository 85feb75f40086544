package planner

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/deploy/objects"
	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/drift"
	"github.com/helmright/helmright/pkg/internal/kube/gate"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// settlement works out what the run does about the moves that earlier runs have left halfway.
type settlement struct {
	mode   plan.Mode
	drafts []draft
	table  *objects.Table
	// implied holds what the live objects add to the table.
	implied []objects.Holding
	// ruled has the objects that have been dealt with, since several journals may list one.
	ruled map[clusterKey]bool
}

type clusterKey struct {
	cluster spec.ClusterID
	object  manifest.Key
}

// tabulate builds the run's table of objects, and returns the drafts as the open moves need them, and the journals that the run can close.
// It sends requests only if a move is open.
func (p *Planner) tabulate(ctx context.Context, stages spec.Stages, first []draft) ([]draft, []plan.Journal) {
	s := settlement{mode: p.Settings.Mode, drafts: slices.Clone(first), ruled: map[clusterKey]bool{}}
	open := p.readJournals(ctx, stages, s.drafts)
	s.table = newTable(s.drafts, open)
	for _, u := range s.table.Doubtful() {
		open = append(open, openMove{objects: []objects.Unfinished{u}, host: indexOf(s.drafts, u.Cluster, u.Taker.Release)})
	}
	var journals []plan.Journal
	for _, move := range open {
		if journal, ends := s.settle(ctx, move); ends && journal.Name != "" {
			journals = append(journals, journal)
		}
	}
	p.table = objects.New(slices.Concat(s.table.Holdings(), s.implied, holdingsInUse(s.drafts, s.mode)))
	for i, d := range s.drafts {
		if len(s.implied) > 0 && !d.Writes() && !d.failed() && len(p.table.Of(p.table.HoldingOf(d.Cluster, d.ID)).In) > 0 {
			s.drafts[i] = p.reclaim(ctx, d)
		}
	}
	return s.drafts, journals
}

// reclaim drafts an unchanged release again, as one that is written because it gets an object back.
func (p *Planner) reclaim(ctx context.Context, d draft) draft {
	history, err := d.cluster.Records.Observe(ctx, d.ID)
	if err != nil {
		d.fail(err)
		return d
	}
	d.Facts.Reclaims = true
	return p.draftOne(ctx, blank(d.Step, d.source), history, expectation{mayChange: d.HasHook(spec.PreApply, spec.PreSync)})
}

// sighting is an unfinished object as it was read. live is nil if it does not exist, or with an error.
type sighting struct {
	object kube.Object
	live   *unstructured.Unstructured
	err    error
}

func (d *draft) sight(ctx context.Context, named manifest.Object) sighting {
	seen := sighting{object: kube.Object{Object: named}}
	apis, err := d.cluster.Renderer.APIsSince(ctx, time.Time{})
	if err == nil {
		seen.object.Resource, _, err = apis.ResourceInAnyVersion(seen.object.GroupVersionKind())
	}
	if err == nil {
		seen.live, err = d.cluster.Objects.Get(ctx, seen.object)
	}
	seen.err = err
	return seen
}

func (s sighting) facts() objects.Sighting {
	if s.live == nil || s.live.GetDeletionTimestamp() != nil {
		return objects.Sighting{}
	}
	annotations := s.live.GetAnnotations()
	return objects.Sighting{Exists: true, Owner: change.ReleaseOf(annotations), MovingFrom: change.MovingFrom(annotations)}
}

// settle rules on each object of a move. It returns the move's journal, and whether the move ends if the journal's steps succeed.
func (s *settlement) settle(ctx context.Context, move openMove) (_ plan.Journal, ends bool) {
	host := &s.drafts[move.host]
	sightings := make([]sighting, len(move.objects))
	kube.Parallel(len(sightings), func(i int) { sightings[i] = host.sight(ctx, move.objects[i].Object) })
	ends = !move.staysOpen
	for i, u := range move.objects {
		seen := sightings[i]
		// A diff needs no permission on the objects. One that may not be read counts as missing, so that its release is written.
		if seen.err != nil && !apierrors.IsForbidden(seen.err) {
			host.fail(seen.err)
			return move.journal, false
		}
		ruling := s.table.Rule(u, seen.facts(), s.mode == plan.Rollback)
		mayWantIt := func(d draft) bool { return d.Cluster == u.Cluster && d.mayWantAnything() }
		if ruling.Fate == objects.LeftOver && slices.ContainsFunc(s.drafts, mayWantIt) {
			ruling.Fate = objects.Waits
		}
		ends = ends && seen.err == nil && ruling.Fate != objects.Waits && ruling.Fate != objects.GoesBack
		if at := indexOf(s.drafts, u.Cluster, ruling.Release); at >= 0 && !slices.Contains(move.journal.Steps, at) {
			move.journal.Steps = append(move.journal.Steps, at)
		}
		if key := (clusterKey{u.Cluster, u.Object.Key()}); ruling.Fate != objects.AsPlanned && ruling.Fate != objects.Waits && !s.ruled[key] {
			s.ruled[key] = true
			s.follow(ctx, ruling, host, seen)
		}
	}
	return move.journal, ends
}

// follow puts a ruling into the table, or into the host's step.
func (s *settlement) follow(ctx context.Context, ruling objects.Ruling, host *draft, seen sighting) {
	holding := objects.Holding{Cluster: host.Cluster, Release: ruling.From, Implied: true}
	switch ruling.Fate {
	case objects.Arrives:
		entry := ruling.Entry
		if seen.live != nil {
			shown, _ := drift.Compare(*entry.Object(), seen.live.Object, nil)
			entry.Text = shown.Text
		}
		holding.Before = []objects.Entry{entry}
	case objects.GoesBack:
		holding.After = []objects.Entry{{Key: seen.object.Key(), Place: objects.Back}}
	default:
		host.removeLeftover(ctx, seen)
		return
	}
	s.implied = append(s.implied, holding)
}

// removeLeftover has the step delete an object that is in no release, unless data would go with it.
func (d *draft) removeLeftover(ctx context.Context, seen sighting) {
	// Its content is left out, since no record says any more which parts of it are secret.
	shown := &unstructured.Unstructured{}
	shown.SetGroupVersionKind(seen.live.GroupVersionKind())
	shown.SetNamespace(seen.live.GetNamespace())
	shown.SetName(seen.live.GetName())
	annotations := seen.live.GetAnnotations()
	maps.DeleteFunc(annotations, func(name, _ string) bool { return !slices.Contains(change.OwnershipAnnotations, name) })
	shown.SetAnnotations(annotations)
	removal := d.NewChange(change.Chart, new(manifest.FromBody(shown.Object)), nil)
	removal.MayLoseData = false
	var err error
	removal.Facts.Loss, err = d.cluster.Objects.Loss(ctx, gate.Deletion{Object: seen.object, Live: seen.live})
	switch {
	case err != nil:
		d.fail(err)
	case removal.Facts.Loss.Any():
		message := fmt.Sprintf("an unfinished move has left %s in no release, and it stays in the cluster, as it may hold data", removal.Key)
		d.Facts.Spared = append(d.Facts.Spared, plan.Problem{Object: removal.Key, Message: message})
	default:
		removal.Op = change.Delete
		d.Leftovers = append(d.Leftovers, removal)
	}
}

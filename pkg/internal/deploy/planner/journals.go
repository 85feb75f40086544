package planner

import (
	"context"
	"maps"
	"slices"

	"github.com/helmright/helmright/pkg/internal/deploy/objects"
	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube/journal"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// openMove is a move that an earlier run may not have ended.
type openMove struct {
	// journal has no name if only the releases' manifests tell of the move.
	journal plan.Journal
	objects []objects.Unfinished
	// host is the step that reads the objects, and that removes those which are left over.
	host int
	// staysOpen is set if this run cannot end the move.
	staysOpen bool
}

// readJournals finds the open moves that concern the run. They came with the survey, so it sends no request.
// What cannot be read fails a draft.
func (p *Planner) readJournals(ctx context.Context, stages spec.Stages, drafts []draft) []openMove {
	states := map[string]*spec.State{}
	for _, state := range stages.States() {
		states[state.Environment] = state
	}
	var open []openMove
	read := map[plan.Ref]bool{}
	for i, d := range drafts {
		if d.failed() || d.Undeclared && !d.Writes() || read[d.Ref().Place()] {
			continue
		}
		read[d.Ref().Place()] = true
		moves, err := d.cluster.Records.OpenMoves(ctx, d.ID.Namespace)
		drafts[i].fail(err)
		for _, name := range slices.Sorted(maps.Keys(moves)) {
			if move, concerns := p.openMove(states[d.Environment], drafts, d, moves[name]); concerns {
				move.journal.Namespace = d.ID.Namespace
				move.journal.Name = name
				open = append(open, move)
			}
		}
	}
	return open
}

// openMove places a stored move, which was found in the namespace of a draft, in the run.
func (p *Planner) openMove(state *spec.State, drafts []draft, finder draft, stored journal.Move) (_ openMove, concernsRun bool) {
	sameScope := stored.Scope == scopeOf(state, "") || stored.Scope == scopeOf(state, finder.cluster.Namespace)
	incomplete := slices.ContainsFunc(state.Files, func(file *spec.File) bool { return file.Skipped || file.Incomplete })
	sameFiles := sameScope && stored.Entry == storage.LabelValue(state.Entry) && !incomplete
	declared := p.declarations(state.Releases)

	move := openMove{host: finder.Number, staysOpen: p.Settings.Mode == plan.Rollback}
	party := func(release journal.Release) objects.Party {
		id := spec.ID{Namespace: release.Namespace, Name: release.Name}
		if at := indexOf(drafts, finder.Cluster, id); at >= 0 && takesPart(drafts[at]) {
			move.host = at
			move.journal.Steps = append(move.journal.Steps, at)
			return objects.Party{Release: id, Standing: objects.InRun}
		}
		if declared[id] != nil || declared[spec.ID{Name: id.Name}] != nil {
			move.staysOpen = true
		} else if sameFiles && p.Settings.Mode.FollowsFiles() {
			return objects.Party{Release: id, Standing: objects.Undeclared}
		}
		return objects.Party{Release: id, Standing: objects.LeftOut}
	}
	giver := party(stored.Giver)
	taker := party(stored.Taker)
	for _, object := range stored.Objects {
		move.objects = append(move.objects, objects.Unfinished{Cluster: finder.Cluster, Object: object.Manifest(), Giver: giver, Taker: taker})
	}
	concernsRun = len(move.journal.Steps) > 0 || sameFiles && !finder.Decision.Suspended
	move.journal.Steps = append(move.journal.Steps, move.host)
	return move, concernsRun
}

func takesPart(d draft) bool { return !d.Decision.Suspended && (!d.Undeclared || d.Writes()) }

// indexOf finds the draft of a release, or returns -1.
func indexOf(drafts []draft, cluster spec.ClusterID, release spec.ID) int {
	return slices.IndexFunc(drafts, func(d draft) bool { return d.Cluster == cluster && objects.IsRelease(d.ID, release) })
}

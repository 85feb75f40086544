package execute

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helmright/helmright/pkg/internal/deploy/objects"
	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/helm/action"
	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube/journal"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/report"
)

// leftoverReason is the reason of a step that does nothing but remove leftovers.
const leftoverReason = "removes what an unfinished move has left"

func movesOf(step plan.Step) action.Moves {
	moves := action.Moves{
		In: map[manifest.Key]action.Arrival{}, Out: map[manifest.Key]spec.ID{},
		Offered: map[manifest.Key]bool{}, Back: map[manifest.Key]spec.ID{},
	}
	for _, c := range step.Changes {
		if c.Arrives() {
			moves.In[c.Key] = action.Arrival{From: c.Givers, Before: *c.Before}
		}
	}
	for _, c := range step.Departures {
		moves.Out[c.Key] = c.Taker
		if len(c.Givers) > 0 {
			moves.Back[c.Key] = c.Givers[0]
		}
	}
	for _, spared := range step.Facts.Spared {
		moves.Offered[spared.Object] = true
	}
	for _, c := range step.Kept {
		moves.Offered[c.Key] = step.Facts.Unrendered != ""
	}
	return moves
}

// storedMovesOf gives a move for each release that the step takes objects from or gives them to.
func storedMovesOf(step plan.Step, files storage.OwnerLabels) []journal.Move {
	var moves []journal.Move
	add := func(giver, taker spec.ID, c change.Change) {
		if taker.Name == "" || objects.IsRelease(giver, taker) {
			return
		}
		from := journal.Release{Namespace: giver.Namespace, Name: giver.Name}
		to := journal.Release{Namespace: taker.Namespace, Name: taker.Name}
		at := slices.IndexFunc(moves, func(move journal.Move) bool { return move.Giver == from && move.Taker == to })
		if at < 0 {
			at = len(moves)
			moves = append(moves, journal.Move{Giver: from, Taker: to, Scope: files.Scope, Entry: files.Entry})
		}
		object := journal.Object{APIVersion: c.Before.APIVersion, Kind: c.Key.Kind, Namespace: c.Key.Namespace, Name: c.Key.Name}
		moves[at].Objects = append(moves[at].Objects, object)
	}
	for _, c := range step.Changes {
		for _, giver := range c.Givers {
			if c.Origin == change.Chart {
				add(giver, step.ID, c)
			}
		}
	}
	for _, c := range step.Departures {
		add(step.ID, c.Taker, c)
	}
	return moves
}

// journalSet holds the journals that a run has opened.
type journalSet struct {
	mu   sync.Mutex
	open []plan.Journal
}

// openJournals writes down the step's moves, before any of their objects is touched.
func (r *releaseRun) openJournals() error {
	// A pruned release has no owner labels in its step. The declared releases come first.
	first := slices.IndexFunc(r.run.plan.Steps, func(step plan.Step) bool { return step.Environment == r.step.Environment })
	for _, move := range storedMovesOf(r.step, r.run.plan.Steps[first].OwnerLabels) {
		for _, namespace := range slices.Compact([]string{move.Giver.Namespace, move.Taker.Namespace}) {
			if err := r.openJournal(namespace, move); err != nil {
				return fmt.Errorf("store the journal of a move in namespace %s: %w", namespace, err)
			}
		}
	}
	return nil
}

func (r *releaseRun) openJournal(namespace string, move journal.Move) error {
	err := r.client.Journals().Open(r.writing(), namespace, move)
	switch {
	case apierrors.IsNotFound(err), apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
		return nil // it is the other release's, and the journal in this one's own will do
	case apierrors.IsForbidden(err):
		r.log.Warn("cannot store the journal of a move, so if the run stops halfway, run it again with the same files: " + err.Error())
		return nil
	case err != nil:
		return err
	}
	opened := plan.Journal{Namespace: namespace, Name: move.Name()}
	for _, step := range r.run.plan.Steps {
		release := journal.Release{Namespace: step.ID.Namespace, Name: step.ID.Name}
		if step.Cluster == r.step.Cluster && (release == move.Giver || release == move.Taker) {
			opened.Steps = append(opened.Steps, step.Number)
		}
	}
	r.run.journals.mu.Lock()
	defer r.run.journals.mu.Unlock()
	r.run.journals.open = append(r.run.journals.open, opened)
	return nil
}

// closeJournals deletes the journals of the moves that have ended. One that stays costs the next run a look at its objects.
func (s schedule) closeJournals() {
	unfinished := func(step int) bool {
		return s.outcomes[step].Result != report.Succeeded && s.outcomes[step].Result != report.Unchanged
	}
	journals := slices.Concat(s.plan.Journals, s.journals.open)
	refOf := func(j plan.Journal) plan.Ref {
		return plan.Ref{Cluster: s.plan.Steps[j.Steps[0]].Cluster, Namespace: j.Namespace, Name: j.Name}
	}
	// A journal is listed once for each who has found it or opened it.
	skipped := map[plan.Ref]bool{}
	for _, j := range journals {
		skipped[refOf(j)] = skipped[refOf(j)] || slices.ContainsFunc(j.Steps, unfinished)
	}
	for _, j := range journals {
		if skipped[refOf(j)] {
			continue
		}
		skipped[refOf(j)] = true
		client, err := s.Clients(s.plan.Steps[j.Steps[0]].Declared.Context)
		if err == nil {
			err = client.Journals().Close(s.writing, j.Namespace, j.Name)
		}
		if err != nil {
			s.Log.Warn(fmt.Sprintf("could not delete %s/%s, the journal of a move that has ended: %v", j.Namespace, j.Name, err))
		}
	}
}

// removeLeftovers needs no Lease, since the objects are in no release.
func (r *releaseRun) removeLeftovers() error {
	writer := action.NewWriter(r.client, action.Config{ID: r.step.ID, Log: r.log})
	var errs []error
	for _, c := range r.step.Leftovers {
		errs = append(errs, writer.RemoveLeftover(r.writing(), *c.Before))
	}
	return errors.Join(errs...)
}

// Package rollback chooses the revision that a release goes back to. It is a pure function of the release's revisions.
package rollback

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// History is the revisions that a release still has, newest first.
type History []storage.Revision

// Target is where a release goes.
type Target struct {
	// Revision is 0 if the release is left as it is, and Reason then says why.
	Revision int
	Reason   string
	// Warning is set if it is left although the user would expect it to go back.
	Warning bool
}

// ErrNotInstalled is for a release that has nothing to roll back.
var ErrNotInstalled = errors.New("it is not installed, so there is nothing to roll back")

// Previous chooses the last good revision before the present one. Repeating a rollback changes nothing more,
// and one that was cut short is finished. same reports whether two revisions have the same objects and hooks.
func (h History) Previous(same func(one, other int) (bool, error)) (Target, error) {
	if len(h) == 0 || h[0].Status.Gone() {
		return Target{}, ErrNotInstalled
	}
	present := h[0]
	if present.Status == spec.Deployed && present.RollbackTo > 0 {
		return Target{Reason: fmt.Sprintf("already rolled back to revision %d; --to-revision goes further", present.RollbackTo)}, nil
	}
	wanted := "good revision"
	for passed := present; ; wanted = "good revision with other objects or hooks" {
		target, err := h.lastGood(below(passed))
		if target == 0 && err == nil {
			err = fmt.Errorf("there is no %s before revision %d to go back to%s", wanted, present.Number, h.choices())
		}
		if err != nil || present.Status != spec.Deployed {
			return Target{Revision: target}, err
		}
		// A sync or a repair leaves a revision to which going back would change nothing.
		if equal, err := same(present.Number, target); err != nil || !equal {
			return Target{Revision: target}, err
		}
		passed, _ = h.find(target)
	}
}

// To chooses a revision by its number, whether or not it succeeded.
func (h History) To(number int) (Target, error) {
	if len(h) == 0 {
		return Target{}, ErrNotInstalled
	}
	present := h[0]
	wanted, found := h.find(number)
	switch {
	case !found && number < present.Number:
		return Target{}, fmt.Errorf("revision %d is no longer stored, as happens past historyMax%s", number, h.choices())
	case !found:
		return Target{}, fmt.Errorf("there is no revision %d%s", number, h.choices())
	case wanted.Err != nil:
		return Target{}, wanted.Err
	case present.Status == spec.Deployed && h.origin(present.Number) == h.origin(number):
		return Target{Reason: fmt.Sprintf("already as in revision %d", number)}, nil
	}
	return Target{Revision: number}, nil
}

// below is the highest revision that may still be a target once this one is passed over.
// A rollback, even one that failed, has left every revision after its own target.
func below(passed storage.Revision) int {
	switch {
	case passed.RollbackTo > 0 && passed.RollbackTo < passed.Number:
		return passed.RollbackTo
	case passed.IsRollback():
		return passed.Number - 2 // where `helm rollback` goes unless it is told
	}
	return passed.Number - 1
}

// lastGood finds the newest revision up to highest that succeeded and that no rollback has left, or gives 0.
func (h History) lastGood(highest int) (int, error) {
	for _, revision := range h {
		switch {
		case revision.Number > highest:
		case revision.Err != nil:
			// It may be the good one, and to pass over it would go too far back.
			return 0, revision.Err
		case revision.Succeeded():
			return revision.Number, nil
		default:
			highest = below(revision)
		}
	}
	return 0, nil
}

func (h History) find(number int) (storage.Revision, bool) {
	at, found := slices.BinarySearchFunc(h, number, func(revision storage.Revision, number int) int { return number - revision.Number })
	if !found {
		return storage.Revision{}, false
	}
	return h[at], true
}

// origin follows rollbacks to the revision that first had this one's content.
func (h History) origin(number int) int {
	for {
		revision, _ := h.find(number)
		if revision.RollbackTo <= 0 || revision.RollbackTo >= number {
			return number
		}
		number = revision.RollbackTo
	}
}

// maxChoices is how many revisions or runs a message offers.
const maxChoices = 10

// choices ends a message with what --to-revision would take.
func (h History) choices() string {
	var choices []string
	for _, revision := range h[1:min(len(h), maxChoices+1)] {
		choice := strconv.Itoa(revision.Number)
		if !revision.Succeeded() {
			choice += " (did not succeed)"
		}
		choices = append(choices, choice)
	}
	if len(choices) == 0 {
		return fmt.Sprintf("; revision %d is the only one", h[0].Number)
	}
	return "; the choices for --to-revision are: " + strings.Join(choices, ", ")
}

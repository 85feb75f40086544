package rollback

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// LastRun stands for the newest run that was not itself a rollback.
const LastRun = "last"

// FindRun checks that a run wrote one of the releases, and resolves LastRun. It returns the newest revision that the run wrote.
func FindRun(histories []History, run string) (storage.Revision, error) {
	written := slices.DeleteFunc(slices.Concat(histories...), func(revision storage.Revision) bool { return revision.Run == "" })
	slices.SortFunc(written, func(a, b storage.Revision) int { return WriteOrder(b, a) })
	for _, revision := range written {
		if revision.Run == run || run == LastRun && !revision.IsRollback() {
			return revision, nil
		}
	}
	if len(written) == 0 || run == LastRun {
		return storage.Revision{}, fmt.Errorf("run %s is not known: no stored revision of these releases names the run that deployed it; "+
			"roll them back with -l or --all instead", run)
	}
	var known []string
	for _, revision := range written {
		if len(known) < maxChoices && !slices.ContainsFunc(known, func(line string) bool { return strings.HasPrefix(line, revision.Run+" ") }) {
			known = append(known, fmt.Sprintf("%s  %s  %s", revision.Run, revision.Time.UTC().Format(time.RFC3339), revision.User))
		}
	}
	return storage.Revision{}, errors.New("run " + run + " wrote no stored revision of these releases; the latest that did are:\n  " +
		"" + strings.Join(known, "\n  "))
}

// WriteOrder sorts revisions oldest first. The cluster's clock counts first, since the writers' may disagree.
func WriteOrder(a, b storage.Revision) int {
	return cmp.Or(a.Stored.Compare(b.Stored), a.Time.Compare(b.Time))
}

// FirstOf returns the first revision that a run wrote, if it wrote any.
func (h History) FirstOf(run string) (storage.Revision, bool) {
	for _, revision := range slices.Backward(h) {
		if revision.Run == run {
			return revision, true
		}
	}
	return storage.Revision{}, false
}

// Before chooses what the release was before a run. It fails if that would also undo somebody's later change.
func (h History) Before(run string) (Target, error) {
	first, wrote := h.FirstOf(run)
	if !wrote {
		return Target{}, fmt.Errorf("it no longer has a revision of run %s", run)
	}
	target, err := h.lastGood(first.Number - 1)
	if err != nil {
		return Target{}, err
	}
	previous, _ := h.find(first.Number - 1)
	// A reinstall uninstalls too, but in a revision of its own run.
	installed := previous.Status == spec.Uninstalled || target == 0 && len(h) == h[0].Number
	present := h[0]
	switch undone := target > 0 && present.IsRollback() && h.origin(present.Number) == h.origin(target); {
	case installed || first.Number == 1:
		return Target{Warning: true,
			Reason: fmt.Sprintf("left as it is: it was not deployed before run %s, and a rollback uninstalls nothing", run)}, nil
	case present.Status.Gone():
		return Target{}, fmt.Errorf("it has been uninstalled since run %s; leave it out with a selector", run)
	case undone && present.Status == spec.Deployed:
		return Target{Reason: fmt.Sprintf("already as it was before run %s", run)}, nil
	case !undone && !h.stillAsLeftBy(run):
		return Target{}, changedSince(run, present)
	case target == 0:
		return Target{}, fmt.Errorf("its revision from before run %s is no longer stored, as happens past historyMax%s", run, h.choices())
	}
	return Target{Revision: target}, nil
}

// stillAsLeftBy reports whether the release is what the run left, or has been rolled back to that.
func (h History) stillAsLeftBy(run string) bool {
	last := h[slices.IndexFunc(h, func(revision storage.Revision) bool { return revision.Run == run })]
	return h.origin(h[0].Number) == h.origin(last.Number)
}

func changedSince(run string, present storage.Revision) error {
	by, advice := "plain Helm", "leave it out with a selector, or use --to-revision"
	if present.Run != "" {
		by = "run " + present.Run
	}
	if present.Run != "" && !present.IsRollback() {
		advice = "undo that run first, or leave the release out with a selector"
	}
	return fmt.Errorf("it has changed since run %s: %s wrote revision %d; %s", run, by, present.Number, advice)
}

package deploy

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/ui/diff"
	"github.com/helmright/helmright/pkg/report"
)

// Diffs says which diffs are printed.
type Diffs int

// Nobody is asked to review a recovery or an unconditional upgrade, unless they ask to be.
const (
	// NoDiffs prints none.
	NoDiffs Diffs = iota
	// DiffsToConfirm prints them only if the user is asked to confirm.
	DiffsToConfirm
	// DiffsButRecoveries prints a recovery's only if the user is asked to confirm, and all others.
	DiffsButRecoveries
	// AllDiffs prints every one.
	AllDiffs
)

// stepText is the masked diff of one step.
type stepText struct{ changes, drift string }

// shows reports whether a step's diff is printed.
func (p *pipeline) shows(step plan.Step) bool {
	switch {
	case step.Error != "" && step.Rendered == nil, p.Diffs == NoDiffs, p.SuppressDiff, step.Options.SuppressDiff,
		p.SkipDiffOnInstall && step.Decision.Action == report.Install:
		return false
	case p.Diffs == AllDiffs || p.Confirm != nil:
		return true
	default:
		return p.Diffs == DiffsButRecoveries && step.Decision.Action != report.Recover
	}
}

// show prints the steps' diffs, in order, and then their consequences.
func (p *pipeline) show(steps []plan.Step) error {
	var rows []report.Release
	for _, step := range steps {
		// An error may quote a former secret, even if no diff is printed.
		diff.LearnFormerSecrets(p.Masker, printable(step, slices.Concat(step.Changes, step.ShownDrift())))
		rows = append(rows, step.Row())
	}
	err := p.showDiffs(steps)
	p.Console.Consequences(rows)
	return err
}

func (p *pipeline) showDiffs(steps []plan.Step) error {
	texts := make([]stepText, len(steps))
	var printing errgroup.Group
	printing.SetLimit(runtime.GOMAXPROCS(0))
	for i, step := range steps {
		if !step.ChangesCluster() || !p.shows(step) {
			continue
		}
		printing.Go(func() (err error) {
			printer, hidden := p.Printer.For(step.Name), step.Options.SuppressLines
			if texts[i].changes, err = printer.Text(printable(step, step.AllChanges()), hidden); err == nil {
				texts[i].drift, err = printer.Text(printable(step, step.ShownDrift()), hidden)
			}
			if err != nil {
				return fmt.Errorf("print the diff of %s: %w", step.Name, err)
			}
			return nil
		})
	}
	if err := printing.Wait(); err != nil {
		return err
	}
	for i, step := range steps {
		p.texts[step.Number] = texts[i]
		if texts[i].drift != "" {
			p.Console.Diff(step.Name+": drift, from the live objects to the release", texts[i].drift)
		}
		if texts[i].changes != "" {
			p.Console.Diff(heading(step), cmp.Or(p.shortInstall(step), texts[i].changes))
		}
	}
	return nil
}

// shortInstall names the objects of an install, which would fill many screens of a terminal. For any other diff it gives "".
func (p *pipeline) shortInstall(step plan.Step) string {
	changes := step.AllChanges()
	onlyAdds := !slices.ContainsFunc(changes, func(c change.Change) bool { return c.Before != nil })
	if step.Decision.Action != report.Install || !onlyAdds || !p.Console.ReviewsOnTerminal() || !p.Printer.Shortens() {
		return ""
	}
	return p.Printer.For(step.Name).Sizes(printable(step, changes))
}

// printable gives changes of the step as the printer takes them.
func printable(step plan.Step, changes []change.Change) []diff.Change {
	described := step.Describe(changes)
	pairs := make([]diff.Change, len(changes))
	for i, c := range changes {
		pairs[i] = diff.Change{Change: described[i], Before: c.Before, After: c.After}
	}
	return pairs
}

func heading(step plan.Step) string {
	if !step.Writes() && len(step.Leftovers) > 0 {
		return step.Name + ": left over from an unfinished move"
	}
	if !step.Writes() {
		return step.Name + ": namespace metadata"
	}
	text := fmt.Sprintf("%s: %s", step.Name, step.Decision.Action)
	if step.Decision.Action == report.Recover && !step.Decision.AsInstall {
		text += ", compared with the last good revision"
	}
	if step.Provisional() {
		text += " (not yet validated)"
	}
	return text
}

// announceCleanups names the namespaces that a destroy which is only shown would try to delete.
func (p *pipeline) announceCleanups(planned *plan.Plan) {
	announced := map[plan.Ref]bool{}
	for _, step := range planned.Steps {
		if place := step.Ref().Place(); planned.Mode == plan.Destroy && step.Options.CleanupNamespace && !announced[place] {
			announced[place] = true
			p.Log.Info(fmt.Sprintf("Namespace %s would go too, if helmright created it and nothing else is left in it.", place.Namespace))
		}
	}
}

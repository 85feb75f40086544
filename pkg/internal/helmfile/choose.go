package helmfile

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/helmright/helmright/pkg/internal/spec"
)

// NeedsPolicy says what becomes of a needed release that the selectors leave out. The zero value passes over it.
type NeedsPolicy struct {
	// Include selects it too, and whatever it needs.
	Include bool
	// Require makes it an error, unless it is included.
	Require bool
	// MustBeInstalled makes a needed release with `installed: false` an error.
	MustBeInstalled bool
}

// choice is the state of selecting the releases of a run.
type choice struct {
	*run
	all      []*declared
	selected map[*declared]bool
	problems []error
}

// choose selects releases, and checks them against each other.
func (r *run) choose(result *Result) error {
	c := &choice{run: r, selected: map[*declared]bool{}}
	for _, release := range result.Releases {
		d := result.declared[release]
		matches := d.file.selector.Matches(d.Labels)
		c.all = append(c.all, d)
		c.selected[d] = matches && d.Enabled
		if matches && (d.Enabled || len(d.file.selector) == 0) {
			result.Matched = append(result.Matched, release)
		}
	}
	c.checkSelectors(result)
	c.linkNeeds(slices.ContainsFunc(result.files, func(f *file) bool { return f.leftOut }))
	c.includeNeeds()
	c.checkDuplicates()
	c.checkCycles()
	c.checkRefusals(result.files)
	c.collectSelected(result)
	if r.Mode.Describes {
		for _, problem := range c.problems {
			r.Log.Warn(problem.Error())
		}
		return nil
	}
	return errors.Join(c.problems...)
}

func (c *choice) full() bool { return len(c.problems) >= maxProblems }

func (c *choice) fail(format string, args ...any) {
	if !c.full() {
		c.problems = append(c.problems, fmt.Errorf(format, args...))
	}
}

// linkNeeds refuses an unknown need, unless it may be in a file that was not read and nothing selected depends on it.
func (c *choice) linkNeeds(filesLeftOut bool) {
	dir := newDirectory(c.all)
	for _, d := range c.all {
		for _, need := range dir.link(d) {
			if (c.selected[d] || d.Enabled && !filesLeftOut) && !c.full() {
				c.problems = append(c.problems, dir.unknownNeed(d, need))
			}
		}
		for _, need := range d.needs {
			d.Needs = append(d.Needs, need.ID)
		}
		d.Needs = distinct(d.Needs)
	}
}

func (c *choice) includeNeeds() {
	queue := slices.DeleteFunc(slices.Clone(c.all), func(d *declared) bool { return !c.selected[d] })
	for ; len(queue) > 0; queue = queue[1:] {
		for _, need := range queue[0].needs {
			if c.mustInclude(queue[0], need) {
				c.selected[need] = true
				need.Enabled = true
				queue = append(queue, need)
			}
		}
	}
}

// mustInclude checks a release that a selected one needs, and reports whether it has to be selected as well.
func (c *choice) mustInclude(d, need *declared) bool {
	if d.Installed && !need.Installed && !c.Mode.Describes {
		if c.Needs.MustBeInstalled {
			c.fail("%s: release %s needs %s, which has `installed: false`; install it, or take it out of `needs`", d.Source, d.ID, need.ID)
		} else {
			c.Log.Warn(fmt.Sprintf("%s: release %s needs %s, which has `installed: false`.", d.Source, d.ID, need.ID))
		}
	}
	switch {
	case c.selected[need], len(d.file.selector) == 0 && !need.Enabled:
		return false
	case c.Needs.Include && !need.Enabled:
		c.Log.Warn(fmt.Sprintf("%s: release %s is included because %s needs it, although its condition is off, as in helmfile.",
			need.Source, need.ID, d.ID))
	case !c.Needs.Include && c.Needs.Require && need.Enabled && need.Installed:
		c.fail("%s: release %s needs %s, which is not selected; add `-l name=%s`, or use --include-needs or --skip-needs",
			d.Source, d.ID, need.ID, need.Name)
	}
	return c.Needs.Include
}

// checkDuplicates refuses two selected releases with one ID. Commands that only print let two files disagree, as helmfile does.
func (c *choice) checkDuplicates() {
	first := map[spec.ID]*declared{}
	for _, d := range c.all {
		if !c.selected[d] {
			continue
		}
		earlier := first[d.ID]
		switch {
		case earlier == nil:
			first[d.ID] = d
		case earlier.file != d.file && c.Mode.AllowsDuplicates:
			c.Log.Warn(fmt.Sprintf("%s: release %s is also declared at %s, which apply would refuse.", d.Source, d.ID, earlier.Source))
		case earlier.file != d.file && earlier.file.sameLoad(d.file):
			c.selected[d] = c.Mode.Describes
		default:
			c.fail("%s: duplicate release %s, first declared at %s; rename one, or give it another namespace", d.Source, d.ID, earlier.Source)
		}
	}
}

// sameLoad tells whether two includes are of one file with the same values, so that the second says nothing new.
func (f *file) sameLoad(other *file) bool {
	return f.Path == other.Path && len(f.inherits)+len(other.inherits) == 0 && reflect.DeepEqual(f.values, other.values)
}

// checkCycles looks at unselected releases too. Of several with one ID, it takes the selected one, or else the first.
func (c *choice) checkCycles() {
	taken := map[spec.ID]bool{}
	var releases []*spec.Release
	for _, selected := range []bool{true, false} {
		for _, d := range c.all {
			if c.selected[d] == selected && d.Enabled && !taken[d.ID] {
				taken[d.ID] = true
				releases = append(releases, &d.Release)
			}
		}
	}
	if _, err := spec.Graph(releases); err != nil {
		c.problems = append(c.problems, err)
	}
}

func (c *choice) collectSelected(result *Result) {
	memo := map[*declared][]spec.ID{}
	var files []*file
	for _, d := range c.all {
		if c.selected[d] {
			d.Needs = distinct(append(d.Needs, nearestSelected(d, c.selected, memo)...))
			result.Selected = append(result.Selected, &d.Release)
			files = append(files, d.file)
		}
	}
	for _, f := range distinct(files) {
		result.Forwards = append(result.Forwards, f.flags.forwards()...)
		if f.flags.kubeconfig() != files[0].flags.kubeconfig() {
			c.fail("%s and %s differ in the --kubeconfig of their helmDefaults, but a run has only one; use kubeContext, or run each file by itself",
				files[0].name(), f.name())
		}
	}
}

// skippedIncluder returns a file that takes no part in the environment, although one that it includes might.
func (r *Result) skippedIncluder() *file {
	for _, f := range r.files {
		if f.Skipped && len(f.doc.Helmfiles) > len(f.children) {
			return f
		}
	}
	return nil
}

// NoMatch says why nothing was selected.
func (r *Result) NoMatch(selectors []string) error {
	const start = "no releases found"
	defined := environmentNames(r.files)
	advice := adviseOnEnvironment(r.Environment, defined)
	switch {
	case advice != "" && (len(r.Releases) == 0 || len(selectors) == 0):
		return fmt.Errorf("%s in the environment %s; %s", start, r.Environment, advice)
	case len(r.Releases) > 0 && len(selectors) > 0:
		return fmt.Errorf("%s that match the selector %s in the environment %s; `helmright list` shows their labels",
			start, strings.Join(selectors, " or "), r.Environment)
	case len(r.Releases) > 0:
		return fmt.Errorf("%s that are enabled in the environment %s; `helmright list` shows them all", start, r.Environment)
	case r.Environment != DefaultEnvironment && !slices.Contains(defined, r.Environment) && r.skippedIncluder() != nil:
		return fmt.Errorf("%s, since %s does not define the environment %q, and so the files that it includes are not read; "+
			"add it under `environments:` there", start, r.skippedIncluder().name(), r.Environment)
	case r.Environment != DefaultEnvironment && len(defined) == 0:
		return fmt.Errorf("%s, since no file defines the environment %q; add it under `environments:`, or leave out -e", start, r.Environment)
	case r.Environment != DefaultEnvironment && !slices.Contains(defined, r.Environment):
		return fmt.Errorf("%s, since no file defines the environment %q; %s", start, r.Environment, didYouMean(r.Environment, defined))
	}
	return fmt.Errorf("%s in the environment %s; add some under `releases:`", start, r.Environment)
}

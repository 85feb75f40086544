package helmfile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/helmright/helmright/pkg/internal/helmfile/gotmpl"
	"github.com/helmright/helmright/pkg/internal/helmfile/selector"
	"github.com/helmright/helmright/pkg/internal/helmfile/textfile"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/internal/tracing"
)

// The limits on `helmfiles`.
const (
	maxIncludeDepth = 64
	maxFiles        = 10_000
)

// maxParallelFiles is more than the CPUs, because a file may wait for a program, a download or another file's password.
func maxParallelFiles() int { return 4 * runtime.GOMAXPROCS(0) }

// file is one load of a release file, or of a folder of them.
type file struct {
	spec.File
	run   *run
	place location
	dir   string
	notes notes

	// parent is the file that includes this one, at includedAt. A folder's files have the folder's parent.
	parent     *file
	includedAt spec.Position
	inherits   []string
	selector   selector.Selector
	// given holds the state values from the parent or from --state-values-file. It is nil if there are none.
	given map[string]any
	// fromCommandLine marks the files that see the command line's state values.
	fromCommandLine bool

	folder bool
	// leftOut is set if the selectors made it needless to read the file.
	leftOut  bool
	children []*file

	doc          document
	scope        scope
	stateLayers  []stateLayer
	values       map[string]any
	repositories []spec.Repository
	flags        rawFlags
	releases     []*declared
}

func (f *file) setLocation(place location) {
	f.place = place
	f.dir = place.dir(f.run.workDir)
	f.folder = isDir(place.path)
	f.Path = cmp.Or(place.remote, place.path)
	f.Key = f.run.key(place)
}

func (f *file) name() string { return textfile.Display(f.shownPath()) }

func (f *file) shownPath() string {
	if f.place.remote != "" {
		return shownSource(f.Path)
	}
	return f.Path
}

// load evaluates the file and then, in parallel, those that it includes.
func (f *file) load(ctx context.Context) error {
	if err := f.loadOwn(ctx); err != nil {
		return f.withEnvironmentAdvice(err)
	}
	errs := make([]error, len(f.children))
	var group errgroup.Group
	group.SetLimit(maxParallelFiles())
	for i, child := range f.children {
		group.Go(func() error {
			errs[i] = child.load(ctx)
			return nil
		})
	}
	_ = group.Wait() // The first error in the files' order is returned, so that it is the same in each run.
	return cmp.Or(errs...)
}

func (f *file) loadOwn(ctx context.Context) (err error) {
	switch {
	case f.folder:
		return f.listFolder()
	case f.leftOut:
		f.Skipped = true
		return nil
	}
	if err := f.checkLimits(); err != nil {
		// Stop the other branches of an endless include too, or they would run for a long time.
		f.run.abort(err)
		return err
	}
	if f.run.evaluating.Acquire(ctx, 1) != nil {
		return context.Cause(ctx)
	}
	defer f.run.evaluating.Release(1)
	_, span := tracing.Start(ctx, "file", f.name())
	defer func() { span.End(err) }()
	if err := f.evaluate(ctx); err != nil || f.Skipped {
		return err
	}
	f.Skipped = f.doc.Releases == nil
	if err := f.declare(ctx); err != nil {
		return err
	}
	for _, sub := range f.doc.Helmfiles {
		if err := f.include(spec.WithKubeContext(ctx, f.Context), sub); err != nil {
			return err
		}
	}
	return nil
}

// withEnvironmentAdvice adds to the error of a missing state value that -e may have been forgotten.
func (f *file) withEnvironmentAdvice(err error) error {
	if !errors.Is(err, gotmpl.ErrMissingKey) && !errors.Is(err, errNoConditionMap) {
		return err
	}
	if advice := adviseOnEnvironment(f.run.Environment, environmentNames([]*file{f})); advice != "" {
		return fmt.Errorf("%w\nThis is the environment %s; %s", err, DefaultEnvironment, advice)
	}
	return err
}

// adviseOnEnvironment is empty unless the run has the default environment and the files define only others.
func adviseOnEnvironment(chosen string, defined []string) string {
	if chosen != DefaultEnvironment || len(defined) == 0 || slices.Contains(defined, DefaultEnvironment) {
		return ""
	}
	return "choose one that is defined with -e: " + strings.Join(defined, ", ")
}

func (f *file) listFolder() error {
	places, err := folderFiles(f.place)
	if err == nil && len(places) == 0 {
		f.notes.warn("The folder %s holds no .yaml or .yaml.gotmpl file.", f.name())
	}
	for _, place := range places {
		child := &file{
			run: f.run, parent: f.parent, includedAt: f.includedAt, inherits: f.inherits,
			selector: f.selector, given: f.given, fromCommandLine: f.fromCommandLine, leftOut: f.leftOut,
		}
		child.setLocation(place)
		f.children = append(f.children, child)
	}
	return err
}

// checkLimits refuses endless includes. A file may include itself, as long as the values differ each time.
func (f *file) checkLimits() error {
	if f.run.fileCount.Add(1) > maxFiles {
		return fmt.Errorf("%s: this run includes more than the limit of %d files", f.includedAt, maxFiles)
	}
	depth := 0
	for ancestor := f.parent; ancestor != nil; ancestor = ancestor.parent {
		if ancestor.Path == f.Path && reflect.DeepEqual(ancestor.given, f.given) && (!ancestor.fromCommandLine || f.run.stateSets == nil) {
			return fmt.Errorf("%s: `helmfiles` form a cycle: %s; remove one of these includes",
				f.includedAt, strings.Join(f.chainFrom(ancestor), " -> "))
		}
		depth++
		if depth > maxIncludeDepth {
			return fmt.Errorf("%s: `helmfiles` nest past the limit of %d levels: %s",
				f.includedAt, maxIncludeDepth, strings.Join(slices.Compact(f.chainFrom(ancestor)), " -> "))
		}
	}
	return nil
}

func (f *file) chainFrom(ancestor *file) []string {
	if f == ancestor {
		return []string{f.name()}
	}
	return append(f.parent.chainFrom(ancestor), f.name())
}

// include adds the children that one entry of `helmfiles` stands for.
func (f *file) include(ctx context.Context, sub subHelmfile) error {
	chosen, err := f.selectorFor(sub)
	if err != nil {
		return fmt.Errorf("%s: %w", sub.at, err)
	}
	places, err := f.find(ctx, word{sub.placed, sub.Path}, "helmfile", f.doc.missingFiles)
	if err != nil {
		return err
	}
	leftOut := len(sub.Selectors) > 0 && f.run.selector.Excludes(chosen)
	f.Incomplete = f.Incomplete || leftOut || len(places) == 0
	var given map[string]any
	if leftOut {
		f.notes.add(slog.LevelDebug, "%s: not reading %s, whose selectors rule out those of the command line.", sub.at, shownSource(sub.Path))
	} else if len(sub.Values) > 0 && len(places) > 0 {
		if given, err = f.readStateValues(ctx, stateList{entries: sub.Values}, scope{name: f.run.Environment}); err != nil {
			return err
		}
	}
	for _, place := range places {
		child := &file{run: f.run, parent: f, includedAt: sub.at, inherits: sub.Inherits, selector: chosen, given: given, leftOut: leftOut}
		child.setLocation(place)
		f.children = append(f.children, child)
	}
	return nil
}

func (f *file) selectorFor(sub subHelmfile) (selector.Selector, error) {
	switch {
	case sub.Path == "":
		return nil, errors.New("this item of `helmfiles` has no path")
	case sub.SelectorsInherited && len(sub.Selectors) > 0:
		return nil, errors.New("`selectors` and `selectorsInherited: true` rule each other out; keep one")
	case sub.SelectorsInherited, sub.Selectors == nil && !f.run.explicitSelectors:
		return f.selector, nil
	}
	return selector.Parse(sub.Selectors)
}

// flatten lists the files in the order in which they run: each after those that it includes.
func (f *file) flatten() []*file {
	var files []*file
	for _, child := range f.children {
		files = append(files, child.flatten()...)
	}
	return append(files, f)
}

// order makes f and its children wait for earlier, and returns what the next file has to wait for.
func (f *file) order(earlier []*spec.File) []*spec.File {
	if f.folder && !f.run.Sequential {
		var all []*spec.File
		for _, child := range f.children {
			all = append(all, child.order(earlier)...)
		}
		return all
	}
	for _, child := range f.children {
		earlier = child.order(earlier)
	}
	if f.folder {
		return earlier
	}
	f.After = earlier
	return []*spec.File{&f.File}
}

func (f *file) inheritsKey(name string) bool { return slices.Contains(f.inherits, name) }

// inheritFromParent fills in what the parent's `inherits` hands down. The file's own keys win.
func (f *file) inheritFromParent() {
	if len(f.inherits) == 0 {
		return
	}
	var inherited document
	parent := &f.parent.doc
	for _, name := range f.inherits {
		switch name {
		case "helmDefaults":
			inherited.HelmDefaults = parent.HelmDefaults
		case "commonLabels":
			inherited.CommonLabels = parent.CommonLabels
		case "kubeVersion":
			inherited.KubeVersion = parent.KubeVersion
		case "templates":
			inherited.Templates = parent.Templates
		case "apiVersions":
			own := slices.DeleteFunc(slices.Clone(f.doc.APIVersions), func(version string) bool {
				return slices.Contains(parent.APIVersions, version)
			})
			f.doc.APIVersions = append(slices.Clip(parent.APIVersions), own...)
		case "repositories":
			f.repositories = slices.DeleteFunc(slices.Clone(f.parent.repositories), func(theirs spec.Repository) bool {
				return slices.ContainsFunc(f.doc.Repositories, func(own repository) bool { return own.Name == theirs.Name })
			})
		}
	}
	mergeOver(overlay{}, &inherited, &f.doc)
	f.doc = inherited
}

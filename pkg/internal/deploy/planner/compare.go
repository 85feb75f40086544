package planner

import (
	"context"
	"errors"
	"slices"

	"github.com/helmright/helmright/pkg/internal/deploy/objects"
	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/helm/render"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/internal/ui/diff"
	"github.com/helmright/helmright/pkg/report"
)

// hookFilter picks the hooks that count: an install shows all, an upgrade those that it would run.
func (d *drafter) hookFilter() storage.HookFilter {
	if d.Options.NoHooks || d.Options.IgnoreHooks {
		return storage.HookFilter{}
	}
	install := d.Decision.AsInstall
	return storage.HookFilter{Install: install, Upgrade: true, Other: install, Test: d.planner.Settings.IncludeTests}
}

// changes returns the objects that differ. With the origin Chart, those that are hooks get the origin Hook.
func (d *draft) changes(origin change.Origin, before, after []manifest.Object) []change.Change {
	var changes []change.Change
	for _, pair := range diff.Compare(before, after) {
		c := d.NewChange(origin, pair.Before, pair.After)
		switch {
		case origin != change.Chart:
		case c.After != nil:
			c.Origin = objects.OriginOf(*c.After)
		default:
			c.Origin = objects.OriginOf(*c.Before)
		}
		changes = append(changes, c)
	}
	return changes
}

// markRecorded notes which of the changed objects only a revision since the last good one has.
func (d *drafter) markRecorded(parser kube.Parser) error {
	if d.Found.Status == spec.Deployed {
		return nil
	}
	baseline, _ := d.history.Baseline()
	stored, err := parser.Stored(baseline)
	recorded := kube.Keys(stored)
	for i, c := range d.Changes {
		d.Changes[i].Recorded = c.Before != nil && recorded[c.Key]
	}
	return err
}

// compare sets the step's changes: what a render would do to the last good revision.
func (d *drafter) compare(ctx context.Context, rendered *render.Rendered) (err error) {
	filter := d.hookFilter()
	stored, storedHooks := d.history.Baseline()
	old := stored + "\n" + storedHooks.Stream(filter)
	wanted := rendered.Manifest + "\n" + rendered.Hooks.Stream(filter)
	recovering := d.Decision.Action == report.Recover
	stays := old == wanted && !d.Writes() && !d.chartDiffers()
	if d.Changes, err = d.compareCRDDir(ctx, rendered, stays && !d.Options.DetectDrift); err != nil {
		return err
	}
	d.noteUncompared(storedHooks.Stream(storage.EveryHook), rendered.Hooks.Stream(storage.EveryHook))
	if old == wanted && !recovering {
		d.noteUncompared(rendered.Manifest)
		return d.compareLaterHooks(ctx, rendered)
	}
	after, parser, err := d.read(rendered, wanted)
	if err != nil {
		return err
	}
	before, err := parser.Stored(old)
	if err != nil {
		return err
	}
	if recovering {
		if before, err = withFailedAdditions(parser, d.history, before, after); err != nil {
			return err
		}
	}
	d.Changes = append(d.Changes, d.changes(change.Chart, d.withoutIgnoredChanges(before, after), kube.Manifests(after))...)
	if err := d.markRecorded(parser); err != nil {
		return err
	}
	return d.compareLaterHooks(ctx, rendered)
}

// read parses part of a render, knowing the kinds that the release itself defines.
func (d *drafter) read(rendered *render.Rendered, stream string) ([]kube.Object, kube.Parser, error) {
	parser := d.parser(d.expected)
	found, err := parser.Wanted(stream)
	if err != nil || !slices.ContainsFunc(found, func(object kube.Object) bool { return !object.Served() }) {
		return found, parser, err
	}
	running := storage.HookFilter{Install: rendered.Install, Upgrade: !rendered.Install}
	definitions, err := parser.Wanted(rendered.Manifest + "\n" + rendered.Hooks.Stream(running))
	if err != nil {
		return nil, parser, err
	}
	inCRDDir, err := render.DefinedBy(parser, rendered.CRDsToWrite(d.Options))
	if err != nil {
		return nil, parser, err
	}
	parser = d.parser(d.expected.With(append(kube.ResourcesDefinedBy(definitions), inCRDDir...)))
	found, err = parser.Wanted(stream)
	return found, parser, err
}

// withFailedAdditions has a recovery's diff show the removal of what failed revisions left.
func withFailedAdditions(parser kube.Parser, history *storage.History, before, after []kube.Object) ([]kube.Object, error) {
	sinceGood, err := parser.Stored(history.ManifestsSinceLastGood())
	if err != nil {
		return nil, err
	}
	was, stays := kube.Keys(before), kube.Keys(after)
	for _, object := range kube.Distinct(sinceGood) {
		if !was[object.Key()] && !stays[object.Key()] {
			before = append(before, object)
		}
	}
	return before, nil
}

// compareLaterHooks adds the changes to delete and rollback hooks, apart from what differs in them between any two renders.
func (d *drafter) compareLaterHooks(ctx context.Context, rendered *render.Rendered) error {
	// These run from the stored record. So does a test that has yet to pass, and only a new revision can mend it.
	laterHooks := storage.HookFilter{Other: true, Test: d.Found.Unverified.Test}
	_, storedHooks := d.history.Baseline()
	stored, wanted := storedHooks.Stream(laterHooks), rendered.Hooks.Stream(laterHooks)
	if !d.hookFilter().Upgrade || d.hookFilter().Other || stored == wanted {
		return nil
	}
	parser := d.parser(d.expected)
	before, beforeErr := parser.Stored(stored)
	after, afterErr := parser.Wanted(wanted)
	if err := errors.Join(beforeErr, afterErr); err != nil {
		return err
	}
	random := d.randomFields(ctx, rendered)
	// Hooks are paired by their position, as their names may be random too.
	for i := range min(len(before), len(after)) {
		counts := func(path string) bool { return !random.inHook(after[i].Object, path) }
		if !slices.ContainsFunc(diff.Paths(before[i].Object, after[i].Object), counts) {
			before[i] = after[i]
		}
	}
	for _, c := range d.changes(change.Hook, kube.Manifests(before), kube.Manifests(after)) {
		// One that an upgrade runs too is listed already.
		if !slices.ContainsFunc(d.Changes, func(known change.Change) bool { return known.Key == c.Key }) {
			d.Changes = append(d.Changes, c)
		}
	}
	return nil
}

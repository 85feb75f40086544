package plan

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/ui/diff"
	"github.com/helmright/helmright/pkg/report"
)

// hookFilter picks the hooks that count: an install shows all, an upgrade those that it would run.
func (e *examination) hookFilter() helm.HookFilter {
	if options := e.Release.Options; options.NoHooks || options.IgnoreHooks {
		return helm.HookFilter{}
	}
	install := e.Decision.AsInstall
	return helm.HookFilter{Install: install, Upgrade: true, Other: install, Test: e.policy.IncludeTests}
}

// compare sets the step's changes: what a render would do to the last good revision.
func (e *examination) compare(ctx context.Context, rendered *helm.Rendered) error {
	folder, err := e.compareFolder(ctx, rendered)
	if err != nil {
		return err
	}
	e.Changes = folder
	filter := e.hookFilter()
	stored, storedHooks := e.history.Baseline()
	old, wanted := stored+"\n"+filter.Stream(storedHooks), rendered.Manifest+"\n"+filter.Stream(rendered.Hooks)
	recovering := e.Decision.Action == report.Recover
	e.putAside(everyHook.Stream(storedHooks), everyHook.Stream(rendered.Hooks))
	if old == wanted && !recovering {
		e.putAside(rendered.Manifest)
		return nil
	}
	after, reader, err := e.read(rendered, wanted)
	if err != nil {
		return err
	}
	before, err := reader.Stored(old)
	if err != nil {
		return err
	}
	if recovering {
		if before, err = withLeavings(reader, e.history, before, after); err != nil {
			return err
		}
	}
	e.Changes = append(e.Changes, diff.Compare(helm.Plain(before), helm.Plain(after))...)
	return nil
}

func (s *Step) putAside(streams ...string) {
	for _, stream := range streams {
		if secretKind.MatchString(stream) {
			s.unparsed = append(s.unparsed, stream)
		}
	}
}

var secretKind = regexp.MustCompile(`kind["']?:\s*["']?Secret`)

// learnSecrets has the Secrets that are in no diff masked too, since their data may show up in one.
// A run that changes nothing prints none, and saves the time.
func (s *Step) learnSecrets() {
	for _, stream := range s.unparsed {
		s.cluster.LearnSecrets(stream)
	}
	s.unparsed = nil
}

// read parses part of a render, knowing the kinds that the release itself defines.
func (e *examination) read(rendered *helm.Rendered, stream string) ([]helm.Object, helm.Reader, error) {
	reader := e.cluster.Reader(e.expected, e.ID.Namespace)
	objects, err := reader.Wanted(stream)
	if err != nil || !slices.ContainsFunc(objects, func(object helm.Object) bool { return !object.Served() }) {
		return objects, reader, err
	}
	defining := rendered.Manifest + "\n" + helm.HookFilter{Install: rendered.Install, Upgrade: !rendered.Install}.Stream(rendered.Hooks)
	if helm.WritesFolder(e.Release.Options, rendered.Install) {
		defining += rendered.CRDs
	}
	definitions, err := reader.Wanted(defining)
	if err != nil {
		return nil, reader, err
	}
	reader = e.cluster.Reader(e.expected.With(helm.Defined(definitions)), e.ID.Namespace)
	objects, err = reader.Wanted(stream)
	return objects, reader, err
}

// withLeavings has a recovery's diff show the removal of what failed revisions left, and of nothing that it spares.
func withLeavings(reader helm.Reader, history *helm.History, before, after []helm.Object) ([]helm.Object, error) {
	leavings, err := reader.Stored(history.Leavings())
	if err != nil {
		return nil, err
	}
	was, stays := keysOf(before), keysOf(after)
	for _, object := range helm.Distinct(leavings) {
		if !was[object.Key()] && !stays[object.Key()] {
			before = append(before, object)
		}
	}
	return slices.DeleteFunc(before, func(object helm.Object) bool { return !stays[object.Key()] && object.Protected() }), nil
}

func keysOf(objects []helm.Object) map[manifest.Key]bool {
	keys := make(map[manifest.Key]bool, len(objects))
	for _, object := range objects {
		keys[object.Key()] = true
	}
	return keys
}

// compareFolder gives the changes to the chart's crds/, and a notice for the differences that stay.
func (e *examination) compareFolder(ctx context.Context, rendered *helm.Rendered) ([]diff.Change, error) {
	options := e.Release.Options
	if rendered.CRDs == "" || options.SkipCRDs {
		return nil, nil
	}
	writes := helm.WritesFolder(options, rendered.Install)
	objects, err := e.cluster.Reader(e.expected, e.ID.Namespace).Wanted(rendered.CRDs)
	var differing []helm.FolderObject
	if err == nil {
		differing, err = e.cluster.CompareFolder(ctx, objects)
	}
	if !writes && apierrors.IsForbidden(err) {
		return nil, nil // an upgrade needs no rights on them
	} else if err != nil {
		return nil, err
	}
	var before, after []manifest.Object
	var stale []string
	for _, object := range differing {
		switch {
		case !writes || object.Before != nil && !options.UpgradeCRDs:
			stale = append(stale, object.Name)
			continue
		case object.Before != nil:
			before = append(before, *object.Before)
		}
		after = append(after, object.After)
	}
	if len(stale) > 0 {
		e.noticef("the chart's crds/ differs from the cluster in %s; set upgradeCRDs: true to apply it", some(stale))
	}
	return diff.Compare(before, after), nil
}

// some lists a few names, and counts the rest.
func some(names []string) string {
	const shown = 5
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}

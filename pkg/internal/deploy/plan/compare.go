package plan

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/helm/render"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/ui/diff"
	"github.com/helmright/helmright/pkg/report"
)

// hookFilter picks the hooks that count: an install shows all, an upgrade those that it would run.
func (b *stepBuilder) hookFilter() storage.HookFilter {
	if options := b.Release.Options; options.NoHooks || options.IgnoreHooks {
		return storage.HookFilter{}
	}
	install := b.Decision.AsInstall
	return storage.HookFilter{Install: install, Upgrade: true, Other: install, Test: b.policy.IncludeTests}
}

// compare sets the step's changes: what a render would do to the last good revision.
func (b *stepBuilder) compare(ctx context.Context, rendered *render.Rendered) error {
	filter := b.hookFilter()
	stored, storedHooks := b.history.Baseline()
	old, wanted := stored+"\n"+storedHooks.Stream(filter), rendered.Manifest+"\n"+rendered.Hooks.Stream(filter)
	recovering := b.Decision.Action == report.Recover
	folder, err := b.compareFolder(ctx, rendered, old == wanted && !b.chartDiffers())
	if err != nil {
		return err
	}
	b.Changes, b.folder = folder, nil
	for _, change := range folder {
		b.folder = append(b.folder, keyOf(change))
	}
	b.putAside(storedHooks.Stream(storage.EveryHook), rendered.Hooks.Stream(storage.EveryHook))
	if old == wanted && !recovering {
		b.putAside(rendered.Manifest)
		return b.compareLaterHooks(ctx, rendered)
	}
	after, parser, err := b.read(rendered, wanted)
	if err != nil {
		return err
	}
	before, err := parser.Stored(old)
	if err != nil {
		return err
	}
	if recovering {
		if before, err = withFailedAdditions(parser, b.history, before, after); err != nil {
			return err
		}
	}
	b.Changes = append(b.Changes, diff.Compare(kube.Manifests(before), kube.Manifests(after))...)
	return b.compareLaterHooks(ctx, rendered)
}

func (b *stepBuilder) putAside(streams ...string) {
	for _, stream := range streams {
		if secretKind.MatchString(stream) {
			b.unparsed = append(b.unparsed, stream)
		}
	}
}

var secretKind = regexp.MustCompile(`kind["']?:\s*["']?Secret`)

// learnSecrets has the Secrets that are in no diff masked too, since their data may show up in one.
// A run that changes nothing prints none, and saves the time.
func (s Step) learnSecrets() {
	for _, stream := range s.unparsed {
		s.cluster.LearnSecrets(stream)
	}
}

// read parses part of a render, knowing the kinds that the release itself defines.
func (b *stepBuilder) read(rendered *render.Rendered, stream string) ([]kube.Object, kube.Parser, error) {
	parser := b.cluster.Parser(b.expected, b.ID.Namespace)
	objects, err := parser.Wanted(stream)
	if err != nil || !slices.ContainsFunc(objects, func(object kube.Object) bool { return !object.Served() }) {
		return objects, parser, err
	}
	defining := rendered.Manifest + "\n" + rendered.Hooks.Stream(storage.HookFilter{Install: rendered.Install, Upgrade: !rendered.Install})
	definitions, err := parser.Wanted(defining)
	if err != nil {
		return nil, parser, err
	}
	inFolder, err := render.DefinedBy(parser, rendered.CRDsToWrite(b.Release.Options))
	if err != nil {
		return nil, parser, err
	}
	parser = b.cluster.Parser(b.expected.With(append(kube.ResourcesDefinedBy(definitions), inFolder...)), b.ID.Namespace)
	objects, err = parser.Wanted(stream)
	return objects, parser, err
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

// compareFolder gives the changes to the chart's crds/, and a notice for the differences that stay.
func (b *stepBuilder) compareFolder(ctx context.Context, rendered *render.Rendered, unchanged bool) ([]diff.Change, error) {
	options := b.Release.Options
	toWrite, stream := rendered.CRDsToWrite(options), rendered.CRDs
	if unchanged && stream != toWrite && helm.HasStoredCRDs(b.history, rendered) {
		// CRDs can take megabytes, and the notice came with the upgrade that brought these.
		stream = toWrite
	}
	if stream == "" || options.SkipCRDs && toWrite == "" {
		return nil, nil
	}
	writes := options.WritesCRDs(rendered.Install)
	objects, err := b.cluster.Parser(b.expected, b.ID.Namespace).Wanted(stream)
	var differing []kube.CRDChange
	if err == nil {
		differing, err = b.cluster.CompareCRDs(ctx, objects)
	}
	if toWrite == "" && apierrors.IsForbidden(err) {
		return nil, nil // an upgrade needs no RBAC permissions on them
	} else if err != nil {
		return nil, err
	}
	var before, after []manifest.Object
	var stale []string
	for _, object := range differing {
		switch {
		case !render.IsTemplatedCRD(object.Source) && (!writes || object.Before != nil && !options.UpgradeCRDs):
			stale = append(stale, object.Name)
			continue
		case object.Before != nil:
			before = append(before, *object.Before)
		}
		after = append(after, object.After)
	}
	if len(stale) > 0 {
		b.noticef("the chart's crds/ differs from the cluster in %s; set upgradeCRDs: true to apply it", shortList(stale))
	}
	return diff.Compare(before, after), nil
}

// shortList lists a few names, and counts the rest.
func shortList(names []string) string {
	const shown = 5
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}

package inspect

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/helmright/helmright/pkg/internal/compare"
	"github.com/helmright/helmright/pkg/internal/deploy/objects"
	"github.com/helmright/helmright/pkg/internal/helm/render"
	"github.com/helmright/helmright/pkg/internal/helm/unused"
	"github.com/helmright/helmright/pkg/internal/helmfile/values"
	"github.com/helmright/helmright/pkg/internal/kube/gate"
	"github.com/helmright/helmright/pkg/internal/kube/immutable"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/phrase"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/internal/ui/diff"
)

// UpgradeFinding is something that a newer chart would do to a release.
type UpgradeFinding struct {
	// Rule is does-not-render, unused-value, immutable, destroys-data, crds or image.
	Rule string `json:"rule"`
	// Breaks is set if the release needs more than a new version.
	Breaks  bool   `json:"breaks"`
	Message string `json:"message"`
}

func breaks(rule, format string, args ...any) UpgradeFinding {
	return UpgradeFinding{Rule: rule, Breaks: true, Message: fmt.Sprintf(format, args...)}
}

func anyBreaks(findings []UpgradeFinding) bool {
	return slices.ContainsFunc(findings, func(f UpgradeFinding) bool { return f.Breaks })
}

// checkUpgrades renders each newer chart with the release's own values, and compares that with the present version.
func (in *Inspector) checkUpgrades(ctx context.Context, found []outdated, concurrency int) (map[*spec.Release][]UpgradeFinding, error) {
	requestFor := in.offlineRequests()
	latest := map[*spec.Release]string{}
	var releases []*spec.Release
	for _, f := range found {
		latest[f.release] = f.Latest
		releases = append(releases, f.release)
	}
	all, err := forEachRelease(ctx, releases, concurrency, func(release *spec.Release) ([]UpgradeFinding, error) {
		present, err := requestFor(ctx, release)
		if err != nil {
			return nil, err
		}
		newer := present
		if newer.Chart, err = in.Charts.ForRelease(ctx, atVersion(release, latest[release])); err != nil {
			return nil, err
		}
		return in.checkUpgrade(ctx, release, present, newer)
	})
	findings := map[*spec.Release][]UpgradeFinding{}
	for i := range all {
		findings[releases[i]] = all[i]
	}
	return findings, err
}

// atVersion returns the release with another version of its chart, whatever tag, digest or lock file pins it.
func atVersion(release *spec.Release, version string) *spec.Release {
	moved := *release
	moved.Chart.Version = version
	moved.Chart.LockFile = ""
	name := moved.Chart.Name
	last := strings.LastIndex(name, "/") + 1
	if pin := strings.IndexAny(name[last:], ":@"); pin >= 0 {
		moved.Chart.Name = name[:last+pin]
	}
	return &moved
}

func (in *Inspector) checkUpgrade(ctx context.Context, release *spec.Release, present, newer render.Request) ([]UpgradeFinding, error) {
	findings, err := in.newlyUnused(ctx, release, present, newer)
	if err != nil {
		return nil, err
	}
	before, presentErr := in.trial(ctx, present)
	after, newerErr := in.trial(ctx, newer)
	switch {
	case newerErr != nil && presentErr != nil:
		findings = append(findings, breaks("does-not-render", "without a cluster, neither version renders: %v", newerErr))
	case newerErr != nil:
		findings = append(findings, breaks("does-not-render", "%v", newerErr))
	case presentErr != nil:
		findings = append(findings,
			breaks("does-not-render", "there is nothing to compare it with, as the present version fails: %v", presentErr))
	default:
		findings = append(findings, compareTrials(before, after)...)
	}
	for i := range findings {
		findings[i].Message = in.Masker.For(release.Name).Mask(findings[i].Message)
	}
	return findings, context.Cause(ctx)
}

// newlyUnused finds the values that the present chart reads and the newer one does not.
func (in *Inspector) newlyUnused(ctx context.Context, release *spec.Release, present, newer render.Request) ([]UpgradeFinding, error) {
	dropped, err := unused.Dropped(present.Chart, newer.Chart, present.Inputs.Values, otherReaders(newer)...)
	// A chart whose templates cannot be read does not render either, which is a finding of its own.
	if err != nil || len(dropped) == 0 {
		return nil, nil
	}
	stack, err := in.Files.Stack(ctx, release)
	if err != nil {
		return nil, err
	}
	setItems, err := values.Stack{Sets: stack.Sets}.Explain()
	var findings []UpgradeFinding
	for _, path := range dropped {
		for _, at := range slices.Concat(placesInFiles(stack.Layers, path), placesInSetItems(setItems, path)) {
			findings = append(findings, breaks("unused-value", "%s: it no longer reads the value %s", at, path))
		}
	}
	return findings, err
}

// trial is what one version of a chart renders, without what differs at each render.
type trial struct {
	objects []manifest.Object
	crds    []manifest.Object
}

func (in *Inspector) trial(ctx context.Context, request render.Request) (trial, error) {
	var renders [2][]manifest.Object
	var crds string
	for i := range renders {
		rendered, err := render.Render(ctx, request)
		if err != nil {
			return trial{}, err
		}
		if renders[i], err = manifest.Parse(rendered.Manifest); err != nil {
			return trial{}, err
		}
		crds = rendered.CRDs
		in.Masker.AddObjects(renders[i])
	}
	parsed, err := manifest.Parse(crds)
	return trial{objects: compare.WithoutRandomFields(renders[0], renders[1], request.ID.Namespace), crds: parsed}, err
}

func compareTrials(before, after trial) []UpgradeFinding {
	stays := map[manifest.Key]manifest.Object{}
	for _, object := range after.objects {
		stays[object.Key()] = object
	}
	var breaking, images []UpgradeFinding
	for _, was := range before.objects {
		is, found := stays[was.Key()]
		if !found {
			inCRDDir := slices.ContainsFunc(after.crds, func(crd manifest.Object) bool { return crd.Key() == was.Key() })
			if !was.Kept() && !inCRDDir && gate.ManifestShowsLoss(was) {
				breaking = append(breaking, breaks("destroys-data", "it drops %s, which may hold data", was.Key()))
			}
			continue
		}
		if paths, certain := immutable.Suspects(was, is); certain {
			breaking = append(breaking, breaks("immutable", "in %s, %s cannot be changed in place", was.Key(), strings.Join(paths, ", ")))
		}
		for _, image := range objects.Images(was, is) {
			message := fmt.Sprintf("%s %s, container %s: %s → %s", image.Kind, image.Name, image.Container, image.From, image.To)
			images = append(images, UpgradeFinding{Rule: "image", Message: message})
		}
	}
	return slices.Concat(breaking, changedCRDs(before.crds, after.crds), images)
}

func changedCRDs(before, after []manifest.Object) []UpgradeFinding {
	var names []string
	for _, crd := range diff.Compare(before, after) {
		names = append(names, crd.Name)
	}
	if len(names) == 0 {
		return nil
	}
	return []UpgradeFinding{{Rule: "crds", Message: "its crds/ changes in " + phrase.List(names, 5) + "; see upgradeCRDs"}}
}

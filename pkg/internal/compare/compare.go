// Package compare finds how two sets of rendered releases differ: those of two environments, or of two commits.
// It does no I/O, and all that it returns is masked.
package compare

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/redact"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/internal/ui/diff"
	"github.com/helmright/helmright/pkg/report"
)

// Release is a release as one side renders it.
type Release struct {
	spec.ID
	// Chart is as the file names it, and safe to print.
	Chart, Version string
	// Values is as JSON would decode it, with int64 for whole numbers.
	Values  map[string]any
	Objects []manifest.Object
	// Digest, if it is not empty, is the same for releases that are rendered from the same input.
	Digest        string
	SuppressLines []string
}

// Comparer says how releases are compared.
type Comparer struct {
	Masker  *redact.Masker
	Printer *diff.Printer
	// Manifests adds the objects to each release's diff.
	Manifests bool
	// Elsewhere is set if the sides are meant to be in different namespaces or clusters, as environments are.
	Elsewhere bool
}

// Releases compares the sides. The result is in the order of to, followed by what only from has.
func (c Comparer) Releases(from, to []Release) ([]report.ComparedRelease, error) {
	pairs := pairUp(from, to, c.Elsewhere)
	changes := make([][]diff.Change, len(pairs))
	// One release's plain password may turn up in another's diff, so all are learned first.
	for i, p := range pairs {
		from, to := cmp.Or(p.from, &Release{}), cmp.Or(p.to, &Release{})
		if from.Digest == "" || from.Digest != to.Digest {
			changes[i] = diff.Compare(from.Objects, to.Objects)
		}
		c.Masker.AddFormer(from.Values, to.Values)
		c.Masker.AddFormer(to.Values, from.Values)
		diff.LearnFormerSecrets(c.Masker, changes[i])
	}
	compared := make([]report.ComparedRelease, len(pairs))
	for i, p := range pairs {
		var err error
		if compared[i], err = c.release(p, changes[i]); err != nil {
			return nil, fmt.Errorf("release %s: %w", cmp.Or(p.to, p.from).ID, err)
		}
	}
	return compared, nil
}

func (c Comparer) release(p pair, changes []diff.Change) (report.ComparedRelease, error) {
	either := cmp.Or(p.to, p.from)
	printer := c.Printer.For(either.Name)
	compared := report.ComparedRelease{
		Name: c.Masker.MaskName(either.Name), From: c.declared(p.from), To: c.declared(p.to),
		Values: []report.ValueChange{}, Changes: make([]report.Change, len(changes)),
	}
	for i, change := range changes {
		compared.Changes[i] = change.Change
		compared.Changes[i].Name = c.Masker.MaskName(change.Name)
	}
	switch {
	case p.from == nil:
		compared.Difference = report.OnlyTo
	case p.to == nil:
		compared.Difference = report.OnlyFrom
	default:
		compared.Difference = report.Same
		compared.Values = printer.Values(p.from.Values, p.to.Values)
		if len(compared.Values)+len(changes) > 0 || p.from.Chart != p.to.Chart || p.from.Version != p.to.Version {
			compared.Difference = report.Differs
		}
	}
	var err error
	compared.Diff, err = printer.ValuesText(compared.Values)
	if err != nil || !c.Manifests {
		return compared, err
	}
	objects, err := printer.Text(inNamespace(changes, cmp.Or(either.Namespace, "default")), either.SuppressLines)
	compared.Diff += objects
	return compared, err
}

// inNamespace has the headings of a diff name the release's namespace for the objects that name none.
func inNamespace(changes []diff.Change, namespace string) []diff.Change {
	place := func(object *manifest.Object) *manifest.Object {
		if object == nil {
			return nil
		}
		placed := *object
		placed.Namespace = cmp.Or(placed.Namespace, namespace)
		return &placed
	}
	placed := make([]diff.Change, len(changes))
	for i, change := range changes {
		change.Before = place(change.Before)
		change.After = place(change.After)
		placed[i] = change
	}
	return placed
}

func (c Comparer) declared(release *Release) *report.Declared {
	if release == nil {
		return nil
	}
	return &report.Declared{
		Namespace: c.Masker.MaskName(release.Namespace), Context: release.Context, Chart: release.Chart, Version: release.Version,
	}
}

// pair is a release on both sides. Either may be nil.
type pair struct{ from, to *Release }

// pairUp matches releases by context, namespace and name. If they may be elsewhere, it then
// matches the rest by fewer of those fields, where only one release on each side fits.
func pairUp(from, to []Release, elsewhere bool) []pair {
	pairs := make([]pair, len(to))
	for i := range to {
		pairs[i].to = &to[i]
	}
	left := make([]*Release, len(from))
	for i := range from {
		left[i] = &from[i]
	}
	left = match(pairs, left, func(id spec.ID) spec.ID { return id })
	if elsewhere {
		left = match(pairs, left, func(id spec.ID) spec.ID { return spec.ID{Namespace: id.Namespace, Name: id.Name} })
		left = match(pairs, left, func(id spec.ID) spec.ID { return spec.ID{Context: id.Context, Name: id.Name} })
		left = match(pairs, left, func(id spec.ID) spec.ID { return spec.ID{Name: id.Name} })
	}
	for _, release := range left {
		pairs = append(pairs, pair{from: release})
	}
	return pairs
}

// match completes each open pair whose key belongs to no other open pair and to just one release of left.
// It returns the unmatched releases.
func match(pairs []pair, left []*Release, key func(spec.ID) spec.ID) []*Release {
	open := map[spec.ID][]*pair{}
	waiting := map[spec.ID]int{}
	for i, p := range pairs {
		if p.from == nil {
			open[key(p.to.ID)] = append(open[key(p.to.ID)], &pairs[i])
		}
	}
	for _, release := range left {
		waiting[key(release.ID)]++
	}
	return slices.DeleteFunc(left, func(release *Release) bool {
		candidates := open[key(release.ID)]
		unique := len(candidates) == 1 && waiting[key(release.ID)] == 1
		if unique {
			candidates[0].from = release
		}
		return unique
	})
}

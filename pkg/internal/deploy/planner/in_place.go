package planner

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/deploy/objects"
	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/gate"
	"github.com/helmright/helmright/pkg/internal/kube/immutable"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/report"
)

// attempts gives each object as the revisions since the last good one had it, for a release that is not deployed.
func (d *draft) attempts() map[manifest.Key][]kube.Object {
	if d.contents == nil || d.Rendered == nil || d.Found.Status == spec.Deployed {
		return nil
	}
	// A manifest that cannot be parsed is an error where it is written.
	stored, _ := d.contents.parser.Stored(d.contents.before[objects.Manifest])
	attempts := map[manifest.Key][]kube.Object{}
	for _, object := range stored {
		attempts[object.Key()] = append(attempts[object.Key()], object)
	}
	return attempts
}

// suspects lists the paths at which the change may be refused. After a failure, the live object may be that of any attempt.
func (p prober) suspects(c change.Change) (paths []string, certain bool) {
	if c.Before != nil {
		paths, certain = immutable.Suspects(*c.Before, *c.After)
	}
	for _, attempt := range p.attempts[c.Key] {
		more, _ := immutable.Suspects(attempt.Object, *c.After)
		paths = append(paths, slices.DeleteFunc(more, func(path string) bool { return slices.Contains(paths, path) })...)
	}
	return paths, certain
}

// asksInPlace reports whether the server is asked about the change. The write replaces only what the diff has shown,
// so it is asked about everything that may be replaced. It is not for a reinstall, which is too much for a custom resource's rule.
func (p prober) asksInPlace(c change.Change) bool {
	paths, _ := p.suspects(c)
	return len(paths) > 0 || c.MayReplace(p.step.Options)
}

// probeInPlace asks the server where the user may, and otherwise goes by what is certain. live is nil if it could not be read.
func (p prober) probeInPlace(ctx context.Context, c change.Change, live *unstructured.Unstructured) change.Change {
	if !p.asksInPlace(c) || live != nil && live.GetDeletionTimestamp() != nil {
		return c
	}
	paths, certain := p.suspects(c)
	c.Facts.Immutable = change.Immutable{Known: true, Refused: certain, Paths: paths}
	if live != nil {
		// Options that contradict each other are a finding of their own.
		serverSide, _ := helm.AppliesServerSide(p.step.Options, p.step.Found)
		c.Facts.Immutable = p.objects.TryInPlace(ctx, p.updateOf(c, live), serverSide, c.Facts.Immutable)
	}
	if c.Facts.Immutable.Refused && c.MayRecreate(p.step.Options) {
		c.Facts.Loss, _ = p.objects.Loss(ctx, gate.Deletion{Object: p.placed(*c.After), Live: live, Orphan: c.Orphans(p.step.Options)})
	}
	return c
}

func (p prober) updateOf(c change.Change, live *unstructured.Unstructured) helm.Update {
	step := p.step
	update := helm.Update{
		Release: step.ID, Options: step.Options, Tried: p.attempts[c.Key], Wanted: p.placed(*c.After), Live: live,
		Plain: step.Decision.Action == report.Upgrade,
	}
	if c.Before != nil {
		update.Good = p.placed(*c.Before)
	}
	if at := slices.IndexFunc(step.Drift, func(drift change.Change) bool { return drift.Key == c.Key }); at >= 0 {
		update.Drift = step.Drift[at]
	}
	return update
}

// probeUnchanged returns a change for each object that has none in the manifests, and is recreated all the same.
// A failed revision or a person has then made it anew with other immutable fields.
func (p prober) probeUnchanged(ctx context.Context) []change.Change {
	step := p.step
	if p.contents == nil || step.Rendered == nil || step.Found.Status == spec.Absent || !(change.Change{}).MayRecreate(step.Options) {
		return nil
	}
	listed := map[manifest.Key]bool{}
	for _, c := range step.Changes {
		listed[c.Key] = true
	}
	// A manifest that cannot be parsed has failed the draft.
	wanted, _ := p.contents.parser.Wanted(step.Rendered.Manifest)
	wanted = slices.DeleteFunc(kube.Distinct(wanted), func(object kube.Object) bool { return listed[object.Key()] })
	changes := make([]change.Change, len(wanted))
	kube.Parallel(len(wanted), func(i int) {
		c := step.NewChange(change.Chart, &wanted[i].Object, &wanted[i].Object)
		if !p.asksInPlace(c) {
			return
		}
		if live, _ := p.objects.Get(ctx, wanted[i]); live != nil {
			changes[i] = p.probeInPlace(ctx, c.WithLive(live), live)
			before, after := helm.AdoptionSides(wanted[i], live)
			changes[i].Before, changes[i].After = &before, &after
		}
	})
	return slices.DeleteFunc(changes, func(c change.Change) bool { return !c.Facts.Immutable.Refused })
}

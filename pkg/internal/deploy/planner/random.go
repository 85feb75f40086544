package planner

import (
	"context"
	"reflect"
	"slices"

	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/helm/render"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/ui/diff"
)

func identical(a, b *render.Rendered) bool {
	return a.Manifest == b.Manifest && a.CRDs == b.CRDs && a.Hooks.Stream(storage.EveryHook) == b.Hooks.Stream(storage.EveryHook)
}

// inManifest is the hook of a field that is in no hook.
const inManifest = -1

// field is a place in a render.
type field struct {
	// hook is an index into the render's hooks, or inManifest.
	hook             int
	kind, name, path string
}

// difference is where another render differs from one. The zero value is nowhere.
type difference struct {
	fields []field
	// otherObjects is set if the two do not even have the same objects, so that fields is incomplete.
	otherObjects bool
	// other is the other render, unless err says why there is none.
	other *render.Rendered
	err   error
}

// differenceOf pairs objects by their position, as their names may be random too. The fields bear the names that a gives them.
func differenceOf(a, b *render.Rendered) difference {
	found := difference{other: b}
	compare := func(hook int, stream, other string) {
		if stream == other {
			return
		}
		ours, ourErr := manifest.Parse(stream)
		theirs, theirErr := manifest.Parse(other)
		if ourErr != nil || theirErr != nil || len(ours) != len(theirs) {
			found.otherObjects = true
			return
		}
		for i, object := range ours {
			for _, path := range diff.Paths(object, theirs[i]) {
				found.fields = append(found.fields, field{hook, object.Kind, object.Name, path})
			}
		}
	}
	compare(inManifest, a.Manifest, b.Manifest)
	if len(a.Hooks) != len(b.Hooks) {
		found.otherObjects = true
		return found
	}
	for i, hook := range a.Hooks {
		compare(i, hook.Manifest, b.Hooks[i].Manifest)
	}
	return found
}

// randomFields is the one way in which random fields are found: it renders once more, and sees what differs.
func (d *drafter) randomFields(ctx context.Context, rendered *render.Rendered) difference {
	random, known := d.random[rendered]
	if known {
		return random
	}
	again, err := d.render(ctx, rendered.Revision)
	random = difference{err: err}
	if err == nil {
		random = differenceOf(rendered, again)
	}
	d.random[rendered] = random
	return random
}

// names describes the fields in the manifest, and those in the hooks that the filter picks.
func (found difference) names(rendered *render.Rendered, filter storage.HookFilter) []string {
	if found.otherObjects {
		return []string{"the list of objects"}
	}
	var names []string
	for _, f := range found.fields {
		if f.hook == inManifest || rendered.Hooks[f.hook:f.hook+1].Stream(filter) != "" {
			names = append(names, f.kind+" "+f.name+" "+f.path)
		}
	}
	return names
}

func (found difference) inHook(object manifest.Object, path string) bool {
	return slices.ContainsFunc(found.fields, func(f field) bool {
		return f.hook != inManifest && f.kind == object.Kind && f.name == object.Name && f.path == path
	})
}

// findSteadyHooks notes which of the hook objects that may have to be kept can be brought up to date.
func (d *drafter) findSteadyHooks(ctx context.Context, rendered *render.Rendered) {
	for i, hook := range rendered.Hooks {
		if !helm.MayBePatched(hook) {
			continue
		}
		random := d.randomFields(ctx, rendered)
		if random.err == nil && !random.otherObjects && !slices.ContainsFunc(random.fields, func(f field) bool { return f.hook == i }) {
			rendered.SteadyHooks = append(rendered.SteadyHooks, hook.Manifest)
		}
	}
}

// sameButForRandomFields reports whether the new render differs from an approved one only where any two differ.
func (d *drafter) sameButForRandomFields(ctx context.Context, approved *render.Rendered, approvedFrom source) bool {
	if identical(approved, d.Rendered) {
		return true
	}
	// A random field may hide a real change to the same field, so what went into both must be the same.
	if !slices.Equal(approved.LookedUp, d.Rendered.LookedUp) || !reflect.DeepEqual(approvedFrom.inputs, d.inputs) {
		return false
	}
	changed := differenceOf(d.Rendered, approved)
	if changed.otherObjects || approved.CRDs != d.Rendered.CRDs {
		return false
	}
	random := d.randomFields(ctx, d.Rendered)
	return !slices.ContainsFunc(changed.fields, func(f field) bool { return !slices.Contains(random.fields, f) })
}

package plan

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

// field is a place in a render. Objects are told by their position, as their names may be random too.
type field struct {
	object int
	path   string
}

// differences lists the fields in which two renders differ. alike is false if they do not even have the same objects.
func differences(a, b *render.Rendered, hooks storage.HookFilter) (fields []field, objects []manifest.Object, alike bool) {
	objects, firstErr := manifest.Parse(a.Manifest + "\n" + a.Hooks.Stream(hooks))
	others, secondErr := manifest.Parse(b.Manifest + "\n" + b.Hooks.Stream(hooks))
	if firstErr != nil || secondErr != nil || len(objects) != len(others) {
		return nil, nil, false
	}
	for i := range objects {
		for _, path := range diff.Paths(objects[i], others[i]) {
			fields = append(fields, field{i, path})
		}
	}
	return fields, objects, true
}

// nameUnstableFields renders once more, to see what changes although nothing else has.
func (b *stepBuilder) nameUnstableFields(ctx context.Context, rendered *render.Rendered) {
	again, err := b.render(ctx, rendered.Revision)
	if err != nil {
		return // the render that counts has succeeded
	}
	fields, objects, alike := differences(rendered, again, b.hookFilter())
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = objects[f.object].Kind + " " + objects[f.object].Name + " " + f.path
	}
	if !alike {
		names = []string{"the list of objects"}
	}
	if len(names) > 0 {
		b.noticef("the chart renders differently each time, so every run upgrades it; unstable: %s. "+
			"Give these fixed values, or have the chart keep them with `lookup`", shortList(names))
	}
}

// findSteadyHooks notes which of the hook objects that may have to be kept can be brought up to date.
func (b *stepBuilder) findSteadyHooks(ctx context.Context, rendered *render.Rendered) {
	var kept []string
	for i, hook := range rendered.Hooks.Manifests() {
		if helm.MayBePatched(rendered.Hooks[i]) {
			kept = append(kept, hook)
		}
	}
	if len(kept) == 0 {
		return
	}
	again, err := b.render(ctx, rendered.Revision)
	if err != nil {
		return // then none is known to be steady
	}
	for _, hook := range again.Hooks.Manifests() {
		if slices.Contains(kept, hook) {
			rendered.SteadyHooks = append(rendered.SteadyHooks, hook)
		}
	}
}

// sameButForRandomFields reports whether a new render differs from the approved one only where any two differ.
func (b *stepBuilder) sameButForRandomFields(ctx context.Context, step Step) bool {
	approved := step.Rendered
	if identical(approved, b.Rendered) {
		return true
	}
	// A random field may hide a real change to the same field, so what went into both must be the same.
	if !slices.Equal(approved.LookedUp, b.Rendered.LookedUp) || !reflect.DeepEqual(step.Inputs, b.Inputs) {
		return false
	}
	changed, _, alike := differences(approved, b.Rendered, storage.EveryHook)
	if !alike || approved.CRDs != b.Rendered.CRDs {
		return false
	}
	again, err := b.render(ctx, b.Rendered.Revision)
	if err != nil {
		return false
	}
	unstable, _, _ := differences(b.Rendered, again, storage.EveryHook)
	return !slices.ContainsFunc(changed, func(f field) bool { return !slices.Contains(unstable, f) })
}

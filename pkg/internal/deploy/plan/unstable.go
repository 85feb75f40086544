package plan

import (
	"context"
	"reflect"
	"slices"
	"strings"

	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/ui/diff"
)

var everyHook = helm.HookFilter{Install: true, Upgrade: true, Test: true, Other: true}

func identical(a, b *helm.Rendered) bool {
	return a.Manifest == b.Manifest && a.CRDs == b.CRDs && everyHook.Stream(a.Hooks) == everyHook.Stream(b.Hooks)
}

// field is a place in a render. Objects are told by their position, as their names may be random too.
type field struct {
	object int
	path   string
}

// differences lists the fields in which two renders differ. alike is false if they do not even have the same objects.
func differences(a, b *helm.Rendered, hooks helm.HookFilter) (fields []field, objects []manifest.Object, alike bool) {
	objects, firstErr := manifest.Parse(a.Manifest + "\n" + hooks.Stream(a.Hooks))
	others, secondErr := manifest.Parse(b.Manifest + "\n" + hooks.Stream(b.Hooks))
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
func (e *examination) nameUnstableFields(ctx context.Context, rendered *helm.Rendered) {
	again, err := e.render(ctx, rendered.Revision)
	if err != nil {
		return // the render that counts has succeeded
	}
	fields, objects, alike := differences(rendered, again, e.hookFilter())
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = objects[f.object].Kind + " " + objects[f.object].Name + " " + f.path
	}
	if !alike {
		names = []string{"the list of objects"}
	}
	if len(names) > 0 {
		e.noticef("the chart renders differently each time, so every run upgrades it; unstable: %s. "+
			"Give these fixed values, or have the chart keep them with `lookup`", some(names))
	}
}

// findSteadyHooks tells a recovery which of the hook objects that it has to keep it may bring up to date.
func (e *examination) findSteadyHooks(ctx context.Context, rendered *helm.Rendered) {
	var kept []string
	for _, hook := range rendered.Hooks {
		if strings.Contains(hook.Manifest, "helm.sh/resource-policy") {
			kept = append(kept, hook.Manifest)
		}
	}
	if len(kept) == 0 {
		return
	}
	again, err := e.render(ctx, rendered.Revision)
	if err != nil {
		return // then none is known to be steady
	}
	for _, hook := range again.Hooks {
		if slices.Contains(kept, hook.Manifest) {
			rendered.SteadyHooks = append(rendered.SteadyHooks, hook.Manifest)
		}
	}
}

// sameButForChance reports whether a new render differs from the approved one only where any two differ.
func (e *examination) sameButForChance(ctx context.Context, step *Step) bool {
	approved := step.Rendered
	if identical(approved, e.Rendered) {
		return true
	}
	// A random field may hide a real change to the same field, so what went into both must be the same.
	if !slices.Equal(approved.LookedUp, e.Rendered.LookedUp) || !reflect.DeepEqual(step.Inputs, e.Inputs) {
		return false
	}
	changed, _, alike := differences(approved, e.Rendered, everyHook)
	if !alike || approved.CRDs != e.Rendered.CRDs {
		return false
	}
	again, err := e.render(ctx, e.Rendered.Revision)
	if err != nil {
		return false
	}
	unstable, _, _ := differences(e.Rendered, again, everyHook)
	return !slices.ContainsFunc(changed, func(f field) bool { return !slices.Contains(unstable, f) })
}

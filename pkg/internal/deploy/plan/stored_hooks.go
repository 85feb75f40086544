package plan

import (
	"context"
	"errors"
	"slices"

	"github.com/helmright/helmright/pkg/internal/helm/render"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/ui/diff"
)

// laterHooks picks the hooks that Helm runs from the stored record, at an uninstall or a rollback.
var laterHooks = storage.HookFilter{Other: true}

// compareLaterHooks adds the changes to delete and rollback hooks, apart from what differs in them between any two renders.
func (b *stepBuilder) compareLaterHooks(ctx context.Context, rendered *render.Rendered) error {
	_, storedHooks := b.history.Baseline()
	stored, wanted := storedHooks.Stream(laterHooks), rendered.Hooks.Stream(laterHooks)
	if !b.hookFilter().Upgrade || b.hookFilter().Other || stored == wanted {
		return nil
	}
	again, err := b.render(ctx, rendered.Revision)
	if err != nil {
		return err
	}
	parser := b.cluster.Parser(b.expected, b.ID.Namespace)
	before, beforeErr := parser.Stored(stored)
	after, afterErr := parser.Wanted(wanted)
	twins, twinsErr := parser.Wanted(again.Hooks.Stream(laterHooks))
	if err := errors.Join(beforeErr, afterErr, twinsErr); err != nil {
		return err
	}
	// Hooks are told by their position, as their names may be random too.
	for i := range min(len(before), len(after), len(twins)) {
		random := diff.Paths(after[i].Object, twins[i].Object)
		if !slices.ContainsFunc(diff.Paths(before[i].Object, after[i].Object), func(path string) bool { return !slices.Contains(random, path) }) {
			before[i] = after[i]
		}
	}
	for _, c := range diff.Compare(kube.Manifests(before), kube.Manifests(after)) {
		// One that an upgrade runs too is listed already.
		if !slices.ContainsFunc(b.Changes, func(known diff.Change) bool { return keyOf(known) == keyOf(c) }) {
			b.Changes = append(b.Changes, c)
		}
	}
	return nil
}

package deploy

import (
	"context"
	"path/filepath"
	"sync"

	"github.com/helmright/helmright/pkg/internal/kube/lease"
	"github.com/helmright/helmright/pkg/internal/source/worktree"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// provenanceOf returns a function that says who makes this run, and from which commit.
// It looks at the checkout when it is first called, so a run that writes nothing pays nothing.
func provenanceOf(ctx context.Context, holder lease.Holder, state *spec.State) func() spec.Provenance {
	return sync.OnceValue(func() spec.Provenance {
		from := spec.Provenance{Run: holder.ID, User: holder.User, Job: holder.Job}
		// A remote file, a saved plan and --from-cluster have no checkout.
		if len(state.Files) > 0 && filepath.IsAbs(state.Files[0].Path) {
			from.Commit, from.Dirty = worktree.Describe(ctx, filepath.Dir(state.Files[0].Path))
		}
		return from
	})
}

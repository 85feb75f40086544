package planner

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/Masterminds/semver/v3"

	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/once"
	"github.com/helmright/helmright/pkg/internal/source/worktree"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// surroundings is what the consequences of one release depend on, outside that release.
type surroundings struct {
	order      plan.Order
	neighbours []neighbour
	// checkout is the folder of the release file, or is empty.
	checkout string
	// behind holds what worktree.Behind has said of each deployed commit.
	behind once.Map[string, string]
}

// foreseeAll ends the fourth phase. It finds out what the probed drafts would do to the cluster as it is now.
func (p *Planner) foreseeAll(ctx context.Context, state *spec.State, order plan.Order, drafts []draft) []draft {
	p.around.order = order
	if len(state.Files) > 0 && filepath.IsAbs(state.Files[0].Path) {
		p.around.checkout = filepath.Dir(state.Files[0].Path)
	}
	foreseen := slices.Clone(drafts)
	kube.Parallel(len(foreseen), func(i int) { p.foresee(ctx, &foreseen[i]) })
	// Whether a workload gets new pods anyway is known only now.
	p.around.neighbours = neighboursOf(foreseen)
	kube.Parallel(len(foreseen), func(i int) { p.findStaleReaders(&foreseen[i]) })
	return foreseen
}

// foresee finds the consequences that depend on no other release.
func (p *Planner) foresee(ctx context.Context, d *draft) {
	if !d.Writes() || d.failed() {
		return
	}
	d.findOverwrites(ctx)
	d.findLeftClaims(ctx)
	if d.Rendered == nil || !p.Settings.Mode.FollowsFiles() {
		return
	}
	live := &d.Facts.Live
	if d.past.chart == d.Chart.Name && isLower(d.Chart.Version, d.past.version) {
		live.NewerChart = d.past.version
	}
	if p.around.checkout == "" {
		return
	}
	live.Commit, _ = p.around.behind.Do(ctx, d.past.commit, func() (string, error) {
		return worktree.Behind(ctx, p.around.checkout, d.past.commit), nil
	})
	if live.Commit != "" {
		live.NewerCommit = d.past.commit
	}
}

func isLower(version, other string) bool {
	own, ownErr := semver.NewVersion(version)
	others, otherErr := semver.NewVersion(other)
	return ownErr == nil && otherErr == nil && own.LessThan(others)
}

// findLeftClaims looks at each StatefulSet that goes, or that is made anew and may name its claims otherwise.
func (d *draft) findLeftClaims(ctx context.Context) {
	deletes := func(key manifest.Key) bool {
		c, _ := d.ChangeOf(key)
		return c.Op == change.Delete
	}
	for _, c := range d.Changes {
		goes := c.Op == change.Delete || c.Op == change.Replace || c.Op == change.Reinstall
		if c.Key.Kind != "StatefulSet" || c.Origin != change.Chart || c.Before == nil || !goes || c.Facts.Loss.Any() {
			continue
		}
		claims, err := d.cluster.Objects.ClaimsLeft(ctx, *c.Before, c.After)
		if err != nil {
			d.Facts.Live.Unread = cmp.Or(d.Facts.Live.Unread, "find the claims of "+c.Key.String()+": "+err.Error())
		}
		claims = slices.DeleteFunc(claims, func(name string) bool {
			return deletes(manifest.Key{Kind: "PersistentVolumeClaim", Namespace: c.Key.Namespace, Name: name})
		})
		if len(claims) > 0 && !deletes(manifest.Key{Kind: "Namespace", Name: c.Key.Namespace}) {
			d.Facts.Live.LeftClaims = append(d.Facts.Live.LeftClaims, plan.LeftClaims{Set: c.Key, Claims: claims})
		}
	}
}

package planner

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/helmright/helmright/pkg/internal/deploy/decide"
	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/deploy/rollback"
	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/helm/render"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/report"
)

// RollbackTarget chooses the revision that a release returns to. The step has Found set.
type RollbackTarget func(ctx context.Context, step plan.Step) (rollback.Target, error)

// rollback plans from the release's records alone: it needs no chart and no secret store.
func (d *drafter) rollback(ctx context.Context) error {
	wait := d.Decision.Wait
	d.Decision = decide.Decision{Action: report.None}
	target, err := d.planner.RollbackTarget(ctx, d.Step)
	if err != nil {
		return err
	}
	if target.Revision == 0 {
		d.stay(target)
		return nil
	}
	d.target, err = d.cluster.Records.Record(ctx, storage.RecordID{Namespace: d.ID.Namespace, Release: d.ID.Name, Revision: target.Revision})
	if err != nil {
		return fmt.Errorf("read revision %d: %w", target.Revision, err)
	}
	content, err := d.target.Content()
	if err != nil {
		return err
	}
	if err := d.discover(ctx); err != nil {
		return err
	}
	d.Decision = decide.Decision{Action: report.Rollback, Wait: wait}
	d.Cause = cmp.Or(target.Reason, fmt.Sprintf("back to revision %d", target.Revision))
	d.Target = target.Revision
	d.Chart = plan.Chart{Name: d.target.Chart.Metadata.Name, Version: d.target.Chart.Metadata.Version}
	d.Rendered = &render.Rendered{
		Revision: d.Found.Revision + 1, Manifest: content.Manifest, Hooks: content.Hooks, Notes: content.Notes,
		Chart: content.Chart, Values: content.Values,
	}
	return d.compareRollback()
}

// stay is for a release that does not go back.
func (d *drafter) stay(target rollback.Target) {
	d.Reason = target.Reason
	if target.Warning {
		d.Facts.RollbackSkipped = target.Reason
	}
	if d.Found.Suspension.Holds(time.Now()) {
		d.Decision.Suspended = true
		d.Reason = d.Found.Suspension.String()
	}
}

func (d *drafter) compareRollback() error {
	after, parser, err := d.read(d.Rendered, d.Rendered.Manifest)
	if err != nil {
		return err
	}
	// What the newest revision wrote is what a rollback undoes, even if that revision failed.
	before, err := parser.Stored(d.history.ManifestsSinceLastGood())
	if err != nil {
		return err
	}
	d.noteUncompared(d.Rendered.Hooks.Stream(storage.EveryHook))
	d.Changes = d.changes(change.Chart, kube.Manifests(kube.Distinct(before)), kube.Manifests(kube.Distinct(after)))
	d.noteContents(parser, d.Rendered)
	return d.markRecorded(parser)
}

package plan

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/helmright/helmright/pkg/internal/deploy/decide"
	"github.com/helmright/helmright/pkg/internal/helm/render"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/ui/diff"
	"github.com/helmright/helmright/pkg/report"
)

// RollbackTarget chooses the revision that a release returns to. With 0 it stays as it is. reason goes into the report.
type RollbackTarget func(ctx context.Context, step Step, history *storage.History) (revision int, reason string, err error)

// Target is the revision that a rollback returns to.
type Target struct {
	Revision            int
	Chart, ChartVersion string
}

// rollback plans from the release's records alone: it needs no chart and no secret store.
func (b *stepBuilder) rollback(ctx context.Context) error {
	wait := b.Decision.Wait
	b.Decision = decide.Decision{Action: report.None}
	revision, reason, err := b.rollbackTarget(ctx, b.Step, b.history)
	if b.Reason = reason; err != nil || revision == 0 {
		if b.Decision.Suspended = err == nil && b.Found.Suspension.Holds(time.Now()); b.Decision.Suspended {
			b.Reason = b.Found.Suspension.String()
		}
		return err
	}
	record, err := b.cluster.Record(ctx, storage.RecordID{Namespace: b.ID.Namespace, Release: b.ID.Name, Revision: revision})
	if err != nil {
		return fmt.Errorf("read revision %d: %w", revision, err)
	}
	content, err := record.Content()
	if err != nil {
		return err
	}
	if b.served, err = b.cluster.APIsSince(ctx, b.expect.since); err != nil {
		return err
	}
	b.cluster.LearnStoredSecrets(b.history.With(record), nil)
	b.expected, b.Decision = b.served, decide.Decision{Action: report.Rollback, Wait: wait}
	b.cause = cmp.Or(reason, fmt.Sprintf("back to revision %d", revision))
	b.Target = Target{Revision: revision, Chart: record.Chart.Metadata.Name, ChartVersion: record.Chart.Metadata.Version}
	b.Rendered = &render.Rendered{
		Revision: b.Found.Revision + 1, Manifest: content.Manifest, Hooks: content.Hooks, Notes: content.Notes, Chart: content.Chart, Values: content.Values,
	}
	after, parser, err := b.read(b.Rendered, content.Manifest)
	if err != nil {
		return err
	}
	// What the newest revision wrote is what a rollback undoes, even if that revision failed.
	before, err := parser.Stored(b.history.ManifestsSinceLastGood())
	if err != nil {
		return err
	}
	b.putAside(content.Hooks.Stream(storage.EveryHook))
	b.Changes = diff.Compare(kube.Manifests(kube.Distinct(before)), kube.Manifests(kube.Distinct(after)))
	b.noteContents(parser, b.Rendered)
	return nil
}

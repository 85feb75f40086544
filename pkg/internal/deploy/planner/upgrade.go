package planner

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/helmright/helmright/pkg/internal/helm/render"
	"github.com/helmright/helmright/pkg/internal/kube"
)

// prepareUpgrade returns nil if the deployed release is to stay as it is.
func (d *drafter) prepareUpgrade(ctx context.Context) (*render.Rendered, error) {
	census := d.startCensus(ctx)
	early := d.startNextRender(ctx)
	defer early.stop()
	// With the next number, a chart that prints .Release.Revision would never settle.
	same, err := d.render(ctx, d.Found.Revision)
	if err != nil {
		return nil, err
	}
	if err := d.compareAsStored(ctx, same); err != nil {
		return nil, err
	}
	if err := d.findDrift(ctx, same); err != nil {
		return nil, err
	}
	if err := d.findMissing(ctx, census); err != nil {
		return nil, err
	}
	d.decide(len(d.Changes)+len(d.Drift) > 0 || d.chartDiffers() || d.Facts.Reclaims)
	if !d.Writes() {
		d.noteContents(d.parser(d.expected), same)
		return nil, nil
	}
	next, err := d.nextRender(ctx, early)
	if err != nil {
		return nil, err
	}
	if identical(next, same) {
		d.random[next] = difference{}
		if len(d.Changes) > 0 {
			return next, nil
		}
		// The first comparison passed over crds/, as the release seemed to stay.
		return next, d.compare(ctx, next)
	}
	if err := d.keepPasswords(ctx, next); err != nil {
		return nil, err
	}
	d.Facts.RandomFields = d.randomFields(ctx, next).names(next, d.hookFilter())
	return next, d.compare(ctx, next)
}

// earlyRender is a render of the next revision that runs beside that of the present one.
type earlyRender struct {
	// apis is nil if none was started.
	apis     *kube.APIs
	rendered *render.Rendered
	running  errgroup.Group
	cancel   func()
}

// startNextRender starts one only if an upgrade is likely. A post-renderer may keep files, and so never runs beside itself.
func (d *drafter) startNextRender(ctx context.Context) *earlyRender {
	ctx, cancel := context.WithCancel(ctx)
	early := &earlyRender{cancel: cancel}
	likely := d.Writes() || d.chartDiffers() || !d.history.Newest().HasValues(d.inputs.Values)
	if !likely || d.inputs.Patches.PostRenderer != "" {
		return early
	}
	early.apis = d.expected
	renderer := d.cluster.Renderer
	request := d.renderRequest(d.Found.Revision + 1)
	early.running.Go(func() (err error) {
		early.rendered, err = renderer.Render(ctx, early.apis, request)
		return err
	})
	return early
}

func (e *earlyRender) stop() {
	e.cancel()
	_ = e.running.Wait() // nextRender has returned the error, if it matters
}

// nextRender takes the early render, unless the release has since been found to bring new kinds.
func (d *drafter) nextRender(ctx context.Context, early *earlyRender) (*render.Rendered, error) {
	if early.apis != d.expected {
		return d.render(ctx, d.Found.Revision+1)
	}
	if err := early.running.Wait(); err != nil {
		return nil, err
	}
	return early.rendered, d.ignoreChanges(ctx, early.rendered)
}

package planner

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/helm/render"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/helm/unused"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/internal/tracing"
	"github.com/helmright/helmright/pkg/report"
)

// expectation is how the cluster will have changed by the time a release starts.
type expectation struct {
	// mayChange is set if something runs first that may bring what the release lacks.
	mayChange bool
	// pendingCRDs lists the resources that its needs are known to bring.
	pendingCRDs []kube.Resource
	// since is the moment after which the cluster's APIs must have been read.
	since time.Time
}

// drafter fills in the draft of one release, which nobody else sees until it is done.
type drafter struct {
	draft
	planner *Planner
	history *storage.History
	expect  expectation
	// expected is what the cluster will serve when the release starts.
	expected *kube.APIs
	// target is the record that a rollback returns to.
	target *storage.Record
	// random holds what is known of the random fields of each render.
	random map[*render.Rendered]difference
	// keptPasswords names the generated keys of Secrets, which keep their live values and so cannot drift.
	keptPasswords []spec.DriftRule
	// crds is the last comparison of the chart's crds/, which every render of the release shares.
	crds crdOutcome
}

func (p *Planner) drafter(from draft, history *storage.History, expect expectation) *drafter {
	return &drafter{draft: from, planner: p, history: history, expect: expect, random: map[*render.Rendered]difference{}}
}

func (p *Planner) draftOne(ctx context.Context, from draft, history *storage.History, expect expectation) draft {
	return p.drafter(from, history, expect).build(ctx)
}

// build drafts the release from scratch. What goes wrong is left in the draft.
func (d *drafter) build(ctx context.Context) draft {
	ctx, span := tracing.Start(ctx, "plan", d.Name)
	defer func() { span.End(d.err) }()
	d.past = pastOf(d.history)
	d.fail(d.run(ctx))
	d.judge(d.planner.Settings)
	d.fail(d.learnStoredSecrets(ctx))
	return d.draft
}

func (d *drafter) run(ctx context.Context) error {
	settings := d.planner.Settings
	d.Found = d.history.Summary
	d.Decision = settings.Decide(d.Step, plan.DecisionFacts(d.Found, time.Now()))
	switch {
	case d.Decision.Suspended:
		d.Reason = d.Found.Suspension.String()
		return nil
	case settings.Mode == plan.Rollback:
		return d.rollback(ctx)
	case settings.Mode.Removes(d.Step):
		return d.removal(ctx)
	}
	err := d.gather(ctx)
	if err == nil {
		err = d.withSource(d.deployment(ctx))
	}
	if mayPassLater(err) && d.expect.mayChange {
		d.postpone(err)
		return nil
	}
	return err
}

// gather gets all that a render takes.
func (d *drafter) gather(ctx context.Context) (err error) {
	if d.chart, err = d.planner.Charts(ctx, d.release); err != nil {
		return d.withSource(err)
	}
	d.Chart = plan.Chart{Name: d.chart.Name, Version: d.chart.Version}
	if d.inputs, err = d.release.Inputs(spec.WithSecretsReadSince(ctx, d.expect.since)); err != nil {
		return err
	}
	return d.discover(ctx)
}

func (d *drafter) discover(ctx context.Context) (err error) {
	if d.served, err = d.cluster.Renderer.APIsSince(ctx, d.expect.since); err != nil {
		return err
	}
	d.expected = d.served.With(d.expect.pendingCRDs)
	return nil
}

func (d *drafter) parser(apis *kube.APIs) kube.Parser {
	return d.cluster.Renderer.Parser(apis, d.ID.Namespace)
}

func (d *drafter) withSource(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w (release declared at %s)", err, d.Source)
}

func (d *drafter) decide(differs bool) {
	facts := plan.DecisionFacts(d.Found, time.Now())
	facts.Differs = differs
	facts.Suspension = nil // it was found not to hold
	d.Decision = d.planner.Settings.Decide(d.Step, facts)
}

// postpone is for a chart that insists on finding something that an earlier release or hook may make.
func (d *drafter) postpone(cause error) {
	d.decide(true)
	d.Rendered, d.Changes, d.contents = nil, nil, nil
	d.Cause = "it is rendered when it starts"
	d.Facts.Postponed = cause.Error()
}

func (d *drafter) removal(ctx context.Context) error {
	destroys := d.planner.Settings.Mode == plan.Destroy
	switch {
	case !d.Writes():
		d.Reason = "not installed"
		return nil
	case d.planner.Settings.PurgeRecords:
		d.Cause = "records only; its objects stay"
		return nil
	case d.Undeclared:
		d.Cause = "pruned: no longer in the file"
	case !destroys:
		d.Cause = "installed: false"
	}
	if !d.history.ListsSecretValues() && !d.Undeclared && !destroys {
		// The diff shows what goes. The values serve only to mask it, so a release is removed even if they are broken.
		d.inputs, _ = d.release.Inputs(ctx)
	}
	if err := d.discover(ctx); err != nil {
		return err
	}
	parser := d.parser(d.served)
	d.noteContents(parser, nil)
	stored, err := parser.Stored(d.history.ManifestsSinceLastGood())
	if err != nil {
		return storage.WithPurgeAdvice(err, d.ID)
	}
	stored = slices.DeleteFunc(kube.Distinct(stored), func(object kube.Object) bool {
		kept := object.KeptOnUninstall()
		if kept {
			d.keptAtRemoval = append(d.keptAtRemoval, object.Key())
		}
		return kept
	})
	d.Changes = d.changes(change.Chart, kube.Manifests(stored), nil)
	return d.markRecorded(parser)
}

func (d *drafter) deployment(ctx context.Context) error {
	for _, miss := range unused.NearMisses(d.chart, d.inputs.Values) {
		d.Facts.NearMisses = append(d.Facts.NearMisses, fmt.Sprint(miss))
	}
	prepare := d.prepareAnew
	if d.Found.Status == spec.Deployed {
		prepare = d.prepareUpgrade
	}
	rendered, err := prepare(ctx)
	if err != nil {
		return err
	}
	if d.Verifies() {
		d.Reason = fmt.Sprintf("revision %d has not passed its checks (%s)", d.Found.Revision, d.Found.Unverified)
	}
	if rendered == nil {
		return d.inspectUnchanged(ctx)
	}
	rendered.ComparedCRDs = d.crds.toNote()
	d.Rendered = rendered
	d.findSteadyHooks(ctx, rendered)
	d.Cause = d.cause()
	return d.inspect(rendered)
}

// prepareAnew renders and compares an install or a recovery, which happens whatever the diff.
func (d *drafter) prepareAnew(ctx context.Context) (*render.Rendered, error) {
	rendered, err := d.render(ctx, d.Found.Revision+1)
	if err != nil {
		return nil, err
	}
	if err := d.keepPasswords(ctx, rendered); err != nil {
		return nil, err
	}
	return rendered, d.compare(ctx, rendered)
}

func (d *drafter) renderRequest(revision int) render.Request {
	return render.Request{
		ID: d.ID, Options: d.Options, Chart: d.chart, Inputs: d.inputs,
		History: d.history, Install: d.Decision.AsInstall, Revision: revision,
	}
}

func (d *drafter) render(ctx context.Context, revision int) (*render.Rendered, error) {
	rendered, err := d.cluster.Renderer.Render(ctx, d.expected, d.renderRequest(revision))
	if err != nil {
		return nil, err
	}
	return rendered, d.ignoreChanges(ctx, rendered)
}

func (d *drafter) chartDiffers() bool { return d.Found.ChartVersion != d.chart.Version }

// cause says why the release is written, where its changes do not.
func (d *drafter) cause() string {
	switch action := d.Decision.Action; {
	case action == report.Recover:
		return fmt.Sprintf("revision %d had the status %s", d.Found.Revision, d.Found.Status)
	case len(d.Changes) > 0 || d.Facts.Reclaims:
		return ""
	case action == report.Install:
		return "no objects"
	case d.chartDiffers():
		return "chart version changed"
	case len(d.Drift) == 0:
		return "sync"
	}
	return ""
}

package plan

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/helmright/helmright/pkg/internal/deploy/decide"
	"github.com/helmright/helmright/pkg/internal/helm/render"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/helm/unused"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/source/charts"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/internal/ui/diff"
	"github.com/helmright/helmright/pkg/report"
)

// expectedState is how the cluster will have changed by the time a release starts.
type expectedState struct {
	// mayChange is set if something runs first that may bring what the release lacks.
	mayChange bool
	// pendingCRDs lists the resources that its needs are known to bring.
	pendingCRDs []kube.Resource
	// since is the moment after which the cluster's APIs must have been read.
	since time.Time
}

// stepBuilder plans one release. It fills in a step of its own, which nobody else sees until it is done.
type stepBuilder struct {
	Step
	policy         Policy
	charts         func(context.Context, *spec.Release) (*charts.Chart, error)
	history        *storage.History
	expect         expectedState
	rollbackTarget RollbackTarget
	// served is what the cluster has, and expected what it will have.
	served, expected *kube.APIs
}

func (p *Planner) builder(step Step, history *storage.History, expect expectedState) *stepBuilder {
	return &stepBuilder{Step: step.blank(), policy: p.Policy, charts: p.Charts, history: history, expect: expect, rollbackTarget: p.RollbackTarget}
}

// build plans the release from scratch. What goes wrong is left in the step.
func (b *stepBuilder) build(ctx context.Context) Step {
	b.Err = b.run(ctx)
	return b.Step
}

// Facts gives what a decision needs to know of an observation.
func Facts(found storage.Summary) decide.Facts {
	return decide.Facts{
		Now: time.Now(), Status: found.Status, Suspension: found.Suspension,
		NeverDeployed: found.NeverDeployed, Leased: found.Leased, LastSignOfLife: found.Updated,
	}
}

// run fills in the step.
func (b *stepBuilder) run(ctx context.Context) error {
	b.Found = b.history.Summary
	b.Decision = decide.Decide(b.Release, Facts(b.history.Summary), b.policy.Policy)
	switch {
	case b.Decision.Suspended:
		b.Reason = b.history.Suspension.String()
		return nil
	case b.policy.Rollback:
		return b.rollback(ctx)
	case b.policy.Removes(b.Step):
		return b.removal(ctx)
	}
	if err := b.gather(ctx); errors.Is(err, spec.ErrUnresolvedReference) && b.expect.mayChange {
		b.postpone(err)
		return nil
	} else if err != nil {
		return err
	}
	for _, miss := range unused.NearMisses(b.Chart, b.Inputs.Values) {
		b.noticef("%s", miss)
	}
	err := b.deployment(ctx)
	if err == nil {
		err = b.checkHealth(ctx, b.cluster.Waiter())
	}
	if err != nil || b.Writes() {
		b.cluster.LearnStoredSecrets(b.history, b.Inputs.Values)
	}
	if _, missed := errors.AsType[render.LookupMissError](err); missed && b.expect.mayChange {
		b.postpone(err)
		return nil
	}
	return b.located(err)
}

// gather gets all that a render takes.
func (b *stepBuilder) gather(ctx context.Context) (err error) {
	if b.Chart, err = b.charts(ctx, b.Release); err != nil {
		return b.located(err)
	}
	if b.Inputs, err = b.Release.Inputs(spec.WithSecretsReadSince(ctx, b.expect.since)); err != nil {
		return err
	}
	if b.served, err = b.cluster.APIsSince(ctx, b.expect.since); err != nil {
		return err
	}
	b.expected = b.served.With(b.expect.pendingCRDs)
	return nil
}

func (b *stepBuilder) located(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w (release declared at %s)", err, b.Release.Source)
}

func (b *stepBuilder) decide(differs bool) {
	facts := Facts(b.history.Summary)
	facts.Differs, facts.Suspension = differs, nil // it was found not to hold
	b.Decision = decide.Decide(b.Release, facts, b.policy.Policy)
}

// postpone is for a chart that insists on finding something that an earlier release or hook may make.
func (b *stepBuilder) postpone(cause error) {
	b.decide(true)
	b.Rendered, b.Changes, b.Provisional = nil, nil, true
	b.cause, b.contents = "it is rendered when it starts", nil
	b.noticef("cannot be rendered until what runs before it has run: %v", cause)
}

func (b *stepBuilder) removal(ctx context.Context) error {
	switch {
	case !b.Writes():
		b.Reason = "not installed"
		return nil
	case b.policy.PurgeRecords:
		b.cause = "records only; its objects stay"
		return nil
	case b.Undeclared:
		b.cause = "pruned: no longer in the file"
	case !b.policy.Destroy:
		b.cause = "installed: false"
	}
	var present spec.Inputs
	if !b.history.ListsSecretValues() && !b.Undeclared && !b.policy.Destroy {
		// The diff shows what goes. The values serve only to mask it, so a release is removed even if they are broken.
		present, _ = b.Release.Inputs(ctx)
	}
	b.cluster.LearnStoredSecrets(b.history, present.Values)
	apis, err := b.cluster.APIsSince(ctx, b.expect.since)
	if err != nil {
		return err
	}
	parser := b.cluster.Parser(apis, b.ID.Namespace)
	b.noteContents(parser, nil)
	stored, err := parser.Stored(b.history.ManifestsSinceLastGood())
	if err != nil {
		return storage.WithPurgeAdvice(err, b.ID)
	}
	stored = slices.DeleteFunc(kube.Distinct(stored), func(object kube.Object) bool {
		kept := object.KeptOnUninstall()
		if kept {
			b.keptAtRemoval = append(b.keptAtRemoval, object.Key())
		}
		return kept
	})
	b.Changes = diff.Compare(kube.Manifests(stored), nil)
	return nil
}

func (b *stepBuilder) deployment(ctx context.Context) error {
	prepare := b.prepareAnew
	if b.Found.Status == spec.Deployed {
		prepare = b.prepareUpgrade
	}
	rendered, err := prepare(ctx)
	if err != nil || rendered == nil {
		return err
	}
	b.Rendered = rendered
	b.findSteadyHooks(ctx, rendered)
	if err := b.validate(rendered); err != nil {
		return err
	}
	if err := b.noteApplyMethod(); err != nil {
		return err
	}
	b.explain()
	return b.cluster.CheckRecord(rendered.Content(), b.Release.Options)
}

// prepareAnew renders and compares an install or a recovery, which happens whatever the diff.
func (b *stepBuilder) prepareAnew(ctx context.Context) (*render.Rendered, error) {
	rendered, err := b.render(ctx, b.Found.Revision+1)
	if err != nil {
		return nil, err
	}
	return rendered, b.compare(ctx, rendered)
}

// prepareUpgrade returns nil if the deployed release is to stay as it is.
func (b *stepBuilder) prepareUpgrade(ctx context.Context) (*render.Rendered, error) {
	// With the next number, a chart that prints .Release.Revision would never settle.
	same, err := b.render(ctx, b.Found.Revision)
	if err != nil {
		return nil, err
	}
	if err := b.compare(ctx, same); err != nil {
		return nil, err
	}
	if err := b.findDrift(ctx, same); err != nil {
		return nil, err
	}
	if b.decide(len(b.Changes)+len(b.Drift) > 0 || b.chartDiffers()); !b.Writes() {
		b.noteContents(b.cluster.Parser(b.expected, b.ID.Namespace), same)
		return nil, nil
	}
	next, err := b.render(ctx, b.Found.Revision+1)
	if err != nil || identical(next, same) {
		return next, err
	}
	b.nameUnstableFields(ctx, next)
	return next, b.compare(ctx, next)
}

func (b *stepBuilder) render(ctx context.Context, revision int) (*render.Rendered, error) {
	rendered, err := b.cluster.Render(ctx, b.expected, render.Request{
		ID: b.ID, Options: b.Release.Options, Chart: b.Chart, Inputs: b.Inputs,
		History: b.history, Install: b.Decision.AsInstall, Revision: revision,
	})
	if err != nil {
		return nil, err
	}
	return rendered, b.ignoreChanges(ctx, rendered)
}

func (b *stepBuilder) chartDiffers() bool {
	return b.Found.ChartVersion != b.Chart.Version
}

// explain notes why the release is written where its changes do not say, and the notices that concern a write.
func (b *stepBuilder) explain() {
	switch action := b.Decision.Action; {
	case action == report.Recover:
		b.cause = fmt.Sprintf("revision %d had the status %s", b.Found.Revision, b.Found.Status)
	case len(b.Changes) > 0:
	case action == report.Install:
		b.cause = "no objects"
	case b.chartDiffers():
		b.cause = "chart version changed"
	case len(b.Drift) == 0:
		b.cause = "sync"
	}
	if b.Decision.Action == report.Recover && !b.Decision.AsInstall && b.history.LastGood() == nil {
		if hooks := b.Rendered.Hooks.InstallOnly(); len(hooks) > 0 && !b.Release.Options.NoHooks {
			b.noticef("its history cannot prove that it was never deployed, so it is upgraded, and these install hooks do not run: %s",
				strings.Join(hooks, ", "))
		}
	}
}

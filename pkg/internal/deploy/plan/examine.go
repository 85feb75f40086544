package plan

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/helmright/helmright/pkg/internal/deploy/decide"
	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/source/charts"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/internal/ui/diff"
	"github.com/helmright/helmright/pkg/report"
)

// outlook is how the cluster will have changed by a release's turn.
type outlook struct {
	// unsettled is set if something runs first that may bring what the release lacks.
	unsettled bool
	// coming lists the resources that its needs are known to bring.
	coming []kube.Resource
	// since is the moment after which the cluster's APIs must have been read.
	since time.Time
}

// examination is the planning of one release.
type examination struct {
	*Step
	policy  Policy
	charts  func(context.Context, *spec.Release) (*charts.Chart, error)
	history *helm.History
	outlook outlook
	// served is what the cluster has, and expected what it will have.
	served, expected *kube.APIs
}

func (p *Planner) examination(step *Step, history *helm.History, ahead outlook) *examination {
	return &examination{Step: step, policy: p.Policy, charts: p.Charts, history: history, outlook: ahead}
}

// run fills in the step.
func (e *examination) run(ctx context.Context) error {
	e.Found = e.history.Summary
	e.Decision = decide.Decide(e.Release, e.history.Facts(), e.policy.Policy)
	switch {
	case e.Decision.Suspended:
		e.Reason = e.history.Suspension.String()
		return nil
	case e.policy.Removes(e.Step):
		return e.removal(ctx)
	}
	if err := e.gather(ctx); err != nil {
		return err
	}
	err := e.deployment(ctx)
	if err != nil || e.Writes() {
		e.cluster.LearnStoredSecrets(e.history, e.Inputs.Values)
	}
	if _, missed := errors.AsType[helm.MissError](err); missed && e.outlook.unsettled {
		e.postpone(err)
		return nil
	}
	return e.located(err)
}

// gather gets all that a render takes.
func (e *examination) gather(ctx context.Context) (err error) {
	if e.Chart, err = e.charts(ctx, e.Release); err != nil {
		return e.located(err)
	}
	if e.Inputs, err = e.Release.Inputs(ctx); err != nil {
		return err
	}
	if e.served, err = e.cluster.APIsSince(ctx, e.outlook.since); err != nil {
		return err
	}
	e.expected = e.served.With(e.outlook.coming)
	return nil
}

func (e *examination) located(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w (release declared at %s)", err, e.Release.Source)
}

func (e *examination) decide(differs bool) {
	facts := e.history.Facts()
	facts.Differs, facts.Suspension = differs, nil // it was found not to hold
	e.Decision = decide.Decide(e.Release, facts, e.policy.Policy)
}

// postpone is for a chart that insists on finding something that an earlier release or hook may make.
func (e *examination) postpone(cause error) {
	e.decide(true)
	e.Rendered, e.Changes, e.Provisional = nil, nil, true
	e.Reason = "not yet validated: it is rendered at its turn"
	e.noticef("cannot be rendered until what runs before it has run: %v", cause)
}

func (e *examination) removal(ctx context.Context) error {
	switch {
	case !e.Writes():
		e.Reason = "not installed"
		return nil
	case e.policy.PurgeRecords:
		e.Reason = "records only; its objects stay"
		return nil
	case e.Leftover:
		e.Reason = "pruned: no longer in the file"
	case !e.policy.Destroy:
		e.Reason = "installed: false"
	}
	var present spec.Inputs
	if !e.history.NamesItsSecrets() && !e.Leftover && !e.policy.Destroy {
		// The diff shows what goes. The values serve only to mask it, so a release is removed even if they are broken.
		present, _ = e.Release.Inputs(ctx)
	}
	e.cluster.LearnStoredSecrets(e.history, present.Values)
	apis, err := e.cluster.APIsSince(ctx, e.outlook.since)
	if err != nil {
		return err
	}
	objects, err := e.cluster.Reader(apis, e.ID.Namespace).Stored(e.history.Leavings())
	if err != nil {
		return helm.WithPurgeAdvice(err, e.ID)
	}
	objects = slices.DeleteFunc(helm.Distinct(objects), func(object helm.Object) bool {
		return object.Kept() || e.Leftover && object.Protected()
	})
	e.Changes = diff.Compare(helm.Plain(objects), nil)
	return nil
}

func (e *examination) deployment(ctx context.Context) error {
	prepare := e.prepareAnew
	if e.Found.Status == decide.Deployed {
		prepare = e.prepareUpgrade
	}
	rendered, err := prepare(ctx)
	if err != nil || rendered == nil {
		return err
	}
	e.Rendered = rendered
	if err := e.validate(rendered); err != nil {
		return err
	}
	if e.policy.CheckOwners {
		e.noteForeignObjects(ctx, rendered)
	}
	e.explain()
	return e.cluster.CheckRecord(rendered, e.Release.Options)
}

// prepareAnew renders and compares an install or a recovery, which happens whatever the diff.
func (e *examination) prepareAnew(ctx context.Context) (*helm.Rendered, error) {
	rendered, err := e.render(ctx, e.Found.Revision+1)
	if err != nil {
		return nil, err
	}
	if e.Found.Status != decide.Absent {
		e.findSteadyHooks(ctx, rendered)
	}
	return rendered, e.compare(ctx, rendered)
}

// prepareUpgrade returns nil if the deployed release is to stay as it is.
func (e *examination) prepareUpgrade(ctx context.Context) (*helm.Rendered, error) {
	// With the next number, a chart that prints .Release.Revision would never settle.
	same, err := e.render(ctx, e.Found.Revision)
	if err != nil {
		return nil, err
	}
	if err := e.compare(ctx, same); err != nil {
		return nil, err
	}
	if err := e.findDrift(ctx, same); err != nil {
		return nil, err
	}
	if e.decide(len(e.Changes)+len(e.Drift) > 0 || e.chartDiffers()); !e.Writes() {
		return nil, nil
	}
	next, err := e.render(ctx, e.Found.Revision+1)
	if err != nil || identical(next, same) {
		return next, err
	}
	e.nameUnstableFields(ctx, next)
	return next, e.compare(ctx, next)
}

func (e *examination) render(ctx context.Context, revision int) (*helm.Rendered, error) {
	return e.cluster.Render(ctx, helm.RenderRequest{
		ID: e.ID, Options: e.Release.Options, Chart: e.Chart, Inputs: e.Inputs, APIs: e.expected,
		History: e.history, Install: e.Decision.AsInstall, Revision: revision,
	})
}

func (e *examination) chartDiffers() bool {
	return e.Found.ChartVersion != e.Chart.Version
}

// explain gives the step its reason, and the notices that concern a write.
func (e *examination) explain() {
	var reasons []string
	switch action := e.Decision.Action; {
	case action == report.Recover:
		reasons = append(reasons, fmt.Sprintf("revision %d was %s", e.Found.Revision, e.Found.Status))
	case action == report.Install:
		reasons = append(reasons, count(len(e.Changes), "object")+" added")
	case len(e.Changes) > 0:
		reasons = append(reasons, count(len(e.Changes), "object")+" changed")
	case e.chartDiffers():
		reasons = append(reasons, "chart version changed")
	case len(e.Drift) == 0:
		reasons = append(reasons, "sync")
	}
	if len(e.Drift) > 0 {
		reasons = append(reasons, count(len(e.Drift), "object")+" drifted")
	}
	if e.Provisional {
		reasons = append(reasons, "not yet validated")
	}
	e.Reason = strings.Join(reasons, ", ")

	if e.Found.ServerSide {
		e.noticef("Helm 4 applied revision %d server-side; from this upgrade on, the release is applied client-side", e.Found.Revision)
	}
	if e.Decision.Action == report.Recover && !e.Decision.AsInstall && !e.history.HasGood() {
		if hooks := e.Rendered.InstallOnlyHooks(); len(hooks) > 0 && !e.Release.Options.NoHooks {
			e.noticef("its history cannot prove that it was never deployed, so it is upgraded, and these install hooks do not run: %s",
				strings.Join(hooks, ", "))
		}
	}
}

package planner

import (
	"context"
	"errors"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/helm/render"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/kube/wait"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/report"
)

// inspect gathers the facts about a render that is to be written.
func (d *drafter) inspect(rendered *render.Rendered) error {
	parser, err := d.inspectObjects(rendered)
	if err != nil {
		return err
	}
	d.defines = DefinedBy(d.Changes)
	d.noteContents(parser, rendered)
	// Options that contradict each other are a finding of their own.
	if serverSide, err := helm.AppliesServerSide(d.Options, d.Found); err == nil {
		d.Facts.ServerSide = &serverSide
	}
	if err := d.cluster.Records.CheckRecord(rendered.Content(), d.Options); err != nil {
		d.Facts.Unstorable = err.Error()
	}
	if d.Decision.Action == report.Recover && !d.Decision.AsInstall && d.history.LastGood() == nil && !d.Options.NoHooks {
		d.Facts.SkippedInstallHooks = rendered.Hooks.InstallOnly()
	}
	if len(d.Options.Health.WaitFor) > 0 {
		objects, _, err := d.read(rendered, rendered.Manifest)
		if err != nil {
			return err
		}
		d.inspectWaitRules(objects, rendered.CRDs != "" || len(kube.ResourcesDefinedBy(objects)) > 0)
	}
	return d.findDroppedAPIs(parser)
}

// inspectObjects finds the objects that Helm would refuse, and those whose kind the cluster lacks.
func (d *drafter) inspectObjects(rendered *render.Rendered) (kube.Parser, error) {
	options, facts := d.Options, &d.Facts
	running := storage.HookFilter{Install: rendered.Install && !options.NoHooks, Upgrade: !rendered.Install && !options.NoHooks}
	objects, parser, err := d.read(rendered, rendered.Manifest+"\n"+rendered.Hooks.Stream(running))
	if err != nil {
		return parser, err
	}
	lenient := d.expect.mayChange || options.DisableValidation || options.DisableValidationOnInstall && rendered.Install
	for _, object := range objects {
		switch invalid := whyInvalid(object); {
		case invalid != "":
			facts.InvalidObjects = append(facts.InvalidObjects, plan.Problem{Object: object.Key(), Message: invalid})
		case !object.Served() && !lenient:
			unserved := &kube.UnservedError{Object: object}
			facts.UnservedKinds = append(facts.UnservedKinds, plan.Problem{Object: object.Key(), Message: unserved.Error()})
		case !object.Served() || slices.Contains(d.expect.pendingCRDs, object.Resource):
			facts.AwaitedKinds = append(facts.AwaitedKinds, object.Kind)
		}
	}
	slices.Sort(facts.AwaitedKinds)
	facts.AwaitedKinds = slices.Compact(facts.AwaitedKinds)
	return parser, nil
}

func whyInvalid(object kube.Object) string {
	if object.APIVersion == "" || object.Kind == "" || object.Name == "" && !generatesName(object.Object) {
		return object.Source + " renders an object without apiVersion, kind or metadata.name"
	}
	if err := helm.CheckObject(object); err != nil {
		return err.Error()
	}
	return ""
}

func generatesName(object manifest.Object) bool {
	metadata, _ := object.Body["metadata"].(map[string]any)
	return metadata["generateName"] != nil
}

// DefinedBy lists the resources whose CRDs the changes write.
func DefinedBy(changes []change.Change) []kube.Resource {
	var written []kube.Object
	for _, c := range changes {
		if c.After != nil {
			written = append(written, kube.Object{Object: *c.After})
		}
	}
	return kube.ResourcesDefinedBy(written)
}

func (d *drafter) findDroppedAPIs(parser kube.Parser) error {
	stored, err := parser.Stored(d.history.ManifestsSinceLastGood())
	for _, object := range kube.Distinct(stored) {
		if object.Dropped == "" {
			continue
		}
		dropped := plan.DroppedAPI{Object: object.Key(), Stored: object.Dropped}
		if object.Served() {
			dropped.Served = object.APIVersion
		}
		d.Facts.DroppedAPIs = append(d.Facts.DroppedAPIs, dropped)
	}
	return err
}

// inspectWaitRules lets a rule name a kind that the cluster lacks only if something is going to bring CRDs.
func (d *drafter) inspectWaitRules(objects []kube.Object, bringsCRDs bool) {
	mayGetKinds := bringsCRDs || d.expect.mayChange || len(d.release.Needs) > 0
	_, errs := wait.RuleGoals(d.Options.Health.WaitFor, objects, d.expected, d.ID.Namespace)
	for _, err := range errs {
		if bad, _ := errors.AsType[*wait.RuleError](err); bad == nil || !bad.Unserved || !mayGetKinds {
			d.Facts.BadWaitRules = append(d.Facts.BadWaitRules, err.Error())
		}
	}
}

// inspectUnchanged finds out whether a release that stays as it is would pass its wait now.
// A release that waits for nothing costs no request.
func (d *drafter) inspectUnchanged(ctx context.Context) error {
	options := d.Options
	if !helm.WaitsForRollout(options) && len(options.Health.WaitFor) == 0 && options.Health.TrackMode != spec.TrackKubedog {
		return nil
	}
	stream, _ := d.history.Baseline()
	objects, err := d.parser(d.served).Stored(stream)
	if err != nil {
		return err
	}
	d.inspectWaitRules(objects, false)
	if len(d.Facts.BadWaitRules) > 0 {
		return nil
	}
	targets := wait.TargetsOf(helm.ExpectedObjects(options, objects))
	goals := wait.TrackedGoals(options.Health, targets)
	if helm.WaitsForRollout(options) {
		goals = wait.Merge(wait.ReadyGoals(options, targets), goals)
	}
	goals = append(goals, helm.ExpectedRuleGoals(d.ID, options, objects, d.served)...)
	switch health, err := d.cluster.Objects.Waiter().Check(ctx, goals); {
	case apierrors.IsForbidden(err): // a diff needs no permission on the release's objects
	case err != nil:
		d.Facts.Health = &plan.Health{Cause: err.Error()}
	case health.Health != report.Ready:
		d.Facts.Health = &plan.Health{Status: health.Health, Cause: health.Cause, Broken: helm.WaitsForRollout(options) && len(health.Broken) > 0}
	}
	return nil
}

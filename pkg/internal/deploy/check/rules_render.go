package check

import (
	"fmt"
	"strings"

	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/phrase"
	"github.com/helmright/helmright/pkg/internal/spec"
)

var misspeltValue = Rule{"misspelt-value", plan.Warn, func(_ *plan.Plan, step plan.Step) []plan.Finding {
	return fromMessages(step.Facts.NearMisses...)
}}

var postponed = Rule{"postponed", plan.Warn, func(_ *plan.Plan, step plan.Step) []plan.Finding {
	if step.Facts.Postponed == "" {
		return nil
	}
	return found("", "cannot be rendered until what runs before it has run: %s", step.Facts.Postponed)
}}

var invalidObject = Rule{"invalid-object", plan.Invalid, func(_ *plan.Plan, step plan.Step) []plan.Finding {
	return fromProblems(step.Facts.InvalidObjects, "")
}}

var unservedKind = Rule{"unserved-kind", plan.Invalid, func(_ *plan.Plan, step plan.Step) []plan.Finding {
	return fromProblems(step.Facts.UnservedKinds, "install its CRD first, or name the release that brings it under `needs`")
}}

var awaitedKind = Rule{"awaited-kind", plan.Warn, func(_ *plan.Plan, step plan.Step) []plan.Finding {
	if len(step.Facts.AwaitedKinds) == 0 {
		return nil
	}
	return found("", "not yet validated: the cluster has yet to get the CRD of %s", phrase.List(step.Facts.AwaitedKinds, namesShown))
}}

var badWaitRule = Rule{"bad-wait-rule", plan.Invalid, func(_ *plan.Plan, step plan.Step) []plan.Finding {
	return fromMessages(step.Facts.BadWaitRules...)
}}

var unstorable = Rule{"unstorable", plan.Invalid, func(_ *plan.Plan, step plan.Step) []plan.Finding {
	return fromMessages(step.Facts.Unstorable)
}}

var forceServerSide = Rule{"force-server-side", plan.Invalid, func(p *plan.Plan, step plan.Step) []plan.Finding {
	if step.Rendered == nil || p.Mode == plan.Rollback || !step.Options.Force || step.Options.ServerSide != spec.ServerSideOn {
		return nil
	}
	return found("drop it or serverSide: true. To overwrite the fields of other managers, use forceConflicts: true",
		"force: true replaces objects, which server-side apply cannot do")
}}

var applyMethod = Rule{"apply-method", plan.Warn, func(_ *plan.Plan, step plan.Step) []plan.Finding {
	serverSide := step.Facts.ServerSide
	if serverSide == nil {
		return nil
	}
	findings := fromMessages(methodSwitch(step, *serverSide))
	if step.Options.ForceConflicts && !*serverSide {
		findings = append(findings, found("", "forceConflicts has no effect, since the release is applied client-side")...)
	}
	return findings
}}

func methodSwitch(step plan.Step, serverSide bool) string {
	var change string
	switch {
	case step.Found.Status.Gone() || serverSide == step.Found.ServerSide:
		return ""
	case serverSide:
		change = "client-side; from this upgrade on, the release is applied server-side"
	case step.Options.Force:
		change = "server-side; since force: true replaces objects, the release is applied client-side from now on"
	default:
		change = "server-side; from this upgrade on, the release is applied client-side"
	}
	return fmt.Sprintf("revision %d was applied %s", step.Found.Revision, change)
}

var droppedAPI = Rule{"dropped-api", plan.Warn, func(_ *plan.Plan, step plan.Step) []plan.Finding {
	var findings []plan.Finding
	for _, api := range step.Facts.DroppedAPIs {
		message := fmt.Sprintf("the cluster no longer serves %s for %s, which the stored manifest names; it is found as %s",
			api.Stored, api.Object.Kind, api.Served)
		if api.Served == "" {
			message = fmt.Sprintf("the cluster no longer serves %s %s, which the stored manifest names; it is passed over",
				api.Stored, api.Object.Kind)
		}
		findings = append(findings, plan.Finding{Object: api.Object, Message: message})
	}
	return findings
}}

var randomFields = Rule{"random-fields", plan.Warn, func(_ *plan.Plan, step plan.Step) []plan.Finding {
	if len(step.Facts.RandomFields) == 0 {
		return nil
	}
	return found("", "the chart renders differently each time, so every run upgrades it; unstable: %s. "+
		"Give these fixed values, or have the chart keep them with `lookup`", phrase.List(step.Facts.RandomFields, namesShown))
}}

var skippedInstallHooks = Rule{"skipped-install-hooks", plan.Warn, func(_ *plan.Plan, step plan.Step) []plan.Finding {
	if len(step.Facts.SkippedInstallHooks) == 0 {
		return nil
	}
	return found("", "its history cannot prove that it was never deployed, so it is upgraded, and these install hooks do not run: %s",
		strings.Join(step.Facts.SkippedInstallHooks, ", "))
}}

var oldCRDs = Rule{"old-crds", plan.Consequence, func(_ *plan.Plan, step plan.Step) []plan.Finding {
	if len(step.Facts.StaleCRDs) == 0 {
		return nil
	}
	return found("set upgradeCRDs: true to apply it",
		"the chart's crds/ differs from the cluster in %s", phrase.List(step.Facts.StaleCRDs, namesShown))
}}

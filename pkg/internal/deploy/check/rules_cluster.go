package check

import (
	"fmt"

	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/report"
)

var terminatingNamespace = Rule{"terminating-namespace", plan.Invalid, func(p *plan.Plan, step plan.Step) []plan.Finding {
	if !step.Facts.NamespaceTerminating || step.Decision.Suspended || p.Mode.Removes(step) {
		return nil
	}
	hint := fmt.Sprintf("run again once it is gone (`kubectl describe namespace %s` says what it is waiting for)", step.ID.Namespace)
	return found(hint, "namespace %s is being deleted, and the release goes with it", step.ID.Namespace)
}}

var notReady = Rule{"not-ready", plan.Warn, func(_ *plan.Plan, step plan.Step) []plan.Finding {
	switch health := step.Facts.Health; {
	case health == nil:
		return nil
	case health.Status == "":
		return found("", "unchanged, and its health is unknown: %s", health.Cause)
	case health.Broken:
		return found("`apply` waits for it, and fails unless it becomes ready", "unchanged, but not ready: %s", health.Cause)
	case health.Status == report.Missing:
		return found("`apply --drift` restores the release's deleted objects", "unchanged, but not ready: %s", health.Cause)
	default:
		return found("", "unchanged, but not ready: %s", health.Cause)
	}
}}

var rollbackSkipped = Rule{"rollback-skipped", plan.Warn, func(_ *plan.Plan, step plan.Step) []plan.Finding {
	return fromMessages(step.Facts.RollbackSkipped)
}}

var stalePlan = Rule{"stale-plan", plan.StopRun, func(_ *plan.Plan, step plan.Step) []plan.Finding {
	const hint = "make a new plan"
	saved := step.Facts.Saved
	// A release that the plan only lists is not its business.
	if saved == nil || step.Error != "" || step.Undeclared && !step.Writes() {
		return nil
	}
	was, now := saved.Found, step.Found
	leftAlone := !step.HasAction() && was.Status == spec.Deployed && now.Status == spec.Deployed
	switch {
	case saved.SuspensionEnded:
		return found(hint, "its suspension has ended since the plan was saved")
	case leftAlone && saved.NeededBy == "":
		return nil
	case leftAlone && step.Outlived():
		return found(hint, "it has moved from %s to %s since the plan was saved, and the change to %s relies on it",
			describeRevision(was), describeRevision(now), saved.NeededBy)
	case now.Status != was.Status || now.Revision != was.Revision:
		return found(hint, "it has moved from %s to %s since the plan was saved", describeRevision(was), describeRevision(now))
	case now.UID != was.UID:
		return found(hint, "it was installed anew since the plan was saved")
	case step.Undeclared && now.OwnerLabels != was.OwnerLabels:
		return found(hint, "its owner labels have changed since the plan to prune it was saved")
	}
	return nil
}}

func describeRevision(summary storage.Summary) string {
	if summary.Revision == 0 {
		return string(summary.Status)
	}
	return fmt.Sprintf("revision %d (%s)", summary.Revision, summary.Status)
}

var preflightRefusal = Rule{"preflight", plan.StopRun, func(_ *plan.Plan, step plan.Step) []plan.Finding {
	if step.Facts.Preflight.Refusal == "" {
		return nil
	}
	return found("", "preflight: %s", step.Facts.Preflight.Refusal)
}}

var preflightWarning = Rule{"preflight-warning", plan.Warn, func(_ *plan.Plan, step plan.Step) []plan.Finding {
	return fromMessages(step.Facts.Preflight.Warnings...)
}}

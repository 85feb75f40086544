// Package check holds the rules that judge a plan, and says what their findings stop. It does no I/O.
package check

import (
	"cmp"

	"github.com/helmright/helmright/pkg/internal/deploy/plan"
)

// Rule finds one kind of trouble in a step. Its findings need only a message, and perhaps an object and a hint.
type Rule struct {
	Name string
	// Level is the default.
	Level plan.Level
	Check func(p *plan.Plan, step plan.Step) []plan.Finding
}

// rules is in the order in which findings are listed.
var rules = []Rule{
	// The release as it is declared and rendered.
	sharedRelease,
	misspeltValue, postponed, invalidObject, unservedKind, awaitedKind, badWaitRule, unstorable,
	forceServerSide, applyMethod, droppedAPI, randomFields, skippedInstallHooks, oldCRDs,
	// Its objects.
	dataLoss, keptCRD, keptSecret,
	keptObject, contestedObject, foreignObject, immutableField, blockedMove,
	blockedRename, sparedObject, overtaken,
	// The cluster as it is now.
	otherEnvironment,
	terminatingNamespace, notReady, rollbackSkipped, stalePlan, preflightRefusal, preflightWarning,
	// What the write does to that cluster.
	overwrites, unshownOverwrite, addedByHand, goesBack, leavesData, stalePods, restarts, unreadObjects,
}

// RunRule finds one kind of trouble that belongs to no single release.
type RunRule struct {
	Name  string
	Level plan.Level
	Check func(p *plan.Plan) []plan.Finding
}

var runRules = []RunRule{namespaceConflict, partialPrune}

// Policy holds the levels that keys and flags have changed, by the rule's name.
type Policy map[string]plan.Level

// PolicyOf gives the policy of a run.
func PolicyOf(settings plan.Settings) Policy {
	if !settings.Preflight {
		return nil
	}
	// The dry run of one release cannot see these, since they take two.
	return Policy{contestedObject.Name: plan.StopRun, blockedMove.Name: plan.StopRun}
}

// Run returns the findings of one step. That may be a later plan of its release than p has.
func Run(p *plan.Plan, step plan.Step, policy Policy) []plan.Finding {
	var findings []plan.Finding
	for _, rule := range rules {
		for _, finding := range rule.Check(p, step) {
			finding.Rule = rule.Name
			finding.Level = cmp.Or(policy[rule.Name], rule.Level)
			if finding.Level == plan.Invalid {
				finding.Source = step.Source
			}
			findings = append(findings, finding)
		}
	}
	return findings
}

// All returns the plan with all its findings.
func All(p *plan.Plan) *plan.Plan {
	policy := PolicyOf(p.Settings)
	steps := make([]plan.Step, len(p.Steps))
	for i, step := range p.Steps {
		step.Findings = Run(p, step, policy)
		steps[i] = step
	}
	checked := p.With(steps)
	checked.Findings = nil
	for _, rule := range runRules {
		for _, finding := range rule.Check(p) {
			finding.Rule = rule.Name
			finding.Level = cmp.Or(policy[rule.Name], rule.Level)
			checked.Findings = append(checked.Findings, finding)
		}
	}
	return checked
}

package check

import (
	"slices"
	"strings"

	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// ForSaving returns the plan with each finding that is sure to fail its release as one that stops the run.
func ForSaving(p *plan.Plan) *plan.Plan {
	hooked := afterHooks(p)
	steps := slices.Clone(p.Steps)
	for i, step := range steps {
		if hooked[i] {
			continue
		}
		steps[i].Findings = slices.Clone(step.Findings)
		for at, finding := range step.Findings {
			// The chart's own hooks may delete an object that cannot be changed.
			refused := finding.Rule == immutableField.Name && step.Rendered != nil && len(step.Rendered.Hooks) == 0
			if finding.Level == plan.FailRelease || refused {
				finding.Level = plan.StopRun
				finding.Message = strings.TrimPrefix(finding.Message, wouldFail)
				steps[i].Findings[at] = finding
			}
		}
	}
	return p.With(steps)
}

// afterHooks says for each step whether a hook runs before its write, and so may clear its way.
func afterHooks(p *plan.Plan) []bool {
	// These come before every install and upgrade of their environment.
	early := map[string]bool{}
	for _, step := range p.Steps {
		if step.HasHook(spec.PreApply) || p.Mode.Removes(step) && runsHooks(step) {
			early[step.Environment] = true
		}
	}
	hooked := make([]bool, len(p.Steps))
	passesOn := make([]bool, len(p.Order))
	for n, node := range p.Order {
		passesOn[n] = slices.ContainsFunc(node.Needs, func(need int) bool { return passesOn[need] })
		if node.Step != plan.NoStep {
			step := p.Steps[node.Step]
			hooked[node.Step] = passesOn[n] || early[step.Environment] || step.HasHook(spec.PreSync)
			passesOn[n] = passesOn[n] || runsHooks(step)
		}
	}
	return hooked
}

// runsHooks counts a step without a render too, since its chart's hooks are not known.
func runsHooks(step plan.Step) bool {
	ofChart := step.Rendered == nil || len(step.Rendered.Hooks) > 0
	return step.Writes() && (ofChart || step.HasHook(spec.PreSync, spec.PostSync))
}

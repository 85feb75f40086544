package check

import "github.com/helmright/helmright/pkg/internal/deploy/plan"

// otherEnvironment catches a run that has one environment's values and another's cluster.
var otherEnvironment = Rule{"other-environment", plan.StopRun, func(p *plan.Plan, step plan.Step) []plan.Finding {
	if !step.CrossesEnvironments() || step.Facts.ClusterServesEnvironment || p.TakeOwnership {
		return nil
	}
	hint := "check -e and the kube context"
	if p.Mode.FollowsFiles() {
		hint += ", or give --take-ownership to move it to " + step.Environment
	}
	return found(hint, "it belongs to the environment %s, and this run is for %s", step.Found.Environment, step.Environment)
}}

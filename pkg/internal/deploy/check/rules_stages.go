package check

import "github.com/helmright/helmright/pkg/internal/deploy/plan"

var sharedRelease = Rule{"shared-release", plan.Invalid, func(_ *plan.Plan, step plan.Step) []plan.Finding {
	var findings []plan.Finding
	for _, dispute := range step.Facts.Disputes {
		findings = append(findings, found("make them agree, or give each its own namespace or kubeContext",
			"the environments %s and %s both reach this release, and differ in %s", step.Environment, dispute.Environment, dispute.About)...)
	}
	return findings
}}

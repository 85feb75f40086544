package check

import (
	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/report"
)

// stagingOverProduction lets staging upgrade a release of production, and then applies edit.
func stagingOverProduction(edit func(*plan.Plan, *plan.Step)) func(*plan.Plan, *plan.Step) {
	return func(p *plan.Plan, s *plan.Step) {
		s.Environment = "staging"
		s.Found.Environment = "production"
		edit(p, s)
	}
}

var environmentCases = []ruleCase{
	{otherEnvironment, "--take-ownership to move it to staging", stagingOverProduction(func(*plan.Plan, *plan.Step) {})},
	{otherEnvironment, "this run is for default", stagingOverProduction(func(_ *plan.Plan, s *plan.Step) { s.Environment = "default" })},
	{otherEnvironment, "environment production", stagingOverProduction(func(p *plan.Plan, s *plan.Step) {
		p.Mode = plan.Destroy
		s.Decision.Action = report.Uninstall
	})},
	{otherEnvironment, "", stagingOverProduction(func(p *plan.Plan, _ *plan.Step) { p.TakeOwnership = true })},
	{otherEnvironment, "", stagingOverProduction(func(_ *plan.Plan, s *plan.Step) { s.Facts.ClusterServesEnvironment = true })},
	{otherEnvironment, "", stagingOverProduction(func(_ *plan.Plan, s *plan.Step) { s.Decision.Action = report.None })},
	{otherEnvironment, "", stagingOverProduction(func(_ *plan.Plan, s *plan.Step) { s.Found.Status = spec.Uninstalled })},
	{otherEnvironment, "", stagingOverProduction(func(_ *plan.Plan, s *plan.Step) { s.Found.Environment = "" })},
	{otherEnvironment, "", stagingOverProduction(func(_ *plan.Plan, s *plan.Step) { s.Environment = "" })},
}

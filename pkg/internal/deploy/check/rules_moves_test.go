package check

import (
	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/report"
)

// renameTo makes the step give an object to the release "new", which finds another object with the given owner.
func renameTo(p *plan.Plan, step *plan.Step, owner change.OwnerKind, hooks ...spec.Event) {
	taker := upgrade("new")
	taker.Name = "shop/new"
	taker.HookEvents = hooks
	add(&taker, nil, claim(), func(c *change.Change) { c.Facts.Owner.Kind = owner })
	step.Decision.Action = report.Uninstall
	step.Departures = []change.Change{{Taker: taker.ID}}
	p.Steps = []plan.Step{*step, taker}
}

var moveCases = []ruleCase{
	{sparedObject, "still needs it", func(_ *plan.Plan, s *plan.Step) { s.Facts.Spared = []plan.Problem{{Message: "still needs it"}} }},
	{blockedRename, "shop/new, which takes its objects, would fail", func(p *plan.Plan, s *plan.Step) { renameTo(p, s, change.Nobody) }},
	{blockedRename, "", func(p *plan.Plan, s *plan.Step) { renameTo(p, s, change.Absent) }},
	{blockedRename, "", func(p *plan.Plan, s *plan.Step) { renameTo(p, s, change.Nobody, spec.PreSync) }},
	{blockedRename, "would fail: PersistentVolumeClaim shop/data exists", func(p *plan.Plan, s *plan.Step) {
		renameTo(p, s, change.Absent)
		need := upgrade("need")
		add(&need, nil, claim(), func(c *change.Change) { c.Facts.Owner.Kind = change.Nobody })
		p.Steps = append(p.Steps, need)
		p.Steps[1].Number = 1
		p.Order = plan.Order{{Step: 0}, {Step: 2}, {Step: 1, Needs: []int{1}}}
	}},
	{overtaken, "destroy data in PersistentVolumeClaim shop/data", func(_ *plan.Plan, s *plan.Step) {
		s.Facts.UnplannedLoss = []manifest.Key{claim().Key()}
	}},
}

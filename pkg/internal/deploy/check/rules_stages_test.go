package check

import (
	"testing"

	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/report"
)

// movedOn is a release that a saved plan leaves alone, and that has a further revision.
func movedOn(status spec.Status, neededBy string) func(*plan.Plan, *plan.Step) {
	return func(_ *plan.Plan, s *plan.Step) {
		s.Decision.Action = report.None
		s.Facts.Saved = &plan.Saved{Found: s.Found, NeededBy: neededBy}
		s.Found = storage.Summary{Status: status, Revision: 5}
	}
}

var stageCases = []ruleCase{
	{sharedRelease, "and us both reach this release, and differ in its keys", func(_ *plan.Plan, s *plan.Step) {
		s.Facts.Disputes = []plan.Dispute{{Environment: "us", About: "its keys"}}
	}},
	{stalePlan, "", movedOn(spec.Deployed, "")},
	{stalePlan, "the change to shop/api relies on it", movedOn(spec.Deployed, "shop/api")},
	{stalePlan, "revision 5 (failed)", movedOn(spec.Failed, "")},
}

func TestOnlyASureFailureKeepsAPlanFromBeingSaved(t *testing.T) {
	for name, c := range map[string]struct {
		own, need, other spec.Event
		stops            bool
	}{
		"no hook":                      {stops: true},
		"its own postsync":             {own: spec.PostSync, stops: true},
		"an unrelated postsync":        {other: spec.PostSync, stops: true},
		"its own presync":              {own: spec.PreSync},
		"a postsync of what it needs":  {need: spec.PostSync},
		"the preapply of any neighbor": {other: spec.PreApply},
	} {
		p := &plan.Plan{Order: plan.Order{{Step: 0}, {Step: 1}, {Step: 2, Needs: []int{1}}}}
		for _, event := range []spec.Event{c.other, c.need, c.own} {
			step := upgrade("web")
			step.HookEvents = []spec.Event{event}
			p.Steps = append(p.Steps, step)
		}
		p.Steps[2].Findings = []plan.Finding{{Level: plan.FailRelease}}
		if got := Stops(ForSaving(p), BeforeRun); got != c.stops || Stops(p, BeforeRun) {
			t.Errorf("%s: the plan stops: %t, want %t", name, got, c.stops)
		}
	}
}

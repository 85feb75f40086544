package check

import (
	"slices"
	"strings"
	"testing"

	"github.com/helmright/helmright/pkg/internal/deploy/decide"
	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/helm/render"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/report"
)

// upgrade is a step that no rule has anything against.
func upgrade(name string) plan.Step {
	return plan.Step{
		Release: plan.Release{
			Cluster: "one", ID: spec.ID{Namespace: "shop", Name: name}, Installed: true, Source: spec.Position{File: "helmfile.yaml", Line: 3},
		},
		Found:    storage.Summary{Status: spec.Deployed, Revision: 4, UID: "uid"},
		Decision: decide.Decision{Action: report.Upgrade},
		Rendered: &render.Rendered{},
	}
}

func claim() *manifest.Object {
	return &manifest.Object{APIVersion: "v1", Kind: "PersistentVolumeClaim", Namespace: "shop", Name: "data"}
}

// add gives the step a classified change of the claim.
func add(step *plan.Step, before, after *manifest.Object, edit func(*change.Change)) {
	c := step.NewChange(change.Chart, before, after)
	edit(&c)
	c.Op, _ = change.Classify(c, step.Options)
	step.Changes = append(step.Changes, c)
}

func dropClaim(step *plan.Step) {
	add(step, claim(), nil, func(c *change.Change) { c.Facts.Loss = change.Loss{Known: true, Itself: true} })
}

func takeClaimWithAnotherClass(step *plan.Step) {
	add(step, claim(), claim(), func(c *change.Change) {
		c.Givers = []spec.ID{{Namespace: "shop", Name: "old"}}
		c.Facts.Immutable = change.Immutable{Known: true, Refused: true, Paths: []string{"spec.storageClassName"}}
		c.Facts.Loss = change.Loss{Known: true, Itself: true}
	})
}

// ruleCase changes an upgrade, or the plan around it. want is part of what the rule then says, or "" if it says nothing.
type ruleCase struct {
	rule Rule
	want string
	edit func(p *plan.Plan, step *plan.Step)
}

func ruleCases() []ruleCase {
	return slices.Concat(dataCases, stageCases, environmentCases, renderCases, objectCases, moveCases, clusterCases, liveCases)
}

var renderCases = []ruleCase{
	{misspeltValue, "replicaCuont", func(_ *plan.Plan, s *plan.Step) { s.Facts.NearMisses = []string{"replicaCuont"} }},
	{postponed, "has run: no Secret", func(_ *plan.Plan, s *plan.Step) { s.Facts.Postponed = "no Secret" }},
	{invalidObject, "no name (release declared at helmfile.yaml:3)", func(_ *plan.Plan, s *plan.Step) {
		s.Facts.InvalidObjects = []plan.Problem{{Message: "no name"}}
	}},
	{unservedKind, "no Widget; install its CRD", func(_ *plan.Plan, s *plan.Step) {
		s.Facts.UnservedKinds = []plan.Problem{{Message: "no Widget"}}
	}},
	{awaitedKind, "the CRD of Widget", func(_ *plan.Plan, s *plan.Step) { s.Facts.AwaitedKinds = []string{"Widget"} }},
	{badWaitRule, "matches nothing", func(_ *plan.Plan, s *plan.Step) { s.Facts.BadWaitRules = []string{"matches nothing"} }},
	{unstorable, "too large", func(_ *plan.Plan, s *plan.Step) { s.Facts.Unstorable = "too large" }},
	{forceServerSide, "cannot do", func(_ *plan.Plan, s *plan.Step) { s.Options = spec.Options{Force: true, ServerSide: spec.ServerSideOn} }},
	{forceServerSide, "", func(_ *plan.Plan, s *plan.Step) { s.Options.Force = true }},
	{applyMethod, "revision 4 was applied client-side", func(_ *plan.Plan, s *plan.Step) { s.Facts.ServerSide = new(true) }},
	{applyMethod, "", func(_ *plan.Plan, s *plan.Step) { s.Facts.ServerSide = new(false) }},
	{applyMethod, "forceConflicts has no effect", func(_ *plan.Plan, s *plan.Step) {
		s.Facts.ServerSide = new(false)
		s.Options.ForceConflicts = true
	}},
	{droppedAPI, "found as v1", func(_ *plan.Plan, s *plan.Step) {
		s.Facts.DroppedAPIs = []plan.DroppedAPI{{Stored: "v0", Served: "v1"}}
	}},
	{droppedAPI, "passed over", func(_ *plan.Plan, s *plan.Step) { s.Facts.DroppedAPIs = []plan.DroppedAPI{{Stored: "v0"}} }},
	{randomFields, "e and 1 more", func(_ *plan.Plan, s *plan.Step) { s.Facts.RandomFields = strings.Fields("a b c d e f") }},
	{skippedInstallHooks, "do not run: Job a", func(_ *plan.Plan, s *plan.Step) { s.Facts.SkippedInstallHooks = []string{"Job a"} }},
	{oldCRDs, "widgets; set upgradeCRDs", func(_ *plan.Plan, s *plan.Step) { s.Facts.StaleCRDs = []string{"widgets"} }},
}

var objectCases = []ruleCase{
	{keptObject, "release shop/db cannot be rendered yet", func(_ *plan.Plan, s *plan.Step) {
		s.Facts.Unrendered = "shop/db"
		s.Kept = []change.Change{s.NewChange(change.Chart, claim(), nil)}
	}},
	{keptObject, "it may hold data", func(p *plan.Plan, s *plan.Step) {
		p.Reviewed = true
		s.Decision.Action = report.Recover
		s.Kept = []change.Change{s.NewChange(change.Chart, claim(), nil)}
	}},
	{contestedObject, "is in release db too", func(_ *plan.Plan, s *plan.Step) {
		add(s, nil, claim(), func(c *change.Change) { c.AlsoIn.Name = "db" })
	}},
	{foreignObject, "belongs to no release", func(_ *plan.Plan, s *plan.Step) {
		add(s, nil, claim(), func(c *change.Change) { c.Facts.Owner.Kind = change.Nobody })
	}},
	{foreignObject, "", func(_ *plan.Plan, s *plan.Step) {
		s.Options.TakeOwnership = true
		add(s, nil, claim(), func(c *change.Change) { c.Facts.Owner.Kind = change.Nobody })
	}},
	{immutableField, "spec.storageClassName cannot be changed", func(_ *plan.Plan, s *plan.Step) { takeClaimWithAnotherClass(s) }},
	{blockedMove, "from release shop/old to release shop/web", func(_ *plan.Plan, s *plan.Step) { takeClaimWithAnotherClass(s) }},
	{blockedMove, "from release shop/old to release shop/new", func(p *plan.Plan, s *plan.Step) { giveClaim(p, s, "one") }},
	{blockedMove, "", func(p *plan.Plan, s *plan.Step) { giveClaim(p, s, "another") }},
}

func giveClaim(p *plan.Plan, giver *plan.Step, takersCluster spec.ClusterID) {
	taker := upgrade("new")
	taker.Cluster = takersCluster
	takeClaimWithAnotherClass(&taker)
	p.Steps = []plan.Step{taker}
	giver.ID.Name = "old"
	giver.Departures = []change.Change{giver.NewChange(change.Chart, claim(), nil)}
}

var clusterCases = []ruleCase{
	{terminatingNamespace, "shop is being deleted", func(_ *plan.Plan, s *plan.Step) { s.Facts.NamespaceTerminating = true }},
	{terminatingNamespace, "", func(p *plan.Plan, s *plan.Step) {
		p.Mode = plan.Destroy
		s.Facts.NamespaceTerminating = true
	}},
	{notReady, "not ready: crashing", func(_ *plan.Plan, s *plan.Step) {
		s.Facts.Health = &plan.Health{Status: report.Degraded, Cause: "crashing"}
	}},
	{notReady, "unknown: timeout", func(_ *plan.Plan, s *plan.Step) { s.Facts.Health = &plan.Health{Cause: "timeout"} }},
	{rollbackSkipped, "left as it is", func(_ *plan.Plan, s *plan.Step) { s.Facts.RollbackSkipped = "left as it is" }},
	{stalePlan, "", func(_ *plan.Plan, s *plan.Step) { s.Facts.Saved = &plan.Saved{Found: s.Found} }},
	{stalePlan, "from revision 4 (deployed) to revision 5", func(_ *plan.Plan, s *plan.Step) {
		s.Facts.Saved = &plan.Saved{Found: s.Found}
		s.Found.Revision++
	}},
	{stalePlan, "installed anew", func(_ *plan.Plan, s *plan.Step) {
		s.Facts.Saved = &plan.Saved{Found: s.Found}
		s.Found.UID = "other"
	}},
	{stalePlan, "suspension has ended", func(_ *plan.Plan, s *plan.Step) { s.Facts.Saved = &plan.Saved{SuspensionEnded: true} }},
	{preflightRefusal, "preflight: denied", func(_ *plan.Plan, s *plan.Step) { s.Facts.Preflight.Refusal = "denied" }},
	{preflightWarning, "not checked", func(_ *plan.Plan, s *plan.Step) { s.Facts.Preflight.Warnings = []string{"not checked"} }},
}

func said(findings []plan.Finding, rule string) string {
	var texts []string
	for _, finding := range findings {
		if finding.Rule == rule {
			texts = append(texts, finding.String())
		}
	}
	return strings.Join(texts, "\n")
}

func TestRules(t *testing.T) {
	for _, c := range ruleCases() {
		p := &plan.Plan{Settings: plan.Settings{Mode: plan.Apply}}
		step := upgrade("web")
		c.edit(p, &step)
		if got := said(Run(p, step, nil), c.rule.Name); !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%s says %q, and should say %q", c.rule.Name, got, c.want)
		}
	}
}

func TestEachRuleHasACaseAndLeavesAPlainUpgradeAlone(t *testing.T) {
	for _, rule := range rules {
		if !slices.ContainsFunc(ruleCases(), func(c ruleCase) bool { return c.rule.Name == rule.Name && c.want != "" }) {
			t.Errorf("%s has no case in which it finds something", rule.Name)
		}
	}
	checked := All(&plan.Plan{Settings: plan.Settings{Mode: plan.Apply}, Steps: []plan.Step{upgrade("web")}})
	if findings := append(checked.Findings, checked.Steps[0].Findings...); len(findings) > 0 {
		t.Errorf("a plain upgrade has the findings %v", findings)
	}
}

func TestRulesOfARun(t *testing.T) {
	step := upgrade("web")
	step.Options.NamespaceMetadata.Labels = map[string]string{"team": "a"}
	wants := func(cluster spec.ClusterID, team string) plan.Wanted {
		return plan.Wanted{
			Ref: plan.Ref{Cluster: cluster, Namespace: "shop"}, NamespaceMetadata: spec.Metadata{Labels: map[string]string{"team": team}},
		}
	}
	for _, c := range []struct {
		rule RunRule
		want string
		plan plan.Plan
	}{
		{namespaceConflict, `to be "b"`, plan.Plan{Wanted: []plan.Wanted{wants("one", "a"), wants("one", "b")}}},
		{namespaceConflict, "", plan.Plan{Wanted: []plan.Wanted{wants("one", "a"), wants("one", "a"), wants("another", "b")}}},
		{partialPrune, "only in: shop", plan.Plan{PrunedOnlyIn: []string{"shop"}}},
	} {
		c.plan.Mode = plan.Apply
		c.plan.Steps = []plan.Step{step}
		if got := said(All(&c.plan).Findings, c.rule.Name); !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%s says %q, and should say %q", c.rule.Name, got, c.want)
		}
	}
}

func TestWhatEachLevelStops(t *testing.T) {
	const never = BeforeWrite + 1
	for level, first := range map[plan.Level]Moment{
		plan.Invalid: InReview, plan.StopRun: BeforeRun, "": BeforeRun, "from-a-later-version": BeforeRun,
		plan.FailRelease: BeforeWrite, plan.Warn: never,
	} {
		findings := []plan.Finding{{Level: level, Message: "trouble"}}
		for at := range never {
			refused := Enforce(findings, at) != nil
			warned := len(Warnings(findings, at)) > 0
			if refused != (at >= first) || warned == refused {
				t.Errorf("level %q at moment %d: refused is %t, and warned is %t", level, at, refused, warned)
			}
		}
	}
}

func TestPreflightStopsTheRunForAClashOfTwoReleases(t *testing.T) {
	step := upgrade("web")
	add(&step, nil, claim(), func(c *change.Change) { c.AlsoIn.Name = "db" })
	for _, preflight := range []bool{false, true} {
		checked := All(&plan.Plan{Settings: plan.Settings{Mode: plan.Apply, Preflight: preflight}, Steps: []plan.Step{step}})
		if got := Stops(checked, BeforeRun); got != preflight {
			t.Errorf("with preflight %t, the run stops: %t", preflight, got)
		}
	}
}

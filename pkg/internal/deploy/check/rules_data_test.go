package check

import (
	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/report"
)

var (
	widgetCRD = &manifest.Object{APIVersion: "apiextensions.k8s.io/v1", Kind: "CustomResourceDefinition", Name: "widgets.example.test"}
	aWidget   = change.Collateral{Objects: []change.Affected{{Key: widget(nil).Key()}}}
	itsColour = change.Collateral{Objects: []change.Affected{{Key: widget(nil).Key(), Field: "spec.colour"}}}
	aClaim    = change.Collateral{Objects: []change.Affected{{Key: claim().Key()}}}
	aRelease  = change.Collateral{Releases: []string{"db"}}
)

func widget(spec map[string]any) *manifest.Object {
	return &manifest.Object{APIVersion: "example.test/v1", Kind: "Widget", Namespace: "shop", Name: "a", Body: map[string]any{"spec": spec}}
}

func namespaceNamed(name string) *manifest.Object {
	return &manifest.Object{APIVersion: "v1", Kind: "Namespace", Name: name}
}

func dropWith(step *plan.Step, object *manifest.Object, contents change.Collateral) {
	add(step, object, nil, func(c *change.Change) {
		c.Facts.Loss = change.Loss{Known: true, Itself: true}
		c.Facts.Collateral = &contents
	})
}

func narrowCRD(step *plan.Step) {
	add(step, widgetCRD, widgetCRD, func(c *change.Change) { c.Facts.Collateral = &itsColour })
}

func asDestroy(p *plan.Plan, step *plan.Step) *plan.Step {
	p.Mode = plan.Destroy
	step.Decision.Action = report.Uninstall
	return step
}

// changeWidget adds to the plan another release, which changes the Widget or removes it.
func changeWidget(p *plan.Plan, after *manifest.Object) {
	other := upgrade("app")
	add(&other, widget(nil), after, func(*change.Change) {})
	p.Steps = append(p.Steps, other)
}

var dataCases = []ruleCase{
	{dataLoss, "PersistentVolumeClaim shop/data; to go ahead", func(_ *plan.Plan, s *plan.Step) { dropClaim(s) }},
	{dataLoss, "", func(_ *plan.Plan, s *plan.Step) {
		s.Options.ProtectData = true
		s.Options.AllowDataLoss = true
		dropClaim(s)
	}},
	{dataLoss, "", func(p *plan.Plan, s *plan.Step) { dropClaim(asDestroy(p, s)) }},
	{dataLoss, "PersistentVolumeClaim shop/data", func(p *plan.Plan, s *plan.Step) {
		s.Options.ProtectData = true
		dropClaim(asDestroy(p, s))
	}},

	{dataLoss, "", func(_ *plan.Plan, s *plan.Step) { dropWith(s, widgetCRD, change.Collateral{}) }},
	{dataLoss, "would destroy Widget shop/a", func(p *plan.Plan, s *plan.Step) { dropWith(asDestroy(p, s), widgetCRD, aWidget) }},
	{dataLoss, "looked for: forbidden", func(_ *plan.Plan, s *plan.Step) { dropWith(s, widgetCRD, change.Collateral{Unknown: "forbidden"}) }},
	{dataLoss, "", func(p *plan.Plan, s *plan.Step) {
		changeWidget(p, nil)
		dropWith(s, widgetCRD, aWidget)
	}},
	{dataLoss, "Widget shop/a", func(p *plan.Plan, s *plan.Step) {
		changeWidget(p, nil)
		s.Cluster = "another"
		dropWith(s, widgetCRD, aWidget)
	}},

	{dataLoss, "PersistentVolumeClaim shop/data", func(_ *plan.Plan, s *plan.Step) { dropWith(s, namespaceNamed("apps"), aClaim) }},
	{dataLoss, "", func(p *plan.Plan, s *plan.Step) { dropWith(asDestroy(p, s), namespaceNamed("apps"), aClaim) }},
	{dataLoss, "would destroy release db", func(p *plan.Plan, s *plan.Step) { dropWith(asDestroy(p, s), namespaceNamed("apps"), aRelease) }},
	{dataLoss, "", func(p *plan.Plan, s *plan.Step) { dropWith(asDestroy(p, s), namespaceNamed("shop"), aRelease) }},
	{dataLoss, "", func(p *plan.Plan, s *plan.Step) {
		db := upgrade("db")
		db.ID.Namespace = "apps"
		p.Steps = append(p.Steps, *asDestroy(p, &db))
		dropWith(asDestroy(p, s), namespaceNamed("apps"), aRelease)
	}},

	{dataLoss, "would destroy spec.colour of Widget shop/a", func(_ *plan.Plan, s *plan.Step) { narrowCRD(s) }},
	{dataLoss, "", func(p *plan.Plan, s *plan.Step) {
		changeWidget(p, widget(map[string]any{"size": "small"}))
		narrowCRD(s)
	}},
	{dataLoss, "spec.colour", func(p *plan.Plan, s *plan.Step) {
		changeWidget(p, widget(map[string]any{"colour": "blue"}))
		narrowCRD(s)
	}},
	{keptCRD, "", func(_ *plan.Plan, s *plan.Step) { narrowCRD(s) }},
	{keptCRD, "stays as it is", func(_ *plan.Plan, s *plan.Step) {
		s.Decision.Action = report.Rollback
		narrowCRD(s)
	}},
	{keptSecret, "login stays", func(_ *plan.Plan, s *plan.Step) { s.Facts.KeptSecrets = []plan.Problem{{Message: "login stays"}} }},
}

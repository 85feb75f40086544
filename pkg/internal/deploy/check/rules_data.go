package check

import (
	"slices"

	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/phrase"
	"github.com/helmright/helmright/pkg/report"
)

const allowDataLoss = "to go ahead all the same, give --allow-data-loss"

// dataLoss lets a destroy delete the release's own data, unless protectData is set. That is what a destroy is for.
var dataLoss = Rule{"data-loss", plan.StopRun, func(p *plan.Plan, step plan.Step) []plan.Finding {
	if step.Options.AllowDataLoss {
		return nil
	}
	ownMayGo := p.Mode == plan.Destroy && !step.Options.ProtectData
	var names []string
	var findings []plan.Finding
	for _, c := range step.Changes {
		switch {
		case !c.DestroysData():
		case c.Facts.Collateral != nil:
			findings = append(findings, collateralLoss(p, step, c, ownMayGo)...)
		case !ownMayGo:
			names = append(names, c.Key.String())
		}
	}
	if len(names) > 0 {
		findings = append(found(allowDataLoss, "it would destroy data in %s", phrase.List(names, namesShown)), findings...)
	}
	return findings
}}

// collateralLoss judges a change to a CRD or a Namespace. What the run itself removes is judged with its own release.
func collateralLoss(p *plan.Plan, step plan.Step, c change.Change, ownMayGo bool) []plan.Finding {
	lost := *c.Facts.Collateral
	changes := changesInCluster(p, step)
	lost.Objects = slices.DeleteFunc(slices.Clone(lost.Objects), func(affected change.Affected) bool {
		own, changed := changes[affected.Key]
		return changed && (own.After == nil || affected.Field != "" && !own.After.Sets(affected.Field))
	})
	lost.Releases = slices.DeleteFunc(slices.Clone(lost.Releases), func(name string) bool {
		return uninstalls(p, step, plan.Ref{Cluster: step.Cluster, Namespace: c.Key.Name, Name: name})
	})
	if change.IsNamespaceOf(step.ID, c.Key) && (len(lost.Releases) > 0 || ownMayGo) {
		return nil // an uninstall keeps its own namespace while another release is in it
	}
	if ownMayGo && c.Key.Kind == "Namespace" {
		lost.Objects = nil
	}
	if !lost.Possible() {
		return nil
	}
	verb := "deleting "
	if c.After != nil {
		verb = "changing "
	}
	return []plan.Finding{{Object: c.Key, Message: verb + c.Key.String() + " " + lost.String(), Hint: allowDataLoss}}
}

// changesInCluster gives the objects that the run deletes or writes in the step's cluster.
func changesInCluster(p *plan.Plan, step plan.Step) map[manifest.Key]change.Change {
	changes := map[manifest.Key]change.Change{}
	for _, other := range append(slices.Clip(p.Steps), step) {
		for _, c := range other.Changes {
			if other.Cluster == step.Cluster && (c.Op == change.Delete || c.After != nil) {
				changes[c.Key] = c
			}
		}
	}
	return changes
}

func uninstalls(p *plan.Plan, step plan.Step, release plan.Ref) bool {
	return slices.ContainsFunc(append(slices.Clip(p.Steps), step), func(other plan.Step) bool {
		return other.Ref() == release && other.Decision.Action == report.Uninstall
	})
}

// keptCRD says in advance what the write says too.
var keptCRD = Rule{"kept-crd", plan.Warn, func(_ *plan.Plan, step plan.Step) []plan.Finding {
	var findings []plan.Finding
	for _, c := range step.Changes {
		if c.After != nil && !c.MayLoseData && c.Facts.Collateral.Possible() {
			findings = append(findings, plan.Finding{Object: c.Key, Message: c.Facts.Collateral.KeptCRD(c.Key)})
		}
	}
	return findings
}}

var keptSecret = Rule{"kept-secret", plan.Warn, func(_ *plan.Plan, step plan.Step) []plan.Finding {
	return fromProblems(step.Facts.KeptSecrets, "")
}}

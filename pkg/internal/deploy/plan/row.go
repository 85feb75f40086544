package plan

import (
	"cmp"

	"github.com/helmright/helmright/pkg/internal/deploy/objects"
	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/report"
)

// Row returns the step's row of the report as it is before anything has run. Nothing in it is masked yet.
func (s Step) Row() report.Release {
	chart := cmp.Or(s.Chart, Chart{Name: s.Found.Chart, Version: s.Found.ChartVersion})
	row := report.Release{
		Name: s.ID.Name, Namespace: s.ID.Namespace, Context: s.ID.Context, Environment: s.Environment,
		Chart: chart.Name, Version: chart.Version, VersionBefore: s.Found.ChartVersion,
		StatusBefore: string(s.Found.Status), StatusAfter: string(s.Found.Status), Revision: s.Found.Revision,
		Action: cmp.Or(s.Decision.Action, report.None), Reason: s.Reason,
		Changes: s.Describe(s.AllChanges()), Findings: []report.Finding{},
	}
	for _, c := range s.Changes {
		if c.Before != nil && c.After != nil {
			row.Images = append(row.Images, objects.Images(*c.Before, *c.After)...)
		}
	}
	for _, finding := range s.Findings {
		row.Findings = append(row.Findings, finding.Row())
	}
	return s.withDrift(row)
}

// Describe gives changes of the step as the report lists them.
func (s Step) Describe(changes []change.Change) []report.Change {
	described := make([]report.Change, len(changes))
	for i, c := range changes {
		described[i] = objects.Describe(c, s.Options)
	}
	return described
}

// Row gives the finding as the report lists it.
func (f Finding) Row() report.Finding {
	row := report.Finding{Rule: f.Rule, Level: string(cmp.Or(f.Level, StopRun)), Message: f.String()}
	if f.Object != (manifest.Key{}) {
		row.Object = f.Object.String()
	}
	return row
}

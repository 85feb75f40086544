package plan

import (
	"slices"

	"github.com/helmright/helmright/pkg/internal/deploy/decide"
	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/helm/render"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/report"
)

// Step is the plan for one release. It is a value: planning again gives a new one, and nothing changes one that was shown.
type Step struct {
	Release

	Found    storage.Summary
	Decision decide.Decision
	// Reason is the report's WHY. Cause is the part of it that the changes do not give.
	Reason, Cause string
	// Chart is the one that is deployed, or is zero if the step needs none.
	Chart Chart
	// Target is the revision that a rollback returns to.
	Target int
	// Rendered is what will be written. It is nil if nothing will be, or if it cannot be rendered before it starts.
	Rendered *render.Rendered

	// Changes leads from the stored release to Rendered. An object that moves is listed once, with its taker.
	Changes []change.Change
	// Departures holds the objects that leave the manifest for another place of the run.
	Departures []change.Change
	// Kept holds the objects that leave the release and stay in the cluster, as they may hold data.
	Kept []change.Change
	// Leftovers removes what an unfinished move has left in no release. By itself that makes no revision.
	Leftovers []change.Change
	// Drift leads from the live objects to the release as it is stored.
	Drift []change.Change
	// NamespaceChanges leads from the live namespace to namespaceMetadata.
	NamespaceChanges []change.Change

	Facts    Facts
	Findings []Finding
	// Error says what could not be found out. It never means that something is not allowed; a Finding says that.
	Error string
}

// Release is what a step knows before it has asked the cluster about it.
type Release struct {
	// Number is the step's index in the plan.
	Number  int
	Cluster spec.ClusterID
	// Declared is as the file has it, and ID has the context and the namespace filled in.
	Declared, ID spec.ID
	// Name is the short form of ID for messages.
	Name   string
	Source spec.Position
	// Environment is the one that the release is planned for. It is empty if no file was read.
	Environment string
	// Installed is false if the file wants the release uninstalled.
	Installed bool
	// Undeclared is set for a release of the owner's that the files no longer declare.
	Undeclared bool
	Options    spec.Options
	// HookEvents lists the events at which the release file runs something for the release.
	HookEvents []spec.Event
	// OwnerLabels name no owner unless the run has one.
	OwnerLabels storage.OwnerLabels
}

// Chart names a chart.
type Chart struct{ Name, Version string }

// Ref names the release, whichever context leads to it.
func (r Release) Ref() Ref {
	return Ref{Cluster: r.Cluster, Namespace: r.ID.Namespace, Name: r.ID.Name}
}

// HasHook reports whether the release file runs something for the release at one of the events.
func (r Release) HasHook(events ...spec.Event) bool {
	return slices.ContainsFunc(r.HookEvents, func(event spec.Event) bool { return slices.Contains(events, event) })
}

// HasAction reports whether the step writes or verifies the release.
func (s Step) HasAction() bool { return s.Decision.Action != report.None && s.Decision.Action != "" }

// Writes reports whether the release is to be changed.
func (s Step) Writes() bool { return s.HasAction() && !s.Verifies() }

// Verifies reports whether the step only runs the checks that the release has not passed.
func (s Step) Verifies() bool { return s.Decision.Action == report.Verify }

// Checks is what a revision that the step deploys has to pass.
func (s Step) Checks() spec.Checks {
	return spec.Checks{Test: s.Options.Test, Soak: s.Options.Soak, PostSync: s.HasHook(spec.PostSync)}
}

// Outlived reports whether somebody has deployed the release since the step was saved.
func (s Step) Outlived() bool {
	return s.Facts.Saved != nil && !s.Found.SameRevision(s.Facts.Saved.Found)
}

// UpdatesNamespace reports whether the step sets namespaceMetadata. That is a change, but by itself makes no revision.
func (s Step) UpdatesNamespace() bool { return len(s.NamespaceChanges) > 0 && !s.Decision.Suspended }

// ChangesCluster reports whether there is anything to show and to confirm.
func (s Step) ChangesCluster() bool {
	return s.HasAction() || s.UpdatesNamespace() || len(s.Leftovers) > 0
}

// AllChanges is the changes to the release's namespace, and then those to its objects.
func (s Step) AllChanges() []change.Change {
	if !s.UpdatesNamespace() {
		return slices.Concat(s.Leftovers, s.Changes)
	}
	return slices.Concat(s.NamespaceChanges, s.Leftovers, s.Changes)
}

// Provisional reports whether the release uses something that is not in the cluster yet.
func (s Step) Provisional() bool { return s.Facts.Postponed != "" || len(s.Facts.AwaitedKinds) > 0 }

// MayLoseData reports whether the step deletes what Helm would. Recoveries, rollbacks and prunes keep what is protected.
func (s Step) MayLoseData() bool {
	return s.Decision.Action == report.Upgrade || s.Decision.Action == report.Uninstall && !s.Undeclared
}

// DataLoss names the objects whose changes destroy data, and the protected ones that were found to hold none.
func (s Step) DataLoss() map[manifest.Key]bool {
	keys := map[manifest.Key]bool{}
	for _, c := range s.Changes {
		if c.DestroysData() || c.Op == change.Delete && c.Facts.Loss.Any() {
			keys[c.Key] = true
		}
	}
	return keys
}

// AddedCRDs names the objects of the chart's crds/ that the cluster lacks.
func (s Step) AddedCRDs() map[manifest.Key]bool {
	keys := map[manifest.Key]bool{}
	for _, c := range s.Changes {
		if c.Origin == change.CRDs && c.Before == nil {
			keys[c.Key] = true
		}
	}
	return keys
}

// NewChange returns a change of the step's release. before is nil for an addition, and after for a removal.
func (s Step) NewChange(origin change.Origin, before, after *manifest.Object) change.Change {
	c := change.Change{
		Origin: origin, Before: before, After: after, Release: s.ID, Action: change.Upgrade,
		Recorded: before != nil, MayLoseData: s.MayLoseData(),
	}
	if after != nil {
		c.Key = after.Key()
	} else {
		c.Key = before.Key()
	}
	switch {
	case s.Decision.Action == report.Uninstall:
		c.Action = change.Uninstall
	case s.Decision.AsInstall:
		c.Action = change.Install
	}
	return c
}

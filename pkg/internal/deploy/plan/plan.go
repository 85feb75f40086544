// Package plan holds what a run is going to do, as plain data: no client, no function and no hidden field.
// planner makes a Plan, check judges it, planfile stores it and execute runs it.
package plan

import (
	"slices"

	"github.com/helmright/helmright/pkg/internal/deploy/objects"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// Plan is what a run is going to do. Nothing changes one that has been handed out.
type Plan struct {
	Settings
	// Environment names all of the run's, such as "staging,eu+us".
	Environment string
	Clusters    map[spec.ClusterID]Cluster
	// Stages holds indexes into Steps. A stage starts when the one before it has passed.
	Stages [][]int
	// Steps has the selected releases in order, then those that have left the files.
	Steps []Step
	Order Order
	// Holdings is the run's table of the objects that come, go or move.
	Holdings []objects.Holding
	// Journals lists the moves of earlier runs that this one can end.
	Journals []Journal
	// Wanted lists the releases, selected or not, that the files want in a namespace which the run labels or may delete.
	Wanted []Wanted
	// PrunedOnlyIn lists the namespaces that were searched for releases to prune, if the user may not search them all.
	PrunedOnlyIn []string
	// Findings holds those that belong to no release.
	Findings []Finding
}

// Cluster is one of the clusters that a plan is for.
type Cluster struct {
	Identity spec.ClusterIdentity
	// Version is Kubernetes' own. It is empty if the run had no need to ask.
	Version string
}

// Ref names a release, whichever context leads to it.
type Ref struct {
	Cluster   spec.ClusterID
	Namespace string
	Name      string
}

// Place is the Ref without its name: the namespace that the release shares with its neighbours.
func (r Ref) Place() Ref { return Ref{Cluster: r.Cluster, Namespace: r.Namespace} }

// Wanted is a release that the files want installed.
type Wanted struct {
	Ref               Ref
	Source            spec.Position
	NamespaceMetadata spec.Metadata
}

// Writes reports whether any release is to be changed.
func (p *Plan) Writes() bool { return slices.ContainsFunc(p.Steps, Step.Writes) }

// HasErrors reports whether something could not be found out about any release.
func (p *Plan) HasErrors() bool {
	return slices.ContainsFunc(p.Steps, func(step Step) bool { return step.Error != "" })
}

// With returns the plan with other steps.
func (p *Plan) With(steps []Step) *Plan {
	other := *p
	other.Steps = steps
	return &other
}

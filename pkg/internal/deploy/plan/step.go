package plan

import (
	"fmt"
	"slices"

	"github.com/helmright/helmright/pkg/internal/deploy/decide"
	"github.com/helmright/helmright/pkg/internal/deploy/objects"
	"github.com/helmright/helmright/pkg/internal/helm/render"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/source/charts"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/internal/ui/diff"
	"github.com/helmright/helmright/pkg/report"
)

// Step is the plan for one release. It is a value: planning again gives a new one, and nothing changes one that was shown.
type Step struct {
	Release *spec.Release
	// ID has the context and the namespace filled in. Name is its short form for messages.
	ID   spec.ID
	Name string
	// OwnerLabels name no owner unless the run has one.
	OwnerLabels storage.OwnerLabels
	// Undeclared is set for a release of the owner's that the files no longer declare.
	Undeclared bool

	Found    storage.Summary
	Decision decide.Decision
	Reason   string
	Chart    *charts.Chart
	Inputs   spec.Inputs
	// Rendered is what will be written. It is nil if nothing will be, or if it cannot be rendered before it starts.
	Rendered *render.Rendered
	Changes  []diff.Change
	// Drift leads from the live objects to the release as it is stored.
	Drift []diff.Change
	// NamespaceChanges leads from the live namespace to namespaceMetadata.
	NamespaceChanges []diff.Change
	// Images lists the containers whose image changes.
	Images []report.Image
	// Defines lists the resources whose CRDs this step writes.
	Defines []kube.Resource
	// Provisional is set if the release uses something that is not in the cluster yet.
	Provisional bool
	// Target is set for a rollback.
	Target Target
	// Moves says which objects pass to and from the release.
	Moves objects.Verdict
	// Refusal, if set, is why this release is not written. Unlike Err, it lets unrelated releases go ahead.
	Refusal string
	Err     error

	cluster  Cluster
	table    *objects.Table
	contents *contents
	// unrendered names another release of the cluster whose objects are not known until it starts.
	unrendered string
	// folder names the changes that are to the chart's crds/.
	folder []manifest.Key
	// keptAtRemoval names the objects that an uninstall leaves, and that no change lists.
	keptAtRemoval []manifest.Key
	// cause is the part of the reason that the changes do not give.
	cause   string
	notices []string
	// unparsed holds manifests that were not compared object by object, and may have Secrets.
	unparsed []string
}

// Writes reports whether the release is to be changed.
func (s Step) Writes() bool { return s.Decision.Action != report.None && s.Decision.Action != "" }

// HasHook reports whether the state file runs something for the release at one of the events.
func (s Step) HasHook(events ...spec.Event) bool {
	return slices.ContainsFunc(s.Release.Hooks, func(hook spec.Hook) bool {
		return slices.ContainsFunc(hook.Events, func(event spec.Event) bool { return slices.Contains(events, event) })
	})
}

// blank is the step before anything was found out.
func (s Step) blank() Step {
	return Step{
		Release: s.Release, ID: s.ID, Name: s.Name, OwnerLabels: s.OwnerLabels, Undeclared: s.Undeclared,
		NamespaceChanges: s.NamespaceChanges, cluster: s.cluster, table: s.table, unrendered: s.unrendered,
	}
}

// noticef is for whoever is still making the step.
func (s *Step) noticef(format string, args ...any) {
	s.notices = append(s.notices, fmt.Sprintf(format, args...))
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

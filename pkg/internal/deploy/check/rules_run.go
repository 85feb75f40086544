package check

import (
	"maps"
	"slices"

	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/phrase"
)

// namespaceConflict looks at unselected releases too: else runs with different selectors would undo each other.
var namespaceConflict = RunRule{"namespace-conflict", plan.Invalid, func(p *plan.Plan) []plan.Finding {
	labelled := map[plan.Ref]bool{}
	for _, step := range p.Steps {
		metadata := step.Options.NamespaceMetadata
		if p.Mode.FollowsFiles() && step.Installed && !step.Decision.Suspended && len(metadata.Labels)+len(metadata.Annotations) > 0 {
			labelled[step.Ref().Place()] = true
		}
	}
	wanted := slices.DeleteFunc(slices.Clone(p.Wanted), func(w plan.Wanted) bool { return !labelled[w.Ref.Place()] })
	return slices.Concat(
		disagreements(wanted, "label", func(w plan.Wanted) map[string]string { return w.NamespaceMetadata.Labels }),
		disagreements(wanted, "annotation", func(w plan.Wanted) map[string]string { return w.NamespaceMetadata.Annotations }),
	)
}}

func disagreements(releases []plan.Wanted, kind string, entries func(plan.Wanted) map[string]string) []plan.Finding {
	type key struct {
		namespace plan.Ref
		name      string
	}
	firsts := map[key]plan.Wanted{}
	var findings []plan.Finding
	for _, release := range releases {
		for _, name := range slices.Sorted(maps.Keys(entries(release))) {
			first, taken := firsts[key{release.Ref.Place(), name}]
			if !taken {
				firsts[key{release.Ref.Place(), name}] = release
				continue
			}
			if own, other := entries(release)[name], entries(first)[name]; own != other {
				findings = append(findings, found("give both the same value in namespaceMetadata, or leave one out",
					"%s: release %s wants the %s %s of namespace %s to be %q, and release %s at %s wants %q",
					release.Source, release.Ref.Name, kind, name, release.Ref.Namespace, own, first.Ref.Name, first.Source, other)...)
			}
		}
	}
	return findings
}

var partialPrune = RunRule{"partial-prune", plan.Warn, func(p *plan.Plan) []plan.Finding {
	if len(p.PrunedOnlyIn) == 0 {
		return nil
	}
	return found("", "without the RBAC permission to list releases in all namespaces, "+
		"those that have left the file are looked for only in: %s", phrase.List(p.PrunedOnlyIn, namesShown))
}}

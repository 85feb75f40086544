package planfile

import (
	"slices"

	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/report"
)

func isIndex(i, length int) bool { return 0 <= i && i < length }

// holdsTogether reports whether the file has all that a run relies on without looking.
func (f *File) holdsTogether() bool {
	p := f.Plan
	if p == nil || !p.Mode.FollowsFiles() || len(f.Sources) != len(p.Steps) {
		return false
	}
	for _, journal := range p.Journals {
		if len(journal.Steps) == 0 || slices.ContainsFunc(journal.Steps, func(step int) bool { return !isIndex(step, len(p.Steps)) }) {
			return false
		}
	}
	numbers := make([]int, len(p.Steps))
	var declared []int
	for i, step := range p.Steps {
		if _, known := p.Clusters[step.Cluster]; !known || step.Number != i || !isWhole(step) {
			return false
		}
		numbers[i] = i
		if !step.Undeclared {
			declared = append(declared, i)
		}
	}
	var ordered []int
	for i, node := range p.Order {
		if slices.ContainsFunc(node.Needs, func(need int) bool { return !isIndex(need, i) }) {
			return false
		}
		if node.Step != plan.NoStep {
			ordered = append(ordered, node.Step)
		}
	}
	staged := slices.Concat(p.Stages...)
	slices.Sort(staged)
	slices.Sort(ordered)
	return slices.Equal(staged, numbers) && slices.Equal(ordered, declared)
}

func isWhole(step plan.Step) bool {
	switch step.Decision.Action {
	case report.Install, report.Upgrade, report.Recover:
		if step.Rendered == nil && step.Facts.Postponed == "" {
			return false
		}
	case report.Uninstall, report.Verify, report.None:
	default:
		return false
	}
	if rendered := step.Rendered; rendered != nil && (rendered.Chart == nil || slices.Contains(rendered.Hooks, nil)) {
		return false
	}
	if slices.ContainsFunc(slices.Concat(step.Departures, step.Leftovers), func(c change.Change) bool { return c.Before == nil }) {
		return false
	}
	all := slices.Concat(step.Changes, step.Departures, step.Kept, step.Drift, step.NamespaceChanges)
	return !slices.ContainsFunc(all, func(c change.Change) bool { return c.Before == nil && (c.After == nil || c.Arrives()) })
}

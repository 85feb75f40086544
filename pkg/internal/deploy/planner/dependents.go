package planner

import (
	"slices"

	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// dependents names, for each step that a planned change relies on, one such change.
// A change relies on what it needs, directly or not, on the releases that it trades objects with, and on its namesakes in earlier stages.
func (p *Planner) dependents(whole *plan.Plan) map[int]string {
	declared, placed := map[spec.ID][]int{}, map[plan.Ref]int{}
	for i, step := range whole.Steps {
		declared[step.Declared] = append(declared[step.Declared], i)
		placed[step.Ref()] = i
	}
	dependents := map[int]string{}
	var markNeeds func(i int, dependent string)
	markNeeds = func(i int, dependent string) {
		for _, need := range p.sources[i].release.Needs {
			for _, needed := range declared[need] {
				if dependents[needed] == "" {
					dependents[needed] = dependent
					markNeeds(needed, dependent)
				}
			}
		}
	}
	changing := slices.DeleteFunc(slices.Clone(whole.Steps), func(step plan.Step) bool {
		return !step.HasAction() || whole.Mode.Removes(step)
	})
	for _, step := range changing {
		markNeeds(step.Number, step.Name)
	}
	for _, step := range whole.Steps {
		for _, id := range partnersOf(step) {
			if i, planned := placed[plan.Ref{Cluster: step.Cluster, Namespace: id.Namespace, Name: id.Name}]; planned {
				dependents[i] = step.Name
			}
		}
	}
	markNamesakes(whole, dependents)
	return dependents
}

// partnersOf lists the releases that a step takes an object from, or leaves one to.
func partnersOf(step plan.Step) []spec.ID {
	var partners []spec.ID
	for _, c := range slices.Concat(step.Changes, step.Departures) {
		partners = append(append(partners, c.Givers...), c.Taker, c.Facts.Owner.Release)
	}
	return partners
}

func markNamesakes(whole *plan.Plan, dependents map[int]string) {
	later := map[string]string{}
	for _, stage := range slices.Backward(whole.Stages) {
		for _, i := range stage {
			if namesake := later[whole.Steps[i].ID.Name]; namesake != "" {
				dependents[i] = namesake
			}
		}
		for _, i := range stage {
			if step := whole.Steps[i]; step.Writes() {
				later[step.ID.Name] = step.Name
			}
		}
	}
}

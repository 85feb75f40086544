package wait

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/waitrule"
	"github.com/helmright/helmright/pkg/internal/phrase"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// Goal is an object, and the rule that ends the wait for it.
type Goal struct {
	Target
	rule rule
	logs logMode
	// hook is set for a chart's hook, which is made anew on a retry and may be deleted as soon as it fails.
	hook bool
	// ignoresPods is set if the state of the target's pods says nothing about the rule.
	ignoresPods bool
	// onlyFails is set if the target is not waited for, and counts only if it says that it has failed.
	onlyFails bool
	// written is set for an entry of waitFor.
	written bool
}

// logMode says which pods' logs are shown during a wait.
type logMode int

const (
	noLogs logMode = iota
	failedLogs
	allLogs
)

var trackedKinds = []schema.GroupKind{deploymentKind, statefulSetKind, daemonSetKind, jobKind, claimKind, canaryKind}

// completeRule is the default rule of a built-in kind. Its judge is nil for a kind that is ready once it exists.
func completeRule(target Target) rule {
	if complete, ok := rolloutRules[target.groupKind()]; ok {
		return complete
	}
	return readyRules[target.groupKind()]
}

// ReadyGoals returns the goals that `wait` has under a release's options, whether or not they ask to wait.
func ReadyGoals(options spec.Options, targets []Target) []Goal {
	var goals []Goal
	for _, target := range targets {
		goal := Goal{Target: target, rule: completeRule(target)}
		switch {
		case options.Health.TrackMode == spec.TrackLegacy:
			goal.rule = readyRules[target.groupKind()]
		case options.Helm4 && (target.isCustom() || target.groupKind() == serviceKind || target.groupKind() == definitionKind):
			// For the other built-in kinds, the default rules are those of Helm 4 already.
			goal.rule = rule{judge: typed(kstatusCurrent)}
		case target.isCustom():
			goal.rule = rule{judge: notStalled}
			goal.onlyFails = true
		}
		if goal.rule.judge != nil && (options.WaitForJobs || !target.isJob()) {
			goals = append(goals, goal)
		}
	}
	return goals
}

// JobFailureGoals returns goals that do not wait for the Jobs among the targets, but fail if one does while others are waited for.
func JobFailureGoals(targets []Target) []Goal {
	var goals []Goal
	for _, target := range targets {
		if target.isJob() {
			goals = append(goals, Goal{Target: target, rule: rule{judge: jobNotFailed}, onlyFails: true})
		}
	}
	return goals
}

// TrackedGoals returns the goals of trackMode kubedog, and none in another mode.
func TrackedGoals(health spec.Health, targets []Target) []Goal {
	var goals []Goal
	for _, target := range targets {
		if !slices.Contains(trackedKinds, target.groupKind()) || !tracks(health, target) {
			continue
		}
		goal := Goal{Target: target, rule: completeRule(target), logs: logModeOf(health, target)}
		if target.groupKind() == canaryKind {
			goal.rule = rule{judge: typed(canaryPromoted)}
		}
		goals = append(goals, goal)
	}
	return goals
}

// tracks applies helmfile's filters: trackResources alone if there are any, and otherwise skipKinds before trackKinds.
func tracks(health spec.Health, target Target) bool {
	isKind := func(kind string) bool { return strings.EqualFold(kind, target.Kind) }
	switch {
	case health.TrackMode != spec.TrackKubedog:
		return false
	case len(health.TrackResources) > 0:
		return slices.ContainsFunc(health.TrackResources, func(r spec.TrackResource) bool {
			return r != spec.TrackResource{} && (r.Kind == "" || isKind(r.Kind)) &&
				(r.Name == "" || r.Name == target.Name) && (r.Namespace == "" || r.Namespace == target.Namespace)
		})
	}
	return !slices.ContainsFunc(health.SkipKinds, isKind) && (len(health.TrackKinds) == 0 || slices.ContainsFunc(health.TrackKinds, isKind))
}

func logModeOf(health spec.Health, target Target) logMode {
	switch {
	case !tracks(health, target):
	case health.TrackLogs:
		return allLogs
	case health.TrackFailedLogs:
		return failedLogs
	}
	return noLogs
}

// Merge returns the goals of both lists. A goal of the first gives way to one of the second for the same target.
func Merge(goals, preferred []Goal) []Goal {
	return append(Without(goals, preferred), preferred...)
}

// Without returns the goals whose targets none of the others is about.
func Without(goals, others []Goal) []Goal {
	taken := targetSet(others)
	return slices.DeleteFunc(slices.Clone(goals), func(goal Goal) bool { return taken[goal.Target] })
}

// TargetsWithoutGoal returns the targets that no goal waits for.
func TargetsWithoutGoal(targets []Target, goals []Goal) []Target {
	covered := targetSet(slices.DeleteFunc(slices.Clone(goals), func(goal Goal) bool { return goal.onlyFails }))
	return slices.DeleteFunc(slices.Clone(targets), func(target Target) bool { return covered[target] })
}

func targetSet(goals []Goal) map[Target]bool {
	set := make(map[Target]bool, len(goals))
	for _, goal := range goals {
		set[goal.Target] = true
	}
	return set
}

// RuleError is an entry of waitFor that no object could ever meet.
type RuleError struct {
	Rule waitrule.Rule
	// Unserved is set if the cluster does not have the rule's kind, which a later write may yet bring.
	Unserved bool
	problem  string
}

func (e *RuleError) Error() string {
	return fmt.Sprintf("%s: the waitFor rule %s %s", e.Rule.Source, e.Rule, e.problem)
}

// RuleGoals returns the goals of waitFor's entries for a release's objects, and an error for each entry that has none.
// An entry with an exact name that is none of the objects is about an object in the given namespace.
func RuleGoals(entries []spec.WaitRule, objects []kube.Object, apis *kube.APIs, namespace string) (goals []Goal, errs []error) {
	for _, entry := range entries {
		written, err := waitrule.Parse(entry)
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: waitFor: %w", entry.Source, err))
			continue
		}
		targets := matching(written, objects)
		if len(targets) == 0 && !entry.Optional {
			target, err := externalTarget(written, objects, apis, namespace)
			if err != nil {
				errs = append(errs, err)
				continue
			}
			targets = append(targets, target)
		}
		for _, target := range targets {
			goals = append(goals, Goal{Target: target, rule: ruleOf(written, target), ignoresPods: written.Type == waitrule.Delete, written: true})
		}
	}
	return goals, errs
}

// MatchesAny reports whether an entry of waitFor is about one of the objects.
func MatchesAny(entry spec.WaitRule, objects []kube.Object) bool {
	return len(matching(waitrule.Rule{WaitRule: entry}, objects)) > 0
}

func matching(written waitrule.Rule, objects []kube.Object) []Target {
	var targets []Target
	for _, object := range objects {
		if written.Matches(object.GroupVersionKind().Group, object.Kind, object.Name) {
			targets = append(targets, TargetOf(object))
		}
	}
	return targets
}

// externalTarget finds the object of an entry that names none of the release's own.
func externalTarget(written waitrule.Rule, objects []kube.Object, apis *kube.APIs, namespace string) (Target, error) {
	if !written.Exact() {
		return Target{}, &RuleError{Rule: written, problem: "matches no object of the release; " + suggestTargets(written, objects)}
	}
	resources := resourcesOf(written, apis)
	switch {
	case len(resources) == 0:
		return Target{}, &RuleError{
			Rule: written, Unserved: true, problem: "names a kind that the cluster does not have; check its spelling, or install its CRD first",
		}
	case len(resources) > 1 && resources[0].Group != "":
		return Target{}, &RuleError{Rule: written, problem: fmt.Sprintf("names a kind that several API groups have; write it as %s or %s",
			resources[0].GroupVersionKind().GroupKind(), resources[1].GroupVersionKind().GroupKind())}
	case !resources[0].Namespaced:
		namespace = ""
	}
	return Target{Resource: resources[0].GroupVersionResource, Kind: resources[0].Kind, Namespace: namespace, Name: written.Name}, nil
}

// resourcesOf lists the served resources that have the entry's kind, one for each group, the core group first.
func resourcesOf(written waitrule.Rule, apis *kube.APIs) []kube.Resource {
	var resources []kube.Resource
	for _, name := range apis.Names {
		cut := max(strings.LastIndex(name, "/"), 0)
		kind := schema.FromAPIVersionAndKind(name[:cut], name[cut+1:]).GroupKind()
		if !written.MatchesKind(kind.Group, kind.Kind) {
			continue
		}
		if resource, served, _ := apis.ResourceInAnyVersion(kind.WithVersion("")); served && !slices.Contains(resources, resource) {
			resources = append(resources, resource)
		}
	}
	slices.SortFunc(resources, func(a, b kube.Resource) int { return strings.Compare(a.Group, b.Group) })
	return resources
}

func suggestTargets(written waitrule.Rule, objects []kube.Object) string {
	const named = 8
	var names, kinds []string
	for _, object := range objects {
		kinds = append(kinds, object.Kind)
		if written.MatchesKind(object.GroupVersionKind().Group, object.Kind) {
			names = append(names, object.Name)
		}
	}
	if len(names) > 0 {
		return "those of that kind are " + phrase.List(names, named)
	}
	const advice = "to wait for an object that the chart does not render, give its exact name"
	slices.Sort(kinds)
	if len(kinds) == 0 {
		return advice
	}
	return fmt.Sprintf("its kinds are %s; %s", phrase.List(slices.Compact(kinds), named), advice)
}

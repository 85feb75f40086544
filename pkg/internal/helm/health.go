package helm

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/drift"
	"github.com/helmright/helmright/pkg/internal/kube/wait"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// Waiter returns a Waiter for the cluster, which reports no progress.
func (c *Client) Waiter() wait.Waiter {
	return wait.Waiter{Client: c.Cluster.Client, Dynamic: c.Cluster.Dynamic}
}

// WaitsForRollout reports whether a release asks for its rollout to be complete, so that it fails otherwise.
func WaitsForRollout(options spec.Options) bool { return options.Wait || options.Atomic }

// ExpectedObjects keeps those of a deployed release's objects that should still exist.
// A Job may delete itself when it ends, and driftIgnore may let an object stay missing.
func ExpectedObjects(options spec.Options, objects []kube.Object) []kube.Object {
	return slices.DeleteFunc(kube.Distinct(objects), func(object kube.Object) bool {
		lifetime, _, _ := unstructured.NestedFieldNoCopy(object.Body, "spec", "ttlSecondsAfterFinished")
		return !object.Addressable() || object.Kind == "Job" && lifetime != nil || drift.Ignored(object.Object, options.DriftIgnore)
	})
}

// ExpectedRuleGoals returns the goals of a deployed release's waitFor rules,
// without those for objects that are not among ExpectedObjects.
func ExpectedRuleGoals(id spec.ID, options spec.Options, objects []kube.Object, apis *kube.APIs) []wait.Goal {
	goals, _ := wait.RuleGoals(options.Health.WaitFor, objects, apis, id.Namespace) // planning reports the bad ones
	own, expected := wait.TargetsOf(objects), wait.TargetsOf(ExpectedObjects(options, objects))
	return slices.DeleteFunc(goals, func(goal wait.Goal) bool {
		return slices.Contains(own, goal.Target) && !slices.Contains(expected, goal.Target)
	})
}

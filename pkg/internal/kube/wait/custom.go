package wait

import (
	"context"
	"fmt"
	"time"

	"github.com/fluxcd/cli-utils/pkg/kstatus/status"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/waitrule"
)

// canaryKind is Flagger's, the one custom resource that trackMode kubedog waits for.
var canaryKind = schema.GroupKind{Group: "flagger.app", Kind: "Canary"}

func (t Target) isCustom() bool {
	group := t.Resource.Group
	return group != "apiextensions.k8s.io" && group != "apiregistration.k8s.io" && !scheme.Scheme.IsGroupRegistered(group)
}

// kstatusCurrent is Helm 4's rule, which is that of kstatus.
func kstatusCurrent(_ *struct{}, v view) verdict {
	if stalled, is := trueCondition(v.object, "Stalled"); is {
		return failure("has " + stalled.String())
	}
	result, err := status.Compute(withNumericGeneration(v.object))
	switch {
	case err != nil:
		return waiting("has a status that cannot be read: %v", err)
	case result.Status == status.FailedStatus:
		return failure("failed", result.Message)
	case result.Status != status.CurrentStatus:
		return waiting("%s", joinReasons("is not ready", result.Message))
	}
	return done
}

// withNumericGeneration spares kstatus an observedGeneration that is a string, which it cannot read.
func withNumericGeneration(object *unstructured.Unstructured) *unstructured.Unstructured {
	if _, isText, _ := unstructured.NestedString(object.Object, "status", "observedGeneration"); !isText {
		return object
	}
	observed, known := waitrule.ObservedGeneration(object)
	object = object.DeepCopy()
	unstructured.RemoveNestedField(object.Object, "status", "observedGeneration")
	if known {
		_ = unstructured.SetNestedField(object.Object, observed, "status", "observedGeneration") // The status is a map.
	}
	return object
}

func notStalled(v view) verdict {
	if v.object == nil {
		return done
	}
	if stalled, is := trueCondition(v.object, "Stalled"); is {
		return failure("has " + stalled.String())
	}
	return done
}

// Update is the write of a custom resource that existed already.
type Update struct {
	Target
	// Before is the object as it was read before the write.
	Before *unstructured.Unstructured
	// TriedSince is when an earlier attempt, which failed, began to change it. It is zero if none did.
	TriedSince time.Time
}

// clockSkew is how far an operator's clock may be behind that of the run which wrote a record.
const clockSkew = 5 * time.Second

// wasReady also holds for an object that has been unready only since a failed attempt, or a retry would pass what that one broke.
func (u Update) wasReady() bool {
	ready, has := waitrule.ConditionOf(u.Before, "Ready")
	if u.TriedSince.IsZero() {
		return ready.Status == "True" && !ready.Stale
	}
	return has && (ready.Status == "True" || ready.Since.IsZero() || ready.Since.After(u.TriedSince.Add(-clockSkew)))
}

// UpdateGoals returns the goals of custom resources that were written. One that was ready and has changed must become ready again.
func UpdateGoals(updates []Update) []Goal {
	var goals []Goal
	for _, update := range updates {
		if update.isCustom() {
			goals = append(goals, Goal{Target: update.Target, rule: rule{judge: update.judge}, onlyFails: !update.wasReady()})
		}
	}
	return goals
}

func (u Update) judge(v view) verdict {
	if v.object == nil || v.deleted {
		if u.wasReady() {
			return failure("no longer exists")
		}
		return done
	}
	changed := v.object.GetGeneration() != u.Before.GetGeneration()
	if result := notStalled(v); result.state == failed {
		// Without an observedGeneration, the condition stays until the operator has seen the change, which may be the cure.
		if _, wasStalled := trueCondition(u.Before, "Stalled"); wasStalled && changed {
			result.grace = longestGrace
		}
		return result
	}
	// An operator does not update the status of an object that is suspended.
	suspended, _, _ := unstructured.NestedBool(v.object.Object, "spec", "suspend")
	if !u.wasReady() || suspended || !changed && u.TriedSince.IsZero() {
		return done
	}
	switch ready, has := waitrule.ConditionOf(v.object, "Ready"); {
	case !has || ready.Stale:
		return waiting("has not become ready since it was changed")
	case ready.Status != "True":
		return waiting("has %s", ready)
	}
	return done
}

func canaryPromoted(_ *struct{}, v view) verdict {
	switch phase, _, _ := unstructured.NestedString(v.object.Object, "status", "phase"); phase {
	case "Initialized", "Succeeded":
		return done
	case "Failed":
		return failure("failed")
	default:
		return waiting("%s", joinReasons("has not been promoted", phase))
	}
}

// ruleOf judges by an entry of waitFor. While the entry does not hold, a failure under the kind's default rule ends the wait.
func ruleOf(written waitrule.Rule, target Target) rule {
	return rule{judge: func(v view) verdict {
		object := v.object
		// A Job that deletes itself on completion has met condition=Complete. Any other deleted object counts as absent.
		if v.deleted && (written.Type == waitrule.Delete || !target.isJob()) {
			object = nil
		}
		unmet, err := written.Unmet(object)
		switch {
		case err != nil:
			return failure("can never meet its waitFor rule", err.Error())
		case unmet == "":
			return done
		case object == nil || written.Type == waitrule.Delete:
			return waiting("%s", unmet)
		}
		if stalled, is := trueCondition(object, "Stalled"); is {
			return failure("has " + stalled.String())
		}
		result := waiting("%s", unmet)
		if complete := completeRule(target); complete.judge != nil {
			other := complete.judge(v)
			result.grace = other.grace
			if other.state == failed {
				return other
			}
		}
		return result
	}}
}

// NotReadyWarnings returns a sentence for each of the targets that is a custom resource and says Ready=False.
func (w Waiter) NotReadyWarnings(ctx context.Context, targets []Target) []string {
	texts := make([]string, len(targets))
	kube.Parallel(len(targets), func(i int) {
		if !targets[i].isCustom() {
			return
		}
		object, err := w.get(ctx, targets[i])
		if err != nil {
			return // Nothing waits for it, so that is no failure.
		}
		if ready, _ := waitrule.ConditionOf(object, "Ready"); ready.Status == "False" && !ready.Stale {
			texts[i] = fmt.Sprintf("%s has %s; a waitFor rule would wait for it", targets[i], ready)
		}
	})
	return withoutEmpty(texts)
}

package wait

import (
	"context"
	"fmt"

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

// customCurrent is Helm 4's rule for a custom resource.
func customCurrent(_ *struct{}, v view) verdict {
	if stalled, is := trueCondition(v.object, "Stalled"); is {
		return failure("has " + stalled.String())
	}
	result, err := status.Compute(v.object)
	switch {
	case err != nil:
		return waiting("has a status that cannot be read: %v", err)
	case result.Status != status.CurrentStatus:
		return waiting("%s", joinReasons("is not ready", result.Message))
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

// NotReadyWarnings returns a sentence for each of the targets that is a custom resource and says Ready=False or Stalled=True.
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
		for _, c := range waitrule.Conditions(object) {
			if !c.Stale && (c.Type == "Ready" && c.Status == "False" || c.Type == "Stalled" && c.Status == "True") {
				texts[i] = fmt.Sprintf("%s has %s; a waitFor rule would wait for it", targets[i], c)
			}
		}
	})
	return withoutEmpty(texts)
}

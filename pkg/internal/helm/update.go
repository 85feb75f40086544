package helm

import (
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/apply"
	"github.com/helmright/helmright/pkg/internal/kube/drift"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// Update is a change to a live object of a release. The planner's dry run and the write make their requests from it.
type Update struct {
	Release spec.ID
	Options spec.Options
	// Good is the object as it was last written with success. Without a Body it never was. Tried is it in each later attempt.
	Good   kube.Object
	Tried  []kube.Object
	Wanted kube.Object
	Live   *unstructured.Unstructured
	// Plain is set for an upgrade of a deployed release, which leaves others' edits to a custom resource alone.
	Plain bool
	// Drift is what the diff has shown of the object's drift. It is zero if there was none.
	Drift change.Change
}

// Merge gives what the update is written from.
func (u Update) Merge() apply.Merge {
	repairs := u.Drift.After != nil
	m := apply.Merge{Live: u.Live.Object, Complete: true, Replace: u.Options.Force, TwoWay: u.Plain && !repairs &&
		BelongsTo(u.Release, u.Live)}
	if repairs && u.Drift.Before != nil {
		m.Drifted, m.Repaired = u.Drift.Before.Body, u.Drift.After.Body
	}
	rules := slices.Concat(u.Options.DriftIgnore, u.Options.IgnoreChanges)
	if drift.Covers(u.Wanted.Object, rules) {
		m.Ignoring = drift.AsStored(u.Wanted.Object, u.Live.Object, rules).Body
	}
	wanted, good := u.Wanted, u.Good
	if good.Body != nil {
		if untouched := slices.DeleteFunc(rules, u.changesIgnored); len(untouched) > 0 {
			wanted.Body = drift.KeepIgnored(wanted.Object, u.Live.Object, untouched).Body
			good.Body = drift.KeepIgnored(good.Object, u.Live.Object, untouched).Body
		}
		m.Good = OwnedBy(u.Release, good).Object
	}
	for _, tried := range u.Tried {
		m.Tried = append(m.Tried, OwnedBy(u.Release, tried).Object)
	}
	m.Wanted = OwnedBy(u.Release, wanted).Object
	return m
}

// changesIgnored reports whether a stored revision differs from the chart in the rule's field, which then does not keep its live value.
func (u Update) changesIgnored(rule spec.DriftRule) bool {
	rules := []spec.DriftRule{rule}
	return slices.ContainsFunc(append([]kube.Object{u.Good}, u.Tried...), func(earlier kube.Object) bool {
		return !reflect.DeepEqual(drift.KeepIgnored(u.Wanted.Object, earlier.Body, rules).Body, u.Wanted.Body) ||
			!reflect.DeepEqual(drift.KeepIgnored(earlier.Object, u.Wanted.Body, rules).Body, earlier.Body)
	})
}

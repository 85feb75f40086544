package action

import (
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/apply"
	"github.com/helmright/helmright/pkg/internal/kube/drift"
	"github.com/helmright/helmright/pkg/internal/spec"
)

func (c *convergence) mergeOf(object kube.Object, live *unstructured.Unstructured) apply.Merge {
	repair := c.RepairDrift[object.Key()]
	m := apply.Merge{
		Live: live.Object, Complete: true, Replace: c.Options.Force,
		RepairDrift: repair, TwoWay: c.twoWay && !repair && helm.BelongsTo(c.ID, live),
	}
	if good, ok := c.stored.good[object.Key()]; ok {
		// An ignored field keeps its live value only if no stored revision differs from the chart in it.
		untouched := slices.DeleteFunc(slices.Concat(c.Options.DriftIgnore, c.Options.IgnoreChanges), func(rule spec.DriftRule) bool {
			return slices.ContainsFunc(c.stored.versions(object.Key()), func(earlier kube.Object) bool {
				return !reflect.DeepEqual(drift.KeepIgnored(object.Object, earlier.Body, []spec.DriftRule{rule}).Body, object.Body) ||
					!reflect.DeepEqual(drift.KeepIgnored(earlier.Object, object.Body, []spec.DriftRule{rule}).Body, earlier.Body)
			})
		})
		if len(untouched) > 0 {
			object.Body = drift.KeepIgnored(object.Object, live.Object, untouched).Body
			good.Body = drift.KeepIgnored(good.Object, live.Object, untouched).Body
		}
		m.Good = helm.OwnedBy(c.ID, good).Object
	}
	for _, tried := range c.stored.tried[object.Key()] {
		m.Tried = append(m.Tried, helm.OwnedBy(c.ID, tried).Object)
	}
	m.Wanted = helm.OwnedBy(c.ID, object).Object
	c.keepReplicas(object, m)
	return m
}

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
	m := apply.Merge{Live: live.Object, Complete: true, Replace: c.Options.Force, TwoWay: c.twoWay && helm.BelongsTo(c.ID, live)}
	if good, ok := c.past.good[object.Key()]; ok {
		// A field that any revision has set otherwise holds the chart's doing, not drift.
		untouched := slices.DeleteFunc(slices.Concat(c.ignored, c.Options.IgnoreChanges), func(rule spec.DriftRule) bool {
			return slices.ContainsFunc(c.past.versions(object.Key()), func(earlier kube.Object) bool {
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
	for _, tried := range c.past.tried[object.Key()] {
		m.Tried = append(m.Tried, helm.OwnedBy(c.ID, tried).Object)
	}
	m.Wanted = helm.OwnedBy(c.ID, object).Object
	c.keepReplicas(object, m)
	return m
}

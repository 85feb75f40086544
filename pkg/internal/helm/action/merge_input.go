package action

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/apply"
)

func (c *convergence) mergeOf(object kube.Object, live *unstructured.Unstructured) apply.Merge {
	key := object.Key()
	update := helm.Update{
		Release: c.ID, Options: c.Options, Good: c.stored.good[key], Tried: c.stored.tried[key], Wanted: object, Live: live,
		Plain: c.twoWay, Drift: c.RepairDrift[key],
	}
	m := update.Merge()
	c.keepReplicas(object, m)
	if isNoted(object) {
		return m.ForArrival()
	}
	return m
}

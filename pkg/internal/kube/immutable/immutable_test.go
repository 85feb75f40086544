package immutable

import (
	"strings"
	"testing"

	"github.com/helmright/helmright/pkg/internal/kube/manifest"
)

func TestOnlyAChangeThatNoDefaultExplainsIsCertain(t *testing.T) {
	const (
		statefulSet = "apiVersion: apps/v1, kind: StatefulSet"
		job         = "apiVersion: batch/v1, kind: Job"
		claim       = "apiVersion: v1, kind: PersistentVolumeClaim"
		devices     = "apiVersion: resource.k8s.io/v1, kind: ResourceClaimTemplate"
		templates   = "spec.volumeClaimTemplates"
	)
	for name, c := range map[string]struct {
		kind, before, after, paths string
		certain                    bool
	}{
		"a mutable field":   {statefulSet, "replicas: 1", "replicas: 2", "", false},
		"another label":     {statefulSet, "selector: {matchLabels: {a: b}}", "selector: {matchLabels: {c: b}}", "spec.selector", true},
		"a larger claim":    {statefulSet, "volumeClaimTemplates: [{size: 1Gi}]", "volumeClaimTemplates: [{size: 2Gi}]", templates, true},
		"the same quantity": {statefulSet, "volumeClaimTemplates: [{size: 1Gi}]", "volumeClaimTemplates: [{size: 1024Mi}]", templates, false},
		"a default":         {statefulSet, "volumeClaimTemplates: [{}]", "volumeClaimTemplates: [{apiVersion: v1}]", templates, false},
		"a first claim":     {statefulSet, "", "volumeClaimTemplates: [{}]", templates, true},
		"a running Job":     {job, "template: {spec: {a: b}}", "template: {spec: {a: c}}", "spec.template", true},
		"a suspended Job":   {job, "suspend: true, template: {spec: {a: b}}", "template: {spec: {a: c}}", "spec.template", false},
		"a first class":     {claim, "storageClassName: null", "storageClassName: fast", "spec.storageClassName", false},
		"another class":     {claim, "storageClassName: slow", "storageClassName: fast", "spec.storageClassName", true},
		"a claim grows":     {claim, "resources: {size: 1Gi}", "resources: {size: 2Gi}", "spec.resources", false},
		"more devices":      {devices, "count: 1", "count: 2", "spec", true},
	} {
		objects, err := manifest.Parse("---\n{" + c.kind + ", spec: {" + c.before + "}}\n---\n{" + c.kind + ", spec: {" + c.after + "}}")
		if err != nil {
			t.Fatal(err)
		}
		if paths, certain := Suspects(objects[0], objects[1]); strings.Join(paths, " ") != c.paths || certain != c.certain {
			t.Errorf("%s: the paths are %q, and certain is %t", name, paths, certain)
		}
	}
}

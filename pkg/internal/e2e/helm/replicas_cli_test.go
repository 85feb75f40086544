package helm_test

import (
	"strings"
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
)

const autoscaler = `{apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, metadata: {name: scaler},
  spec: {maxReplicas: 9, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}`

func withReplicas(count string) string {
	if count != "" {
		count = "replicas: " + count
	}
	return strings.Replace(clitest.Deployment, "replicas: {{ .Values.replicas | default 1 }}", count, 1)
}

func TestAutoscaledReplicasAreKept(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		before, after []string
		keys, want    string
	}{
		"dropped":   {before: []string{withReplicas("2"), autoscaler}, after: []string{withReplicas(""), autoscaler}, want: "5"},
		"unchanged": {before: []string{withReplicas("2"), autoscaler}, after: []string{withReplicas("2"), autoscaler}, want: "5"},
		"changed":   {before: []string{withReplicas("2"), autoscaler}, after: []string{withReplicas("3"), autoscaler}, want: "3"},
		"replaced": {before: []string{withReplicas(""), autoscaler}, after: []string{withReplicas(""), autoscaler},
			keys: "force: true", want: "5"},
		"the autoscaler comes":  {before: []string{withReplicas("2")}, after: []string{withReplicas(""), autoscaler}, want: "5"},
		"the autoscaler leaves": {before: []string{withReplicas("2"), autoscaler}, after: []string{withReplicas("2")}, want: "2"},
		"no autoscaler":         {before: []string{withReplicas("2")}, after: []string{withReplicas("")}, want: "1"},
	} {
		t.Run(name, func(t *testing.T) {
			e := clitest.New(t)
			e.Web(c.keys)
			e.Chart(c.before...)
			e.Run(0, "sync")
			e.Patch("deployments", "web", "spec: {replicas: 5}", "scale")
			e.Chart(c.after...)
			e.Run(0, "sync")
			e.Equal("replicas", e.Field("deployments", "web", "spec.replicas"), c.want)
		})
	}
}

func TestOnlyAZeroThatNoRevisionSetIsKept(t *testing.T) {
	underBothHelms(t, func(e *clitest.Env) {
		e.Web("")
		e.Chart(withReplicas("0"))
		e.Run(0, "sync")
		e.Chart(withReplicas(""), autoscaler)
		e.Run(0, "sync")
		e.Equal("replicas after the revision's 0", e.Field("deployments", "web", "spec.replicas"), "1")
		e.Patch("deployments", "web", "spec: {replicas: 0}", "scale")
		e.Web("values: [{image: 'app:2'}]")
		e.Run(0, "sync")
		e.Equal("replicas after a person's 0", e.Field("deployments", "web", "spec.replicas"), "0")
	})
}

func TestScaledObjectIsAnAutoscaler(t *testing.T) {
	e := clitest.New(t)
	e.Web("")
	e.Chart(withReplicas("6"))
	e.Write("app/crds/keda.yaml", strings.NewReplacer("NS.example.test", "keda.sh", "widgets", "scaledobjects", "Widget", "ScaledObject").
		Replace(clitest.WidgetCRD))
	e.Run(0, "sync")
	e.Chart(withReplicas(""), "{apiVersion: keda.sh/v1, kind: ScaledObject, metadata: {name: web}, spec: {scaleTargetRef: {name: web}}}")
	e.Run(0, "sync")
	e.Equal("replicas", e.Field("deployments", "web", "spec.replicas"), "6")
}

func TestReplicasFollowHelmWithoutPermissionOnAutoscalers(t *testing.T) {
	e := clitest.New(t)
	e.Web("")
	e.Chart(withReplicas("2"))
	e.Run(0, "sync")
	e.Create("horizontalpodautoscalers", autoscaler)
	tenant := e.AsTenant("{apiGroups: ['', apps, coordination.k8s.io], resources: ['*'], verbs: ['*']}")
	tenant.Run(0, "sync").NeverSays("autoscaler")
	e.Patch("deployments", "web", "spec: {replicas: 5}", "scale")
	tenant.Run(0, "sync").Says("goes from 5 replicas to 2", "horizontalpodautoscalers")
	e.Equal("replicas", e.Field("deployments", "web", "spec.replicas"), "2")
}

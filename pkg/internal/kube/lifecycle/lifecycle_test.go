package lifecycle

import "testing"

func TestWhatAReleaseOfKubernetesServes(t *testing.T) {
	for _, c := range []struct {
		apiVersion, kind    string
		minor               int
		deprecated, removed bool
		replacement         string
	}{
		{"apps/v1", "Deployment", 37, false, false, ""},
		{"example.test/v1beta1", "Widget", 37, false, false, ""},
		{"batch/v1beta1", "CronJob", 20, false, false, "batch/v1"},
		{"batch/v1beta1", "CronJob", 24, true, false, "batch/v1"},
		{"batch/v1beta1", "CronJob", 25, true, true, "batch/v1"},
		{"apiextensions.k8s.io/v1beta1", "CustomResourceDefinition", 22, true, true, "apiextensions.k8s.io/v1"},
		{"autoscaling/v2beta2", "HorizontalPodAutoscaler", 26, true, true, "autoscaling/v2"},
		{"policy/v1beta1", "PodSecurityPolicy", 25, true, true, ""},
		{"flowcontrol.apiserver.k8s.io/v1beta1", "FlowSchema", 37, true, true, "flowcontrol.apiserver.k8s.io/v1"},
	} {
		got := At(c.apiVersion, c.kind, c.minor)
		if got.IsDeprecated(c.minor) != c.deprecated || got.IsRemoved(c.minor) != c.removed || got.Replacement != c.replacement {
			t.Errorf("%s %s in 1.%d: %+v", c.apiVersion, c.kind, c.minor, got)
		}
	}
}

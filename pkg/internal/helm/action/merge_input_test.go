package action

import (
	"testing"

	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
)

func TestOnlyDriftThatThePlanShowedIsRepaired(t *testing.T) {
	config := Config{
		ID: spec.ID{Name: "web"}, Options: spec.Options{DetectDrift: true},
		RepairDrift: map[manifest.Key]bool{{Kind: "Widget", Name: "drifted"}: true},
	}
	upgrade := &convergence{Writer: &Writer{Config: config}, twoWay: true}
	for name, repaired := range map[string]bool{"drifted": true, "other": false} {
		object := kube.Object{Object: manifest.FromBody(map[string]any{"kind": "Widget", "metadata": map[string]any{"name": name}})}
		merge := upgrade.mergeOf(object, helm.OwnedBy(config.ID, object))
		if merge.RepairDrift != repaired || merge.TwoWay == repaired {
			t.Errorf("%s: RepairDrift is %t and TwoWay is %t", name, merge.RepairDrift, merge.TwoWay)
		}
	}
}

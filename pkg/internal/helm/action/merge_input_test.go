package action

import (
	"testing"

	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
)

func TestOnlyDriftThatThePlanShowedIsRepaired(t *testing.T) {
	shown := &manifest.Object{Body: map[string]any{}}
	config := Config{
		ID: spec.ID{Name: "web"}, Options: spec.Options{DetectDrift: true},
		RepairDrift: map[manifest.Key]change.Change{{Kind: "Widget", Name: "drifted"}: {Before: shown, After: shown}},
	}
	upgrade := &convergence{Writer: &Writer{Config: config}, twoWay: true}
	for name, repaired := range map[string]bool{"drifted": true, "other": false} {
		object := kube.Object{Object: manifest.FromBody(map[string]any{"kind": "Widget", "metadata": map[string]any{"name": name}})}
		merge := upgrade.mergeOf(object, helm.OwnedBy(config.ID, object))
		if (merge.Repaired != nil) != repaired || merge.TwoWay == repaired {
			t.Errorf("%s: Repaired is %v and TwoWay is %t", name, merge.Repaired, merge.TwoWay)
		}
	}
}

package plan

import (
	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
)

// Recreated names the objects that the diff shows as replaced, or as the cause of a reinstall.
func (s Step) Recreated() map[manifest.Key]bool {
	keys := map[manifest.Key]bool{}
	for _, c := range s.Changes {
		if op, _ := change.Classify(c, s.Options); op == change.Replace || op == change.Reinstall {
			keys[c.Key] = true
		}
	}
	return keys
}

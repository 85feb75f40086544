package patch

import (
	"fmt"
	"strings"

	"sigs.k8s.io/kustomize/api/resmap"
)

// checkTargets refuses a JSON patch that names an object which is not there. Kustomize passes over it.
// A patch for a kind, a label or a pattern of names may find none.
func checkTargets(resources string, steps []step, patched resmap.ResMap) error {
	for i, s := range steps {
		target := s.patch.Target
		if target == nil || target.Name == "" || strings.ContainsAny(target.Name, `*+?|()[]{}^$\`) {
			continue
		}
		found, err := patched.Select(*target)
		if err == nil && len(found) == 0 {
			// This step or a later one may have renamed, moved or deleted the object.
			var before resmap.ResMap
			if before, err = runSteps(resources, steps[:i]); err == nil {
				found, err = before.Select(*target)
			}
		}
		if err != nil {
			return fmt.Errorf("%s: %w", s.origin, err)
		}
		if len(found) == 0 {
			return fmt.Errorf("%s: no object of the chart fits the target %s; correct the target, or leave out its `name` if there may be none",
				s.origin, strings.TrimSpace(target.Kind+" "+target.Name))
		}
	}
	return nil
}

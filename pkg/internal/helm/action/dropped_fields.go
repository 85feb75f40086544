package action

import (
	"context"
	"fmt"
	"slices"

	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/phrase"
)

// droppedFieldsError is a write that the server has taken without some of its fields.
type droppedFieldsError struct {
	object kube.Object
	paths  []string
}

func (e *droppedFieldsError) Error() string {
	const pathsShown = 5
	advice := "correct the chart or its values"
	if e.object.IsCustom() {
		advice = "if the chart's crds/ has a newer CRD, set upgradeCRDs: true. Otherwise " + advice
	}
	return fmt.Sprintf("the API server does not know %s in %s, and drops it; %s, or accept that with disableOpenAPIValidation: true",
		phrase.List(e.paths, pathsShown), e.object.Key(), advice)
}

// writeWhole is write that fails if the server drops a field. One that the last good revision has too stays a warning,
// since the release has been running without it.
func (c *convergence) writeWhole(ctx context.Context, i int) (created bool, err error) {
	if !c.needsEveryField {
		return c.write(ctx, i)
	}
	object := c.wanted[i]
	good := c.stored.good[object.Key()]
	var dropped []string
	created, err = c.write(kube.WithUnknownFields(ctx, func(path string) bool {
		counts := object.Sets(path) && !good.Sets(path)
		if counts && !slices.Contains(dropped, path) {
			dropped = append(dropped, path)
		}
		return counts
	}), i)
	if err == nil && len(dropped) > 0 {
		err = &droppedFieldsError{object, dropped}
	}
	return created, err
}

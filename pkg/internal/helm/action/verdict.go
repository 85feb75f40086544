package action

import (
	"context"
	"errors"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/apply"
	"github.com/helmright/helmright/pkg/internal/kube/gate"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// obstacleError is an obstacle that has failed a write.
type obstacleError struct{ obstacle *change.Obstacle }

func (e obstacleError) Error() string { return e.obstacle.String() }

// changeTo describes the write of a wanted object, with no facts yet.
func (c *convergence) changeTo(object kube.Object) change.Change {
	key := object.Key()
	write := change.Change{Key: key, Origin: change.Chart, After: &object.Object, Release: c.ID, Givers: c.Moves.In[key].From}
	if good, recorded := c.stored.good[key]; recorded {
		write.Before, write.Recorded = &good.Object, true
	}
	return write
}

// checkOwner fails for a live object that is not the release's to write.
func (c *convergence) checkOwner(object kube.Object, live *unstructured.Unstructured) error {
	if _, obstacle := change.Classify(c.changeTo(object).WithLive(live), c.Options); obstacle != nil {
		return obstacleError{obstacle}
	}
	return nil
}

// classifyImmutable says what becomes of an object that the server will not change in place. It is Keep if nothing gets past that.
// It updates refused.Loss, since a replacement may destroy less than a plain deletion.
func (c *convergence) classifyImmutable(ctx context.Context, refused *apply.WriteError, live *unstructured.Unstructured) change.Op {
	write := c.changeTo(refused.Object)
	// With an error the loss is unknown, and then nothing is deleted.
	refused.Loss, _ = c.gate.Loss(ctx, gate.Deletion{Object: refused.Object, Live: live, Orphan: write.Orphans(c.Options)})
	write.Facts = factsOf(refused)
	op, _ := change.Classify(write, c.Options) // the server's own message says more than the obstacle
	switch {
	case op == change.Replace && c.planned && !c.Recreated[write.Key]:
		refused.Unannounced = true
		return change.Keep
	case op == change.Reinstall && !c.mayReinstallFor(refused):
		return change.Keep
	}
	return op
}

// mayReinstallFor reports whether the diff has shown the reinstall, or the refusal is the one for which helmfile reinstalls.
func (w *Writer) mayReinstallFor(refused *apply.WriteError) bool {
	return w.Recreated[refused.Object.Key()] || strings.Contains(refused.Err.Error(), "Forbidden: updates")
}

// reinstallResolves reports whether the release may be reinstalled, and that would get past each part of the failure.
func (w *Writer) reinstallResolves(failure error) bool {
	// Objects are replaced only if that resolves the whole failure, and so that choice is not offered again.
	options := spec.Options{ReinstallIfForbidden: w.Options.ReinstallIfForbidden}
	return failure != nil && !slices.ContainsFunc(apply.Flatten(failure), func(err error) bool {
		refused, ok := errors.AsType[*apply.WriteError](err)
		if !ok {
			return true
		}
		write := change.Change{Key: refused.Object.Key(), Origin: change.Chart, After: &refused.Object.Object, Facts: factsOf(refused)}
		op, _ := change.Classify(write, options)
		return op != change.Reinstall || !w.mayReinstallFor(refused)
	})
}

func factsOf(refused *apply.WriteError) change.Facts {
	return change.Facts{Immutable: change.Immutable{Known: true, Refused: refused.Immutable}, Loss: refused.Loss}
}

package action

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// giverState is what is stored of a release from which objects have come.
type giverState struct {
	history *storage.History
	stored  storedObjects
}

// giveBack undoes the move of an object. If its giver no longer has it, the object stays for whichever release wants it next.
func (w *Writer) giveBack(ctx context.Context, object kube.Object, live *unstructured.Unstructured, giver spec.ID) error {
	key := object.Key()
	giver.Context = w.ID.Context
	state, err := w.givers.Do(ctx, giver, func() (giverState, error) { return w.readGiver(ctx, giver) })
	if err != nil && !apierrors.IsForbidden(err) {
		return fmt.Errorf("give %s back to release %s: %w", key, giver.Name, err)
	}
	original, has := state.stored.good[key]
	if !has {
		w.Log.Warn(fmt.Sprintf("kept %s, which came from release %s/%s, for whichever release wants it next", key, giver.Namespace, giver.Name))
		return w.handOver(ctx, object, live, giver, w.ID)
	}
	back := &convergence{stored: state.stored, wanted: []kube.Object{original}, live: []*unstructured.Unstructured{live}}
	back.Writer = NewWriter(w.client, Config{
		ID: giver, Options: spec.Options{Timeout: w.Options.Timeout}, Found: state.history.Summary,
		Moves:  Moves{In: map[manifest.Key]Arrival{key: {From: []spec.ID{w.ID}}}},
		DryRun: w.DryRun, Interrupt: w.Interrupt, Log: w.Log, Activity: w.Activity, Waiting: w.Waiting,
	})
	if err := back.writeWithoutRevision(ctx, state.history); err != nil {
		return fmt.Errorf("give %s back to release %s: %w", key, giver.Name, err)
	}
	w.Log.Info(fmt.Sprintf("gave %s back to release %s/%s", key, giver.Namespace, giver.Name))
	return nil
}

func (w *Writer) readGiver(ctx context.Context, giver spec.ID) (giverState, error) {
	history, err := w.client.Observe(ctx, giver)
	if err != nil {
		return giverState{}, err
	}
	apis, err := w.Cluster.APIs(ctx)
	if err != nil {
		return giverState{}, err
	}
	stored, err := readStored(w.client.Parser(apis, giver.Namespace), history)
	return giverState{history, stored}, err
}

// writeWithoutRevision takes objects that the release's record lists already.
func (c *convergence) writeWithoutRevision(ctx context.Context, history *storage.History) error {
	if err := c.chooseMethod(history); err != nil {
		return err
	}
	c.noteArrivals()
	if err := c.replaceRefused(ctx, c.apply(ctx)); err != nil {
		return err
	}
	return c.removeNotes(ctx)
}

package action

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube/apply"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// checksAtOnce bounds the dry runs that look for one release's conflicts.
const checksAtOnce = 16

// chooseMethod has the Writer apply server-side if the release is to be, and its new records say so.
func (w *Writer) chooseMethod(history *storage.History) (err error) {
	found := history.Summary
	if found.Status.Gone() && w.Found.Status != "" {
		found.Status = w.Found.Status // a reinstall does not make it a new release
	}
	client, isClientSide := w.Objects.(*apply.Client)
	if !isClientSide {
		return nil
	}
	if w.Records.ServerSide, err = helm.AppliesServerSide(w.Options, found); w.Records.ServerSide {
		w.Objects = apply.ServerSide{Client: client, OnConflict: onConflict(w.Options), RepairDrift: w.Options.DetectDrift}
	}
	return err
}

func onConflict(options spec.Options) apply.OnConflict {
	switch {
	case options.ForceConflicts:
		return apply.Force
	case options.Helm4 || options.ServerSide == spec.ServerSideOn:
		return apply.Refuse
	}
	// Nobody has asked for server-side apply, and a client-side upgrade would overwrite the field too.
	return apply.ForceWithWarning
}

// checkConflicts fails if a server-side apply of the wanted objects would meet a conflict. They must have been read.
func (c *convergence) checkConflicts(ctx context.Context) error {
	server, ok := c.Objects.(apply.ServerSide)
	if !ok {
		return nil
	}
	if _, err := c.findAutoscaled(ctx); err != nil {
		return err
	}
	errs := make([]error, len(c.wanted))
	var checks errgroup.Group
	checks.SetLimit(checksAtOnce)
	for i, object := range c.wanted {
		if live := c.live[i]; live != nil && live.GetDeletionTimestamp() == nil {
			checks.Go(func() error {
				errs[i] = server.CheckConflicts(ctx, object, c.mergeOf(object, live))
				return nil
			})
		}
	}
	return errors.Join(checks.Wait(), errors.Join(errs...))
}

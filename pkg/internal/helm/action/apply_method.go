package action

import (
	"context"
	"errors"

	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/apply"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// chooseMethod switches the Writer to server-side apply if the release uses that, and has its new records say so.
func (w *Writer) chooseMethod(history *storage.History) (err error) {
	found := history.Summary
	if found.Status.Gone() && w.Found.Status != "" {
		found.Status = w.Found.Status // a reinstall does not make it a new release
	}
	client, isClientSide := w.Objects.(*apply.Client)
	if !isClientSide {
		return nil
	}
	w.Records.ServerSide, err = helm.AppliesServerSide(w.Options, found)
	if w.Records.ServerSide {
		w.Objects = apply.ServerSide{Client: client, OnConflict: onConflict(w.Options)}
	}
	return err
}

func onConflict(options spec.Options) apply.OnConflict {
	switch {
	case options.ForceConflicts:
		return apply.Force
	case helm.RefusesConflicts(options):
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
	kube.Parallel(len(c.wanted), func(i int) {
		if object, live := c.wanted[i], c.live[i]; live != nil && live.GetDeletionTimestamp() == nil {
			errs[i] = server.CheckConflicts(ctx, object, c.mergeOf(object, live))
		}
	})
	return errors.Join(errs...)
}

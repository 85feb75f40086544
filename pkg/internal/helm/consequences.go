package helm

import (
	"context"
	"errors"
	"log/slog"

	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/apply"
	"github.com/helmright/helmright/pkg/internal/kube/gate"
)

// Loss says what data a deletion would destroy. With an error, the loss is unknown.
func (c *Client) Loss(ctx context.Context, deletion gate.Deletion) (change.Loss, error) {
	return c.gate.Loss(ctx, deletion)
}

// TryUpdate sends an update as a dry run, and returns the server's refusal or nil. A conflict with another manager is no refusal.
func (c *Client) TryUpdate(ctx context.Context, object kube.Object, merge apply.Merge, serverSide bool) *apply.WriteError {
	quiet := slog.New(slog.DiscardHandler)
	trial := &apply.Client{Reader: c.Reader, Cluster: c.Cluster, Log: quiet, DryRun: true, Gate: c.gate}
	update := trial.Update
	if serverSide {
		update = apply.ServerSide{Client: trial, OnConflict: apply.Force}.Update
	}
	refused, _ := errors.AsType[*apply.WriteError](update(kube.WithLog(ctx, quiet), object, merge))
	return refused
}

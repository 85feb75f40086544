package helm

import (
	"context"
	"errors"
	"log/slog"

	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/apply"
	"github.com/helmright/helmright/pkg/internal/kube/gate"
)

// Loss says what data a deletion would destroy.
func (c *Client) Loss(ctx context.Context, deletion gate.Deletion) (gate.Loss, error) {
	return c.gate.Loss(ctx, deletion)
}

// Protects reports whether a deletion may destroy data.
func (c *Client) Protects(ctx context.Context, deletion gate.Deletion) bool {
	return c.gate.Protects(ctx, deletion)
}

// TryUpdate sends an update as a dry run, and returns the server's refusal or nil.
func (c *Client) TryUpdate(ctx context.Context, object kube.Object, merge apply.Merge) *apply.WriteError {
	quiet := slog.New(slog.DiscardHandler)
	trial := &apply.Client{Reader: c.Reader, Cluster: c.Cluster, Log: quiet, DryRun: true, Gate: c.gate}
	refused, _ := errors.AsType[*apply.WriteError](trial.Update(kube.WithLog(ctx, quiet), object, merge))
	return refused
}

// IsReplacedAsOrphan reports whether what the object owns stays when it is replaced. A StatefulSet's successor takes its pods over.
func IsReplacedAsOrphan(object kube.Object) bool {
	return object.Key().Group == "apps" && object.Kind == "StatefulSet"
}

package helm

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"strings"

	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/apply"
	"github.com/helmright/helmright/pkg/internal/kube/gate"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
)

// Loss says what data a deletion would destroy, or gives "".
func (c *Client) Loss(ctx context.Context, deletion gate.Deletion) (string, error) {
	return c.gate.Loss(ctx, deletion)
}

// TryUpdate sends an update as a dry run, and returns the server's refusal or nil.
func (c *Client) TryUpdate(ctx context.Context, object kube.Object, merge apply.Merge) *apply.WriteError {
	quiet := slog.New(slog.DiscardHandler)
	trial := &apply.Client{Reader: c.Reader, Cluster: c.Cluster, Log: quiet, DryRun: true}
	refused, _ := errors.AsType[*apply.WriteError](trial.Update(kube.WithLog(ctx, quiet), object, merge))
	return refused
}

// IsReplacedAsOrphan reports whether what the object owns stays when it is replaced. A StatefulSet's successor takes its pods over.
func IsReplacedAsOrphan(object kube.Object) bool {
	return object.Key().Group == "apps" && object.Kind == "StatefulSet"
}

// StoredCRDs joins the files in the crds/ folder of the chart that a release was last deployed from.
func StoredCRDs(history *storage.History) string {
	record := cmp.Or(history.LastGood(), history.Newest())
	if record == nil {
		return ""
	}
	content, err := record.Content()
	if err != nil {
		return "" // a record without a chart has no such files
	}
	var stream strings.Builder
	for _, crd := range content.Chart.CRDObjects() {
		manifest.WriteDocument(&stream, crd.Filename, strings.TrimPrefix(string(crd.File.Data), "\ufeff"))
	}
	return stream.String()
}

package action

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/apply"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// ApplyUnmanaged applies manifests that belong to no release, as a kubectlApply hook asks. id gives their namespace.
func ApplyUnmanaged(ctx context.Context, client *helm.Client, id spec.ID, log *slog.Logger, stream string) error {
	w := NewWriter(client, Config{ID: id, Interrupt: ctx, Log: log, Activity: func(string) {}, Waiting: func() {}})
	objects, err := w.resolve(ctx, stream)
	if err != nil {
		return err
	}
	kubectl := &apply.Client{Reader: client.Reader, Cluster: client.Cluster, Log: log}
	for _, object := range objects {
		if err := kubectl.ApplyAsKubectl(ctx, object); err != nil {
			return err
		}
		log.Info(fmt.Sprintf("applied %s", object.Key()))
		if object.IsCRD() {
			if err := w.awaitCRDs(ctx, []kube.Object{object}); err != nil {
				return err
			}
		}
	}
	return nil
}

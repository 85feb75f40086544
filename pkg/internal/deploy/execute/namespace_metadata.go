package execute

import (
	"context"
	"encoding/json"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// namespaceReason is the reason of a step that changes nothing but its namespace.
const namespaceReason = "namespace metadata changed"

// updateNamespace sets namespaceMetadata, if the plan found any of it missing.
func (r *releaseRun) updateNamespace() error {
	if !r.step.UpdatesNamespace() {
		return nil
	}
	return r.patchNamespace(r.writing(), nil)
}

// tryNamespaceUpdate is updateNamespace as a dry run. A namespace that the run has yet to create cannot be tried.
func (r *releaseRun) tryNamespaceUpdate(ctx context.Context) error {
	if !r.step.UpdatesNamespace() {
		return nil
	}
	if err := r.patchNamespace(ctx, []string{metav1.DryRunAll}); !apierrors.IsNotFound(err) {
		return err
	}
	return nil
}

// patchNamespace needs no Lease: a merge patch leaves the keys of others alone, and can be repeated.
func (r *releaseRun) patchNamespace(ctx context.Context, dryRun []string) error {
	patch, err := json.Marshal(map[string]spec.Metadata{"metadata": r.step.Options.NamespaceMetadata})
	if err == nil {
		_, err = r.client.Cluster.Client.CoreV1().Namespaces().Patch(ctx, r.step.ID.Namespace, types.MergePatchType, patch,
			metav1.PatchOptions{FieldManager: kube.FieldManager, DryRun: dryRun})
	}
	if err != nil {
		return fmt.Errorf("set namespaceMetadata on namespace %s: %w", r.step.ID.Namespace, err)
	}
	return nil
}

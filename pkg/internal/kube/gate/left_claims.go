package gate

import (
	"context"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/kube/manifest"
)

// ClaimsLeft names the PersistentVolumeClaims of a StatefulSet that its successor, which may be nil, does not take for its own.
func (g *Gate) ClaimsLeft(ctx context.Context, set manifest.Object, successor *manifest.Object) ([]string, error) {
	templates, _, _ := unstructured.NestedFieldNoCopy(set.Body, "spec", "volumeClaimTemplates")
	if list, _ := templates.([]any); !isStatefulSet(set) || len(list) == 0 {
		return nil, nil
	}
	found, err := g.listClaims(ctx, set.Namespace)
	if err != nil {
		return nil, err
	}
	if len(found.claims) == 0 && found.missingPermission != "" {
		return nil, errors.New("that needs the RBAC permission to " + found.missingPermission)
	}
	var names []string
	for _, claim := range found.claims {
		if claim.DeletionTimestamp == nil && isClaimOf(set, claim.Name) && (successor == nil || !isClaimOf(*successor, claim.Name)) {
			names = append(names, claim.Name)
		}
	}
	slices.Sort(names)
	return names, nil
}

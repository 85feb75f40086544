package helm

import (
	"context"
	"errors"

	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/gate"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// Contents finds the data that would go with a CRD or a Namespace. It is nil for any other object.
func (c *Client) Contents(ctx context.Context, object kube.Object) *change.Collateral {
	switch {
	case object.Key() == kube.NamespaceObject(object.Name).Key():
		return c.namespaceContents(ctx, object.Name)
	case !object.IsCRD():
		return nil
	}
	live, err := c.Get(ctx, object)
	switch {
	case err != nil:
		return &change.Collateral{Unknown: err.Error()}
	case live == nil:
		return &change.Collateral{}
	}
	return c.gate.InstancesOf(ctx, live.Object)
}

func (c *Client) namespaceContents(ctx context.Context, namespace string) *change.Collateral {
	found := &change.Collateral{}
	claims, claimsErr := c.gate.ClaimsIn(ctx, namespace)
	for _, claim := range claims {
		found.Objects = append(found.Objects, change.Affected{Key: claim})
	}
	heads, releasesErr := c.Releases(ctx, namespace)
	for _, head := range heads {
		if !head.Status.Gone() {
			found.Releases = append(found.Releases, head.ID.Release)
		}
	}
	if err := errors.Join(claimsErr, releasesErr); err != nil {
		found.Unknown = err.Error()
	}
	return found
}

// ErasedFields finds the fields that others' custom resources would lose if the release wrote the CRD.
// It is nil if the schema loses no field, or if the live CRD cannot be read.
func (c *Client) ErasedFields(ctx context.Context, release spec.ID, crd kube.Object) *change.Collateral {
	live, err := c.Get(ctx, crd)
	if err != nil || live == nil {
		return nil
	}
	return c.gate.ErasedFields(ctx, release, live.Object, crd.Body)
}

// NeededSecrets finds the Secrets of a removal that data which stays may need, with the warning for each.
func (c *Client) NeededSecrets(ctx context.Context, removal gate.Removal) map[manifest.Key]string {
	return c.gate.NeededSecrets(ctx, removal)
}

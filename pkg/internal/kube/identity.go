package kube

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmright/helmright/pkg/internal/spec"
)

// LocalIdentity is what the kubeconfig says of the cluster. It sends no request, and has no UID.
func (c *Cluster) LocalIdentity() spec.ClusterIdentity {
	authority := c.Config.CAData
	if len(authority) == 0 && c.Config.CAFile != "" {
		authority, _ = os.ReadFile(c.Config.CAFile) // connecting has read it already
	}
	return spec.ClusterIdentity{Server: c.Config.Host, Authority: fmt.Sprintf("%x", sha256.Sum256(authority)), User: c.User}
}

// Identity asks the cluster who it is. With an error, it still returns LocalIdentity.
func (c *Cluster) Identity(ctx context.Context) (spec.ClusterIdentity, error) {
	identity := c.LocalIdentity()
	uid, err := c.systemUID.Do(ctx, struct{}{}, func() (string, error) {
		system, err := c.Client.CoreV1().Namespaces().Get(ctx, metav1.NamespaceSystem, metav1.GetOptions{})
		if apierrors.IsForbidden(err) {
			return "", nil
		}
		if err != nil {
			return "", fmt.Errorf("identify %s: %w", c, err)
		}
		return string(system.UID), nil
	})
	identity.UID = uid
	return identity, err
}

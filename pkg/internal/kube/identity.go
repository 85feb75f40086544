package kube

import (
	"context"
	"crypto/sha256"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
)

// Identity tells one cluster from another, whatever a kubeconfig calls it. Saved plans store it.
type Identity struct {
	// UID is that of the kube-system namespace, or empty for a user who may not read it.
	UID    string `json:"uid,omitempty"`
	Server string `json:"server"`
	// Authority is a digest of the certificates that vouch for the server.
	Authority string `json:"authority"`
}

// Same reports whether both are certainly one cluster.
func (i Identity) Same(other Identity) bool {
	if i.UID != "" && other.UID != "" {
		return i.UID == other.UID
	}
	return i.Server == other.Server && i.Authority == other.Authority
}

// Identity asks the cluster who it is.
func (c *Cluster) Identity(ctx context.Context) (Identity, error) {
	config := rest.CopyConfig(c.Config)
	if err := rest.LoadTLSFiles(config); err != nil {
		return Identity{}, err
	}
	identity := Identity{Server: config.Host, Authority: fmt.Sprintf("%x", sha256.Sum256(config.CAData))}
	system, err := c.Client.CoreV1().Namespaces().Get(ctx, metav1.NamespaceSystem, metav1.GetOptions{})
	switch {
	case err == nil:
		identity.UID = string(system.UID)
	case !apierrors.IsForbidden(err):
		return Identity{}, fmt.Errorf("identify %s: %w", c, err)
	}
	return identity, nil
}

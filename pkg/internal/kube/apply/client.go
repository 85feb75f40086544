// Package apply creates, updates and deletes objects. It knows nothing of releases:
// callers say what an object was and what it is to be. Every DELETE goes through Client.Delete.
package apply

import (
	"log/slog"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/gate"
)

// Client writes objects to one cluster, and remembers which it has created. It is safe for concurrent use.
type Client struct {
	kube.Reader
	Cluster *kube.Cluster
	Log     *slog.Logger
	// DryRun has the server check each write and store nothing.
	DryRun bool
	// Gate judges deletions. If it is nil, each deletion lists the PersistentVolumeClaims anew.
	Gate *gate.Gate

	created sync.Map // of types.UID
}

func (c *Client) dryRun() []string {
	if c.DryRun {
		return []string{metav1.DryRunAll}
	}
	return nil
}

// Created reports whether this Client made the object.
func (c *Client) Created(live *unstructured.Unstructured) bool {
	_, created := c.created.Load(live.GetUID())
	return created
}

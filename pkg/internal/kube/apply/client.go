// Package apply creates, updates and deletes objects. It knows nothing of releases:
// callers say what an object was and what it is to be. Every DELETE goes through Client.Delete.
package apply

import (
	"context"
	"log/slog"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/util/retry"

	"github.com/helmright/helmright/pkg/internal/kube"
)

// Client writes objects to one cluster, and remembers which it has created. It is safe for concurrent use.
type Client struct {
	kube.Reader
	Cluster *kube.Cluster
	Log     *slog.Logger
	// DryRun has the server check each write and store nothing.
	DryRun bool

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

// Create makes the object with the given body, and returns it as the server has it.
func (c *Client) Create(ctx context.Context, object kube.Object, body *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	if object.Name == "" {
		ctx = kube.Once(ctx) // a second try would get a second generated name
	}
	var made *unstructured.Unstructured
	// Objects that count against one quota conflict over it.
	err := retry.RetryOnConflict(retry.DefaultBackoff, func() (err error) {
		made, err = c.Cluster.ClientFor(object).Create(ctx, body, metav1.CreateOptions{FieldManager: kube.FieldManager, DryRun: c.dryRun()})
		return err
	})
	if err != nil {
		return nil, &WriteError{Verb: "create", Object: object, Err: err}
	}
	c.Log.Debug("created " + object.Key().String())
	c.created.Store(made.GetUID(), true)
	return made, nil
}

// Package helm renders charts and writes ordinary Helm releases.
//
// Helm's own engine, sorter and record format do the work, but not its actions: those
// cannot be cancelled, write records without preconditions and merge against one revision.
package helm

import (
	"context"
	"os"
	"runtime"
	"time"

	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/suspension"
	"github.com/helmright/helmright/pkg/internal/once"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/internal/ui/redact"
)

// renderSlots bounds the renders of all clusters by the number of CPUs.
var renderSlots = make(chan struct{}, runtime.GOMAXPROCS(0))

// Client reads and renders the releases of one cluster. Only a Writer writes.
type Client struct {
	Cluster     *kube.Cluster
	Suspensions suspension.Store

	store       store
	masker      *redact.Masker
	surveys     once.Map[string, *survey]
	autoscalers once.Map[string, []spec.DriftRule]
}

// NewClient keeps records where HELM_DRIVER says, and tells masker of each Secret that it meets.
func NewClient(c *kube.Cluster, masker *redact.Masker) (*Client, error) {
	records, err := newStore(c, os.Getenv("HELM_DRIVER"))
	if err != nil {
		return nil, err
	}
	return &Client{Cluster: c, Suspensions: suspension.Store{Client: c.Client}, store: records, masker: masker}, nil
}

// Resolve fills in the context and namespace that an ID leaves to the kubeconfig.
func (c *Client) Resolve(id spec.ID) spec.ID {
	id.Context = c.Cluster.Context
	if id.Namespace == "" {
		id.Namespace = c.Cluster.Namespace
	}
	return id
}

// APIsSince returns what the cluster served at some moment after since.
func (c *Client) APIsSince(ctx context.Context, since time.Time) (*kube.APIs, error) {
	return c.Cluster.APIsSince(ctx, since)
}

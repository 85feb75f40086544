package deploy

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"

	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/redact"
)

// Clusters holds a run's one client for each cluster. It is safe for concurrent use.
type Clusters struct {
	pool   func() *kube.Pool
	masker *redact.Masker
	log    *slog.Logger
	// aliases maps a saved plan's contexts to this kubeconfig's. It is set before any release is worked on.
	aliases map[string]string

	mu      sync.Mutex
	clients map[*kube.Cluster]*helm.Client
}

// NewClusters reads the kubeconfig only once a cluster is needed.
func NewClusters(kubeconfig, userAgent string, log *slog.Logger, masker *redact.Masker) *Clusters {
	return &Clusters{
		pool:   sync.OnceValue(func() *kube.Pool { return kube.NewPool(kubeconfig, userAgent, log) }),
		masker: masker, log: log, aliases: map[string]string{}, clients: map[*kube.Cluster]*helm.Client{},
	}
}

func (c *Clusters) client(context string) (*helm.Client, error) {
	if alias, ok := c.aliases[context]; ok {
		context = alias
	}
	cluster, err := c.pool().Get(context)
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.clients[cluster] == nil {
		if c.clients[cluster], err = helm.NewClient(cluster, c.masker, c.log); err != nil {
			return nil, err
		}
	}
	return c.clients[cluster], nil
}

func (c *Clusters) identify(ctx context.Context, context string) (kube.Identity, error) {
	client, err := c.client(context)
	if err != nil {
		return kube.Identity{}, err
	}
	return client.Cluster.Identity(ctx)
}

// match finds each of the plan's clusters in this kubeconfig, where its context may have another name.
// override, if set, is the context to use for all of them.
func (c *Clusters) match(ctx context.Context, clusters map[string]kube.Identity, override string) error {
	for _, name := range slices.Sorted(maps.Keys(clusters)) {
		if override != "" || !c.pool().Has(name) {
			c.aliases[name] = override
		}
		found, err := c.identify(ctx, name)
		if err != nil {
			return err
		}
		if !found.Same(clusters[name]) {
			return fmt.Errorf("the plan was made for another cluster (at %s) than this one (at %s); choose the right one with --kube-context or --kubeconfig",
				clusters[name].Server, found.Server)
		}
	}
	return nil
}

package deploy

import (
	"context"
	"fmt"
	"log/slog"
	"sync"

	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/deploy/planner"
	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/redact"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// Clusters holds a run's one client for each context. It is safe for concurrent use.
type Clusters struct {
	pool   func() *kube.Pool
	masker *redact.Masker
	log    *slog.Logger
	// aliases maps a saved plan's contexts to this kubeconfig's. It is set before any release is worked on.
	aliases map[string]string

	mu          sync.Mutex
	connections map[*kube.Cluster]*connection
}

// connection is one context of the kubeconfig, for writing and for planning.
type connection struct {
	client  *helm.Client
	planner *planner.Cluster
}

// NewClusters reads the kubeconfig only once a cluster is needed.
func NewClusters(kubeconfig, userAgent string, log *slog.Logger, masker *redact.Masker) *Clusters {
	return &Clusters{
		pool:   sync.OnceValue(func() *kube.Pool { return kube.NewPool(kubeconfig, userAgent, log) }),
		masker: masker, log: log, aliases: map[string]string{}, connections: map[*kube.Cluster]*connection{},
	}
}

// actual is this kubeconfig's name for a context of the files or of a saved plan.
func (c *Clusters) actual(context string) string {
	if alias, ok := c.aliases[context]; ok {
		return alias
	}
	return context
}

func (c *Clusters) connect(context string) (*connection, error) {
	cluster, err := c.pool().Get(c.actual(context))
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.connections[cluster] == nil {
		client, err := helm.NewClient(cluster, c.masker, c.log)
		if err != nil {
			return nil, err
		}
		c.connections[cluster] = &connection{client: client, planner: planner.ClusterOf(client)}
	}
	return c.connections[cluster], nil
}

func (c *Clusters) client(context string) (*helm.Client, error) {
	connected, err := c.connect(context)
	if err != nil {
		return nil, err
	}
	return connected.client, nil
}

func (c *Clusters) forPlanner(context string) (*planner.Cluster, error) {
	connected, err := c.connect(context)
	if err != nil {
		return nil, err
	}
	return connected.planner, nil
}

// match finds each of a saved plan's clusters in this kubeconfig, where its context may have another name.
// override, if set, is the context to use for all of them.
func (c *Clusters) match(ctx context.Context, saved *plan.Plan, override string) error {
	// behind holds the plan's cluster for each of this run's, so that two are never taken for one.
	behind := map[spec.ClusterID]spec.ClusterID{}
	for _, step := range saved.Steps {
		name := step.Declared.Context
		if override != "" || !c.pool().Has(name) {
			c.aliases[name] = override
		}
		cluster, err := c.forPlanner(name)
		if err != nil {
			return err
		}
		found, err := cluster.Identify(ctx)
		if err != nil {
			return err
		}
		wanted := saved.Clusters[step.Cluster].Identity
		other, taken := behind[found.ID()]
		if !found.Same(wanted) || taken && other != step.Cluster && found.UID == "" {
			return fmt.Errorf("the plan was made for another cluster (at %s) than this one (at %s); "+
				"choose the right one with --kube-context or --kubeconfig", wanted.Server, found.Server)
		}
		behind[found.ID()] = step.Cluster
	}
	return nil
}

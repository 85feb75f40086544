package command

import (
	"context"
	"sync"

	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// clusters is embedded in app, and holds the run's one client for each cluster.
type clusters struct {
	kubeconfig string
	// contextAliases maps a saved plan's contexts to this kubeconfig's.
	contextAliases map[string]string

	clientsMu sync.Mutex
	pool      *kube.Pool
	clients   map[*kube.Cluster]*helm.Client
}

// contexts opens the kubeconfig late, since a release file may name it.
func (a *app) contexts() *kube.Pool {
	a.clientsMu.Lock()
	defer a.clientsMu.Unlock()
	if a.pool == nil {
		a.pool = kube.NewPool(a.kubeconfig, "helmright/"+ownVersion(), a.log)
		a.clients = map[*kube.Cluster]*helm.Client{}
	}
	return a.pool
}

func (a *app) client(context string) (*helm.Client, error) {
	if alias, ok := a.contextAliases[context]; ok {
		context = alias
	}
	c, err := a.contexts().Get(context)
	if err != nil {
		return nil, err
	}
	a.clientsMu.Lock()
	defer a.clientsMu.Unlock()
	if a.clients[c] == nil {
		if a.clients[c], err = helm.NewClient(c, a.masker); err != nil {
			return nil, err
		}
	}
	return a.clients[c], nil
}

func (a *app) planner() *plan.Planner {
	return &plan.Planner{
		Policy: a.policy, Concurrency: a.concurrency, Log: a.log, Charts: a.charts().ForRelease,
		Clusters: func(context string) (plan.Cluster, error) { return a.client(context) },
	}
}

// liveRender renders a release with its cluster's capabilities, and fails if the cluster lacks one of its kinds.
func (a *app) liveRender(ctx context.Context, release *spec.Release) (*helm.Rendered, error) {
	return a.planner().Render(ctx, release)
}

// applyManifests serves the kubectlApply hooks.
func (a *app) applyManifests(ctx context.Context, id spec.ID, manifests string) error {
	client, err := a.client(id.Context)
	if err != nil {
		return err
	}
	log := a.log
	if id.Name != "" {
		log = log.With("release", id.String())
	}
	writer := &helm.Writer{Client: client, ID: client.Resolve(id), Interrupt: ctx, Log: log, Activity: func(string) {}, Waiting: func() {}}
	return writer.ApplyPlain(ctx, manifests)
}

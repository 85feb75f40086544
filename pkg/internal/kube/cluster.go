// Package kube connects to Kubernetes and reads objects: one transport and one view of the APIs for each cluster.
// Neither it nor the packages below it know anything of Helm.
package kube

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"sync"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	_ "k8s.io/client-go/plugin/pkg/client/auth" // kubeconfigs may name the OIDC provider
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/transport"

	"github.com/helmright/helmright/pkg/internal/once"
)

// FieldManager is Helm's own name, since Helm 4 migrates only the fields held under it.
const FieldManager = "helm"

// Cluster is a connection through one kubeconfig context.
type Cluster struct {
	// Context and Name are the kubeconfig's names; both are "in-cluster" on a pod's own credentials.
	Context string
	Name    string
	// User is the kubeconfig's name for the credentials.
	User string
	// Namespace is where a release goes that names none.
	Namespace string
	Config    *rest.Config
	Client    kubernetes.Interface
	Dynamic   dynamic.Interface
	Metadata  metadata.Interface

	catalog   catalog
	systemUID once.Map[struct{}, string]
}

func (c *Cluster) String() string {
	return fmt.Sprintf("cluster %s (%s), context %s", c.Name, c.Config.Host, c.Context)
}

// Pool hands out each context's Cluster. Making one sends no request.
type Pool struct {
	rules     *clientcmd.ClientConfigLoadingRules
	load      func() (*clientcmdapi.Config, error)
	userAgent string
	log       *slog.Logger

	mu       sync.Mutex
	clusters map[string]*Cluster
}

// NewPool reads kubeconfig, or Kubernetes' usual places if that is empty, when first needed.
func NewPool(kubeconfig, userAgent string, log *slog.Logger) *Pool {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = kubeconfig
	rules.MigrationRules = nil // they would copy files about in the home folder
	return &Pool{
		rules: rules, load: sync.OnceValues(rules.Load), userAgent: userAgent, log: log,
		clusters: map[string]*Cluster{},
	}
}

// Has reports whether the kubeconfig defines the context.
func (p *Pool) Has(context string) bool {
	file, err := p.load()
	return err == nil && file.Contexts[context] != nil
}

// Get returns the Cluster of a context; "" is that of HELM_KUBECONTEXT, or else the current one.
func (p *Pool) Get(context string) (*Cluster, error) {
	file, err := p.load()
	if err != nil {
		return nil, fmt.Errorf("read the kubeconfig: %w", err)
	}
	context = cmp.Or(context, os.Getenv("HELM_KUBECONTEXT"), file.CurrentContext)
	p.mu.Lock()
	defer p.mu.Unlock()
	if c := p.clusters[context]; c != nil {
		return c, nil
	}
	c, err := p.configure(file, context)
	if err != nil {
		return nil, err
	}
	if err := p.connect(c); err != nil {
		return nil, fmt.Errorf("connect to context %s: %w", c.Context, err)
	}
	p.clusters[context] = c
	return c, nil
}

func (p *Pool) configure(file *clientcmdapi.Config, context string) (*Cluster, error) {
	c := &Cluster{Context: "in-cluster", Name: "in-cluster"}
	var source clientcmd.ClientConfig
	if context == "" {
		// Only this loader turns to the pod's service account.
		source = clientcmd.NewNonInteractiveDeferredLoadingClientConfig(p.rules, overridesFromEnvironment())
	} else {
		entry := file.Contexts[context]
		if entry == nil {
			return nil, fmt.Errorf("the kubeconfig has no context %q; `kubectl config get-contexts` lists those it has", context)
		}
		c.Context, c.Name, c.User = context, entry.Cluster, entry.AuthInfo
		source = clientcmd.NewNonInteractiveClientConfig(*file, context, overridesFromEnvironment(), p.rules)
	}
	var err error
	if c.Config, err = source.ClientConfig(); clientcmd.IsEmptyConfig(err) {
		return nil, fmt.Errorf("no cluster is configured (looked in %v); set KUBECONFIG, or give --kubeconfig or --kube-context",
			p.rules.GetLoadingPrecedence())
	} else if err != nil {
		return nil, fmt.Errorf("read the kubeconfig: %w", err)
	}
	c.Namespace, _, err = source.Namespace()
	return c, err
}

func (p *Pool) connect(c *Cluster) error {
	c.Config.UserAgent = p.userAgent
	c.Config.QPS = -1 // the transport bounds the requests in flight instead
	c.Config.WarningHandlerWithContext = serverWarnings{p.log}
	c.Config.Wrap(func(next http.RoundTripper) http.RoundTripper { return newTransport(shareFirstConnection(next), p.log) })
	shared, err := rest.HTTPClientFor(c.Config)
	if err != nil {
		return err
	}
	if file := c.Config.BearerTokenFile; file != "" {
		// client-go's own wrapper would keep a refused token for most of a minute.
		shared.Transport = transport.ResettableTokenSourceWrapTransport(transport.NewCachedFileTokenSource(file))(shared.Transport)
	}
	shared.Transport = reauthenticator{shared.Transport}
	typed := rest.CopyConfig(c.Config)
	typed.ContentType = runtime.ContentTypeProtobuf
	typed.AcceptContentTypes = runtime.ContentTypeProtobuf + "," + runtime.ContentTypeJSON
	if c.Client, err = kubernetes.NewForConfigAndClient(typed, shared); err != nil {
		return err
	}
	if c.Dynamic, err = dynamic.NewForConfigAndClient(c.Config, shared); err != nil {
		return err
	}
	c.Metadata, err = metadata.NewForConfigAndClient(c.Config, shared)
	return err
}

type logKey struct{}

// WithLog sends the API server's warnings about requests made with ctx to log.
func WithLog(ctx context.Context, log *slog.Logger) context.Context {
	return context.WithValue(ctx, logKey{}, log)
}

type serverWarnings struct{ log *slog.Logger }

func (w serverWarnings) HandleWarningHeaderWithContext(ctx context.Context, _ int, _, text string) {
	if reportUnknownField(ctx, text) {
		return
	}
	log, ok := ctx.Value(logKey{}).(*slog.Logger)
	if !ok {
		log = w.log
	}
	log.Warn("the API server says: " + text)
}

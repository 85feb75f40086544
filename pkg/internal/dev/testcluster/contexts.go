package testcluster

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// Contexts names clusters, each by a context of a kubeconfig.
type Contexts map[string]*Cluster

// Direct returns the path of a kubeconfig in which each context has the address of its own cluster.
func (contexts Contexts) Direct(t testing.TB) string {
	t.Helper()
	configs := map[string]*rest.Config{}
	for name, cluster := range contexts {
		configs[name] = cluster.Config
	}
	return writeForTest(t, configs)
}

// BehindGateway returns the path of a kubeconfig in which all contexts have one address.
// As with GitLab's agent, the token of a context picks its cluster.
func (contexts Contexts) BehindGateway(t testing.TB) string {
	t.Helper()
	byToken := map[string]http.Handler{}
	for name, cluster := range contexts {
		forward, err := cluster.reverseProxy()
		if err != nil {
			t.Fatal(err)
		}
		byToken["token-of-"+name] = forward
	}
	gateway, stop := serveTLS(func(w http.ResponseWriter, r *http.Request) {
		forward, ok := byToken[strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")]
		if !ok {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		r.Header.Del("Authorization")
		forward.ServeHTTP(w, r)
	})
	t.Cleanup(stop)

	configs := map[string]*rest.Config{}
	for name := range contexts {
		configs[name] = rest.CopyConfig(gateway)
		configs[name].BearerToken = "token-of-" + name
	}
	return writeForTest(t, configs)
}

func writeForTest(t testing.TB, configs map[string]*rest.Config) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "kubeconfig")
	if err := writeKubeconfig(path, configs); err != nil {
		t.Fatal(err)
	}
	return path
}

// writeKubeconfig writes a context for each name. The first in the alphabet is the current one.
func writeKubeconfig(path string, configs map[string]*rest.Config) error {
	file := clientcmdapi.NewConfig()
	for name, config := range configs {
		if file.CurrentContext == "" || name < file.CurrentContext {
			file.CurrentContext = name
		}
		file.Contexts[name] = &clientcmdapi.Context{Cluster: name, AuthInfo: name}
		file.Clusters[name] = &clientcmdapi.Cluster{Server: config.Host, CertificateAuthorityData: config.CAData}
		file.AuthInfos[name] = &clientcmdapi.AuthInfo{
			ClientCertificateData: config.CertData, ClientKeyData: config.KeyData, Token: config.BearerToken,
		}
	}
	return clientcmd.WriteToFile(*file, path)
}

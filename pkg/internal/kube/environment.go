package kube

import (
	"os"
	"strconv"
	"strings"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// overridesFromEnvironment reads the variables with which Helm lets a user pick a server, a user and a namespace.
func overridesFromEnvironment() *clientcmd.ConfigOverrides {
	insecure, _ := strconv.ParseBool(os.Getenv("HELM_KUBEINSECURE_SKIP_TLS_VERIFY")) // as in Helm, anything else is false
	return &clientcmd.ConfigOverrides{
		Context: clientcmdapi.Context{Namespace: os.Getenv("HELM_NAMESPACE")},
		ClusterInfo: clientcmdapi.Cluster{
			Server: os.Getenv("HELM_KUBEAPISERVER"), CertificateAuthority: os.Getenv("HELM_KUBECAFILE"),
			TLSServerName: os.Getenv("HELM_KUBETLS_SERVER_NAME"), InsecureSkipTLSVerify: insecure,
		},
		AuthInfo: clientcmdapi.AuthInfo{
			Token: os.Getenv("HELM_KUBETOKEN"), Impersonate: os.Getenv("HELM_KUBEASUSER"),
			ImpersonateGroups: strings.FieldsFunc(os.Getenv("HELM_KUBEASGROUPS"), func(r rune) bool { return r == ',' }),
		},
	}
}

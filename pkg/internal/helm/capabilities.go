package helm

import (
	"runtime/debug"
	"sync"

	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/helmright/helmright/pkg/internal/kube"
)

// Version is that of the Helm library, such as v3.22.1.
// Helm itself knows only its minor version unless the linker tells it more.
var Version = sync.OnceValue(func() string {
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, module := range build.Deps {
			if module.Path == "helm.sh/helm/v3" {
				return module.Version
			}
		}
	}
	return chartutil.DefaultCapabilities.HelmVersion.Version
})

func clusterCapabilities(apis *kube.APIs) *chartutil.Capabilities {
	capabilities := chartutil.DefaultCapabilities.Copy()
	capabilities.HelmVersion.Version = Version()
	capabilities.APIVersions = apis.Names
	capabilities.KubeVersion = chartutil.KubeVersion{
		Version: apis.Version.GitVersion, Major: apis.Version.Major, Minor: apis.Version.Minor,
	}
	return capabilities
}

package render

import (
	"cmp"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/spec"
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

// offlineKubeVersion is what charts see when neither a cluster nor the file gives a version. As with
// the helm command, it is that of the Kubernetes libraries; Helm's own default is 1.20 unless the linker sets it.
const offlineKubeVersion = "v1.37.0"

func offlineCapabilities(options spec.Options) (*chartutil.Capabilities, error) {
	version, err := chartutil.ParseKubeVersion(cmp.Or(options.KubeVersion, offlineKubeVersion))
	if err != nil {
		return nil, fmt.Errorf("kubeVersion %q is not a version such as 1.34.0", options.KubeVersion)
	}
	capabilities := chartutil.DefaultCapabilities.Copy()
	capabilities.HelmVersion.Version = Version()
	capabilities.KubeVersion = *version
	capabilities.APIVersions = slices.Concat(capabilities.APIVersions, options.APIVersions)
	return capabilities, nil
}

// capabilities are the cluster's, or else the file's. They must suit the chart's kubeVersion.
func (r Request) capabilities(loaded *chart.Chart) (capabilities *chartutil.Capabilities, err error) {
	mismatch := "the chart needs Kubernetes %s, and the cluster is %s"
	if r.Cluster != nil {
		capabilities = clusterCapabilities(r.Cluster.APIs)
	} else {
		mismatch = "the chart needs Kubernetes %s, and is rendered for %s; set kubeVersion or --kube-version"
		if capabilities, err = offlineCapabilities(r.Options); err != nil {
			return nil, err
		}
	}
	if want := loaded.Metadata.KubeVersion; want != "" && !chartutil.IsCompatibleRange(want, capabilities.KubeVersion.Version) {
		return nil, fmt.Errorf(mismatch, want, capabilities.KubeVersion.Version)
	}
	return capabilities, nil
}

package render

import (
	"cmp"
	"fmt"
	"slices"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// capabilities is what a chart learns of the cluster, or of the one that the file describes.
type capabilities struct {
	kube chartutil.KubeVersion
	// given is the version as the file has it. It is empty with a cluster.
	given string
	// apis holds all that a cluster serves, or else what the file adds to the built-in ones.
	apis []string
}

func (c capabilities) offline() bool { return c.given != "" }

func (c capabilities) apiVersions(builtIn []string) []string {
	if c.offline() {
		return slices.Concat(builtIn, c.apis)
	}
	return c.apis
}

func clusterCapabilities(apis *kube.APIs) capabilities {
	return capabilities{
		kube: chartutil.KubeVersion{Version: apis.Version.GitVersion, Major: apis.Version.Major, Minor: apis.Version.Minor},
		apis: apis.Names,
	}
}

// offlineKubeVersion is what charts see when neither a cluster nor the file gives a version. As with
// the helm command, it is that of the Kubernetes libraries; Helm's own default is 1.20 unless the linker sets it.
const offlineKubeVersion = "v1.37.0"

func offlineCapabilities(options spec.Options) (capabilities, error) {
	given := cmp.Or(options.KubeVersion, offlineKubeVersion)
	version, err := chartutil.ParseKubeVersion(given)
	if err != nil {
		return capabilities{}, fmt.Errorf("kubeVersion %q is not a version such as 1.34.0", options.KubeVersion)
	}
	return capabilities{kube: *version, given: given, apis: options.APIVersions}, nil
}

// suit checks the chart's kubeVersion.
func (c capabilities) suit(loaded *chart.Chart) error {
	switch want := loaded.Metadata.KubeVersion; {
	case want == "" || chartutil.IsCompatibleRange(want, c.kube.Version):
		return nil
	case c.offline():
		return fmt.Errorf("the chart needs Kubernetes %s, and is rendered for %s; set kubeVersion or --kube-version", want, c.kube.Version)
	default:
		return fmt.Errorf("the chart needs Kubernetes %s, and the cluster is %s", want, c.kube.Version)
	}
}

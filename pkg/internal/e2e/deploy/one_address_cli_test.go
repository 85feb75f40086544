package deploy_test

import (
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
)

func TestTwoClustersBehindOneAddressAreToldApart(t *testing.T) {
	runOnTwoClusters(t, testcluster.Contexts.BehindGateway)
}

func TestTwoContextsOfOneClusterCannotBringOneObject(t *testing.T) {
	e := clitest.New(t)
	e.Kubeconfig = testcluster.Contexts{"eu": e.Cluster, "us": e.Cluster}.BehindGateway(t)
	e.Chart(listed)
	e.Releases(holds("web-eu", "kubeContext: eu", settings("a: b")), holds("web-us", "kubeContext: us", settings("a: b")))
	e.Run(1, "apply").Says("remove it from one of them")
}

package clitest

import (
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
)

// TwoClusters is one folder and one namespace's name on two API servers, which are the contexts "eu" and "us".
// The runs of either Env reach both. What a test reads or changes through an Env is on that Env's server.
type TwoClusters struct {
	EU, US *Env
}

// NewTwoClusters marks the test as parallel, and gives it two clusters without controllers.
// kubeconfig is testcluster.Contexts.Direct, or testcluster.Contexts.BehindGateway.
func NewTwoClusters(t *testing.T, kubeconfig func(testcluster.Contexts, testing.TB) string) TwoClusters {
	eu := New(t)
	second := testcluster.GetSecond(t)
	eu.Kubeconfig = kubeconfig(testcluster.Contexts{"eu": eu.Cluster, "us": second}, t)

	us := *eu
	us.Cluster = second
	us.Jobs = second.Jobs(t, us.Namespace)
	return TwoClusters{EU: eu, US: &us}
}

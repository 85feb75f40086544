package deploy_test

import (
	"path/filepath"
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
)

// twoClusterCases must hold however the kubeconfig reaches the two clusters.
var twoClusterCases = map[string]func(eu, us *clitest.Env){
	"each cluster has its own release of one name": func(eu, us *clitest.Env) {
		eu.Chart(clitest.ConfigMap)
		greetIn := func(inEU, inUS string) {
			eu.Releases(
				clitest.Release("web", "kubeContext: eu, values: [{greeting: "+inEU+"}], namespaceMetadata: {labels: {region: eu}}"),
				clitest.Release("web", "kubeContext: us, values: [{greeting: "+inUS+"}], namespaceMetadata: {labels: {region: us}}"))
		}
		greetIn("hallo", "howdy")
		eu.Run(0, "apply")
		eu.Equal("the label in eu", eu.Field("namespaces", eu.Namespace, "metadata.labels.region"), `"eu"`)
		us.Equal("the label in us", us.Field("namespaces", us.Namespace, "metadata.labels.region"), `"us"`)

		greetIn("hallo", "hey")
		saved := filepath.Join(eu.Dir, "saved.plan")
		eu.Run(0, "diff", "--out", saved)
		eu.Run(0, "apply", "--plan", saved)
		eu.Equal("greetings", []string{eu.Greeting("web"), us.Greeting("web")}, []string{"hallo", "hey"})
		eu.Equal("histories", []string{eu.History("web"), us.History("web")}, []string{"deployed", "superseded deployed"})
		eu.Run(0, "diff", "--detailed-exitcode")
	},
	"a failure blocks a dependent in the other cluster": func(eu, us *clitest.Env) {
		eu.Chart(clitest.ConfigMap, clitest.HookJob("post-install"))
		eu.Releases(clitest.Release("db", "kubeContext: us"), clitest.Release("web", "kubeContext: eu, needs: [us/NS/db]"))
		us.Jobs.Set(testcluster.Fail)
		eu.Equal("results", eu.Results(1, "apply"), map[string]string{"db": "install failed", "web": "install blocked"})
		eu.Equal("histories", []string{us.History("db"), eu.History("db"), eu.History("web")}, []string{"failed", "", ""})
	},
	"an uninstall in one cluster leaves the other alone": func(eu, us *clitest.Env) {
		eu.Chart(clitest.ConfigMap)
		eu.Releases(clitest.Release("web", "kubeContext: eu"), clitest.Release("web", "kubeContext: us"))
		eu.Run(0, "apply")
		eu.Releases(clitest.Release("web", "kubeContext: eu, installed: false"), clitest.Release("web", "kubeContext: us"))
		eu.Run(0, "apply")
		eu.Exists("configmaps", "web", false)
		us.Exists("configmaps", "web", true)
		eu.Equal("histories", []string{eu.History("web"), us.History("web")}, []string{"", "deployed"})
	},
	"a claim moves in one cluster only": func(eu, us *clitest.Env) {
		eu.Chart(listed)
		disk := claim("disk", "")
		inEU := holds("web", "kubeContext: eu", disk) + holds("db", "kubeContext: eu")
		eu.Releases(inEU, holds("web", "kubeContext: us", disk), holds("db", "kubeContext: us"))
		eu.Run(0, "apply")
		survivesInEU := watch(eu, "persistentvolumeclaims", "disk")
		survivesInUS := watch(us, "persistentvolumeclaims", "disk")

		eu.Releases(inEU, holds("web", "kubeContext: us"), holds("db", "kubeContext: us", disk))
		eu.Run(0, "apply")
		survivesInEU("web")
		survivesInUS("db")
	},
}

func runOnTwoClusters(t *testing.T, kubeconfig func(testcluster.Contexts, testing.TB) string) {
	t.Parallel()
	for name, test := range twoClusterCases {
		t.Run(name, func(t *testing.T) {
			clusters := clitest.NewTwoClusters(t, kubeconfig)
			test(clusters.EU, clusters.US)
		})
	}
}

func TestRunOnTwoAPIServers(t *testing.T) { runOnTwoClusters(t, testcluster.Contexts.Direct) }

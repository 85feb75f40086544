package deploy_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
)

func TestEnvironmentDoesNotOverwriteAnother(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	e.Write("helmfile.yaml", "environments: {staging: {}, production: {}}\n---\nreleases:\n"+
		clitest.Release("web", "valuesTemplate: [{greeting: '{{ .Environment.Name }}'}]")+
		clitest.Release("'own-{{ .Environment.Name }}'", ""))
	e.Run(0, "sync", "-l", "name=web")
	e.Run(0, "-e", "production", "apply")

	for _, command := range []string{"apply", "destroy", "rollback"} {
		e.RunWithoutWrites(1, "-e", "staging", command, "-l", "name=web").Says("belongs to the environment production")
	}
	e.RunWithoutWrites(1, "apply").Says("this run is for default")
	e.Run(0, "-e", "staging", "diff").Says("apply would stop")

	e.Run(0, "rollback", "--from-cluster", "-n", e.Namespace, "-l", "name=web")
	e.RunWithoutWrites(1, "-e", "staging", "apply").Says("belongs to the environment production")

	// Production's other release, although it is not selected, shows that this is production's cluster too.
	e.Run(0, "-e", "staging", "apply", "-l", "name=web", "--take-ownership")
	e.Run(0, "-e", "production", "apply", "-l", "name=web")
	e.Equal("greeting", e.Greeting("web"), "production")
}

func TestHooksAndPruningUseTheWrittenContext(t *testing.T) {
	clusters := clitest.NewTwoClusters(t, testcluster.Contexts.Direct)
	e := clusters.US
	config, err := clientcmd.LoadFromFile(e.Kubeconfig)
	e.Must(err)
	config.CurrentContext = "eu"
	e.Must(clientcmd.WriteToFile(*config, e.Kubeconfig))
	e.Chart(clitest.ConfigMap)
	const head = "helmDefaults: {kubeContext: us}\n"
	e.Write("helmfile.yaml", head+"releases:\n"+
		clitest.Release("web", `hooks: [{events: [presync], command: sh, args: [-c, 'cat "${KUBECONFIG%%:*}" > seen']}]`))
	e.Run(1, "apply", "--kube-context=").Says("--kube-context is empty")
	e.Run(0, "apply", "--owner", e.Namespace)
	seen, err := os.ReadFile(filepath.Join(e.Dir, "seen"))
	e.Must(err)
	e.Equal("the hook's context is us", strings.Contains(string(seen), `"current-context":"us"`), true)

	e.Write("apps.yaml", "releases:\n"+clitest.Release("api", ""))
	e.Write("helmfile.yaml", head+"helmfiles: [apps.yaml]\n")
	e.Run(1, "apply").Says("would go to the current context, and not to us")

	e.Write("helmfile.yaml", head+"releases: []\n")
	e.Run(0, "apply", "--owner", e.Namespace, "--prune-unloaded")
	e.Equal("history", e.History("web"), "")
}

package deploy_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
)

func TestOwnerLabelsFailedAndUnchangedReleasesOnce(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap, clitest.PVC)
	e.NamedChart("failing", clitest.HookJob("post-install"))
	e.Releases(clitest.Release("same", ""), clitest.Release("stays", ""))
	e.Run(0, "apply")
	e.Jobs.Set(testcluster.Fail)
	e.Releases(clitest.Release("same", ""), clitest.Release("stays", ""), clitest.Release("failed", "chart: ./failing"))
	e.Run(1, "apply", "--owner", e.Namespace)
	e.Equal("history", e.History("same"), "deployed")
	e.Run(0, "sync", "-l", "name=same") // without --owner, the mark is kept

	e.Releases(clitest.Release("stays", ""))
	e.RunWithoutWrites(0, "apply", "--owner", e.Namespace, "--detailed-exitcode").Says("NS/same", "NS/failed", "--prune uninstalls it")
	e.RunWithoutWrites(2, "diff", "--owner", e.Namespace, "--prune", "--detailed-exitcode")
	e.RunWithoutWrites(1, "apply", "--prune").Says("--owner")
	e.Equal("results", e.Results(0, "apply", "--owner", e.Namespace, "--prune"),
		map[string]string{"same": "uninstall succeeded", "failed": "uninstall succeeded", "stays": "none unchanged"})
	e.Exists("configmaps", "same", false)
	e.Exists("persistentvolumeclaims", "same-data", true)

	for _, empty := range []string{"", "releases: []"} {
		e.Write("helmfile.yaml", empty)
		e.RunWithoutWrites(3, "apply", "--owner", e.Namespace, "--prune")
	}
	e.Run(0, "apply", "--owner", e.Namespace, "--prune-unloaded")
	e.Equal("history", e.History("stays"), "")
}

func TestPruningKeepsToTheContextsOwnNamespace(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	in := func(namespace string) *clitest.Env {
		config, err := clientcmd.LoadFromFile(e.Kubeconfig)
		e.Must(err)
		config.Contexts[testcluster.Context].Namespace = namespace
		path := filepath.Join(e.Dir, namespace)
		e.Must(clientcmd.WriteToFile(*config, path))
		return e.Through(path)
	}
	e.Write("helmfile.yaml", "releases: [{name: web, chart: ./app}, {name: stays, chart: ./app}]")
	in(e.Namespace).Run(0, "apply", "--owner", e.Namespace)
	e.Write("helmfile.yaml", "releases: [{name: stays, chart: ./app}]")
	in(e.Namespace+"-other").Run(0, "apply", "--owner", e.Namespace, "--prune")
	e.Equal("histories", e.History("web")+" "+e.History("stays"), "deployed deployed")
	in(e.Namespace).Run(0, "apply", "--owner", e.Namespace, "--prune")
	e.Equal("history", e.History("web"), "")
}

// fate is what happens to a release between two runs. Only those that are dropped may be pruned.
type fate string

var fates = []fate{
	"dropped", "dropped", "kept", "moved", "disabled", "unselected", "suspended", "stranger", "helm-upgraded",
	"other-owner", "other-environment", "file-missing", "file-empty", "file-skipped",
}

// pruningEnv lays releases out over a root file and a sub-file for each.
type pruningEnv struct {
	*clitest.Env
	fates map[string]fate
}

const bothEnvironments = "environments: {default: {}, other: {values: [{a: {enabled: false}}]}}\n---\n"

func (e pruningEnv) writeFiles(after bool) {
	root := "missingFileHandler: Warn\nhelmfiles:\n"
	var moved string
	for name, fate := range e.fates {
		root += "  - path: " + name + ".yaml\n"
		entry, head := clitest.Release(name, ""), bothEnvironments
		switch {
		case !after || fate == "kept":
		case fate == "disabled":
			entry = clitest.Release(name, "condition: a.enabled")
		case fate == "unselected":
			root += "    selectors: [name=" + name + "-anchor]\n"
		case fate == "file-skipped":
			entry, head = "", "environments: {default: {}}\n---\n"
		case fate == "moved":
			entry, moved = "", moved+entry
		default:
			entry = ""
		}
		path := e.Write(name+".yaml", head+"releases:\n"+clitest.Release(name+"-anchor", "installed: false")+entry)
		if after && fate == "file-missing" {
			e.Must(os.Remove(path))
		} else if after && fate == "file-empty" {
			e.Write(name+".yaml", "# nothing\n")
		}
	}
	e.Write("helmfile.yaml", bothEnvironments+root+"releases:\n"+clitest.Release("anchor", "")+moved)
}

func (e pruningEnv) install(name string, fate fate) {
	args := []string{"apply", "-l", "name=" + name, "-e", "other", "--owner", e.Namespace}
	switch fate {
	case "stranger":
		args = args[:5]
	case "other-owner":
		args[6] += "-other"
	case "other-environment":
		args[4] = "default"
	}
	e.Run(0, args...)
	switch fate {
	case "suspended":
		e.Run(0, "suspend", "-e", "other", "-l", "name="+name)
	case "helm-upgraded":
		records := e.HelmStorage()
		record, err := records.Last(name)
		e.Must(err)
		record.Version++ // with the labels of the revision before, as Helm has it
		e.Must(records.Create(record))
	}
}

func TestPruningRemovesOnlyWhatHasLeftItsFile(t *testing.T) {
	t.Parallel()
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 7))
			e := pruningEnv{clitest.New(t), map[string]fate{}}
			for i, at := range random.Perm(len(fates))[:10] {
				e.fates[fmt.Sprint("r", i)] = fates[at]
			}
			e.Chart(clitest.ConfigMap)
			e.writeFiles(false)
			for name, fate := range e.fates {
				e.install(name, fate)
			}
			e.writeFiles(true)
			prune := []string{"apply", "-e", "other", "--owner", e.Namespace, "--prune", "--allow-no-matching-release"}
			e.Run(0, append(prune, "-l", "name=anchor")...)
			e.Run(0, append(prune, "-n", e.Namespace, "-l", "name=none")...)
			for name, fate := range e.fates {
				if fate != "file-missing" {
					e.Run(0, append(prune, "-f", filepath.Join(e.Dir, name+".yaml"))...)
				}
			}
			for name := range e.fates {
				e.Exists("configmaps", name, true)
			}
			e.Run(0, prune...)
			for name, fate := range e.fates {
				e.Equal(fmt.Sprintf("whether %s (%s) is pruned", name, fate), e.History(name) == "", fate == "dropped")
			}
		})
	}
}

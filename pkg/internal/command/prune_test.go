package command_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
)

func TestOwnerMarksFailedAndUnchangedReleasesOnce(t *testing.T) {
	w := newWorld(t)
	w.chart(configMap, claim)
	w.namedChart("failing", hookJob("post-install"))
	w.state(release("same", ""), release("stays", ""))
	w.run(0, "apply")
	w.jobs.Set(testcluster.Fail)
	w.state(release("same", ""), release("stays", ""), release("failed", "chart: ./failing"))
	w.run(1, "apply", "--owner", w.ns)
	w.equal("history", w.history("same"), "deployed")
	w.run(0, "sync", "-l", "name=same") // without --owner, the mark is kept

	w.state(release("stays", ""))
	w.runWithoutWrites(0, "apply", "--owner", w.ns, "--detailed-exitcode").says("NS/same", "NS/failed", "--prune uninstalls it")
	w.runWithoutWrites(2, "diff", "--owner", w.ns, "--prune", "--detailed-exitcode")
	w.runWithoutWrites(1, "apply", "--prune").says("--owner")
	w.equal("results", w.results(0, "apply", "--owner", w.ns, "--prune"),
		map[string]string{"same": "uninstall succeeded", "failed": "uninstall succeeded", "stays": "none unchanged"})
	w.exists("configmaps", "same", false)
	w.exists("persistentvolumeclaims", "same-data", true)

	for _, empty := range []string{"", "releases: []"} {
		w.write("helmfile.yaml", empty)
		w.runWithoutWrites(3, "apply", "--owner", w.ns, "--prune")
	}
	w.run(0, "apply", "--owner", w.ns, "--prune-unloaded")
	w.equal("history", w.history("stays"), "")
}

func TestPruningKeepsToTheContextsOwnNamespace(t *testing.T) {
	w := newWorld(t)
	w.chart(configMap)
	in := func(namespace string) *world {
		config, err := clientcmd.LoadFromFile(w.kubeconfig)
		w.must(err)
		config.Contexts[testcluster.Context].Namespace = namespace
		path := filepath.Join(w.dir, namespace)
		w.must(clientcmd.WriteToFile(*config, path))
		return w.through(path)
	}
	w.write("helmfile.yaml", "releases: [{name: web, chart: ./app}, {name: stays, chart: ./app}]")
	in(w.ns).run(0, "apply", "--owner", w.ns)
	w.write("helmfile.yaml", "releases: [{name: stays, chart: ./app}]")
	in(w.ns+"-other").run(0, "apply", "--owner", w.ns, "--prune")
	w.equal("histories", w.history("web")+" "+w.history("stays"), "deployed deployed")
	in(w.ns).run(0, "apply", "--owner", w.ns, "--prune")
	w.equal("history", w.history("web"), "")
}

// fate is what happens to a release between two runs. Only those that are dropped may be pruned.
type fate string

var fates = []fate{
	"dropped", "dropped", "kept", "moved", "disabled", "unselected", "suspended", "stranger", "helm-upgraded",
	"other-owner", "other-environment", "file-missing", "file-empty", "file-skipped",
}

// pruningWorld lays releases out over a root file and a sub-file for each.
type pruningWorld struct {
	*world
	fates map[string]fate
}

const bothEnvironments = "environments: {default: {}, other: {values: [{a: {enabled: false}}]}}\n---\n"

func (w pruningWorld) writeFiles(after bool) {
	root := "missingFileHandler: Warn\nhelmfiles:\n"
	var moved string
	for name, fate := range w.fates {
		root += "  - path: " + name + ".yaml\n"
		entry, head := release(name, ""), bothEnvironments
		switch {
		case !after || fate == "kept":
		case fate == "disabled":
			entry = release(name, "condition: a.enabled")
		case fate == "unselected":
			root += "    selectors: [name=" + name + "-anchor]\n"
		case fate == "file-skipped":
			entry, head = "", "environments: {default: {}}\n---\n"
		case fate == "moved":
			entry, moved = "", moved+entry
		default:
			entry = ""
		}
		path := w.write(name+".yaml", head+"releases:\n"+release(name+"-anchor", "installed: false")+entry)
		if after && fate == "file-missing" {
			w.must(os.Remove(path))
		} else if after && fate == "file-empty" {
			w.write(name+".yaml", "# nothing\n")
		}
	}
	w.write("helmfile.yaml", bothEnvironments+root+"releases:\n"+release("anchor", "")+moved)
}

func (w pruningWorld) install(name string, fate fate) {
	args := []string{"apply", "-l", "name=" + name, "-e", "other", "--owner", w.ns}
	switch fate {
	case "stranger":
		args = args[:5]
	case "other-owner":
		args[6] += "-other"
	case "other-environment":
		args[4] = "default"
	}
	w.run(0, args...)
	switch fate {
	case "suspended":
		w.run(0, "suspend", "-e", "other", "-l", "name="+name)
	case "helm-upgraded":
		records := w.helmStorage()
		record, err := records.Last(name)
		w.must(err)
		record.Version++ // with the labels of the revision before, as Helm has it
		w.must(records.Create(record))
	}
}

func TestPruningRemovesOnlyWhatHasLeftItsFile(t *testing.T) {
	t.Parallel()
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 7))
			w := pruningWorld{newWorld(t), map[string]fate{}}
			for i, at := range random.Perm(len(fates))[:10] {
				w.fates[fmt.Sprint("r", i)] = fates[at]
			}
			w.chart(configMap)
			w.writeFiles(false)
			for name, fate := range w.fates {
				w.install(name, fate)
			}
			w.writeFiles(true)
			prune := []string{"apply", "-e", "other", "--owner", w.ns, "--prune", "--allow-no-matching-release"}
			w.run(0, append(prune, "-l", "name=anchor")...)
			w.run(0, append(prune, "-n", w.ns, "-l", "name=none")...)
			for name, fate := range w.fates {
				if fate != "file-missing" {
					w.run(0, append(prune, "-f", filepath.Join(w.dir, name+".yaml"))...)
				}
			}
			for name := range w.fates {
				w.exists("configmaps", name, true)
			}
			w.run(0, prune...)
			for name, fate := range w.fates {
				w.equal(fmt.Sprintf("whether %s (%s) is pruned", name, fate), w.history(name) == "", fate == "dropped")
			}
		})
	}
}

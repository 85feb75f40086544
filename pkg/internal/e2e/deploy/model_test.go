package deploy_test

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"filippo.io/age"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
)

var (
	modelSeeds     = flag.Int("seeds", 0, "how many histories the model tests run, in place of a few")
	modelFirstSeed = flag.Int("first-seed", 0, "the seed of the model tests' first history")
)

// After any interruption, the next apply exits 0 and leaves each wanted object as its release renders it.
func TestModel(t *testing.T) {
	runModel(t, 12, clitest.New, modelClaim, modelConfigMap, modelSecret, modelService, modelDeployment)
}

func TestModelWithControllers(t *testing.T) {
	runModel(t, 2, clitest.NewLive, modelStatefulSet, modelStatefulSet, modelNamespace, modelClaim, modelSecret)
}

// modelCounts is what the histories of one test have been through.
type modelCounts struct{ histories, held, moves, kills, signals, failedHooks, rollbacks, savedPlans atomic.Int64 }

func runModel(t *testing.T, few int, newEnv func(*testing.T) *clitest.Env, kinds ...*modelKind) {
	t.Parallel()
	var counts modelCounts
	t.Cleanup(func() {
		t.Logf("%d of %d histories held, with %d moves, %d kills, %d signals, %d failed hooks, %d rollbacks and %d saved plans",
			counts.held.Load(), counts.histories.Load(), counts.moves.Load(), counts.kills.Load(), counts.signals.Load(),
			counts.failedHooks.Load(), counts.rollbacks.Load(), counts.savedPlans.Load())
	})
	for n := range cmp.Or(*modelSeeds, few) {
		seed := *modelFirstSeed + n
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			e := newEnv(t)
			editor := &modelEditor{random: rand.New(rand.NewPCG(uint64(seed), 0)), kinds: kinds, prefix: e.Namespace}
			h := &modelHistory{Env: e, modelEditor: editor, counts: &counts, uids: map[string]types.UID{}, dropped: map[string]bool{}}
			counts.histories.Add(1)
			h.run()
			counts.held.Add(1)
		})
	}
}

// modelHistory is one seed's edits and runs, in a namespace of its own.
type modelHistory struct {
	*clitest.Env
	*modelEditor
	counts *modelCounts
	files  modelFiles
	// prunes is set if a release leaves the file, rather than stay with installed: false.
	prunes bool
	// uids has each protected object that an apply has left, and dropped those that have left the files since.
	uids    map[string]types.UID
	dropped map[string]bool
	story   strings.Builder
}

func (h *modelHistory) run() {
	h.Cleanup(func() {
		if h.Failed() {
			h.Log("the history:\n" + h.story.String())
		}
	})
	h.prunes = h.random.IntN(2) == 0
	h.Chart(listed)
	h.write(h.first(), "")
	h.finish(h.startApply(h.Env), 0)
	h.checkObjects()
	for range 2 {
		versions := []modelFiles{h.files}
		next := h.edit(h.files)
		for range oneOf(h.random, 1, 1, 2) {
			versions = append(versions, next)
			h.disturb(next)
			switch oneOf(h.random, "keep", "revert", "edit") {
			case "revert":
				next = oneOf(h.random, versions[:len(versions)-1]...)
			case "edit":
				next = h.edit(oneOf(h.random, versions...))
			}
		}
		h.write(next, "")
		h.finish(h.startApply(h.Env), 0)
		h.checkObjects()
	}
	h.finish(h.start(h.Env, h.withFlags("diff", "--drift", "--detailed-exitcode")...), 0)
}

// write makes files the release file. A protected object that was dropped never comes back: it may have been kept, and is then nobody's.
func (h *modelHistory) write(files modelFiles, failing string) {
	files.objects = slices.DeleteFunc(slices.Clone(files.objects), func(object modelObject) bool { return h.dropped[object.name] })
	for _, before := range h.files.objects {
		after, stays := files.find(before.name)
		h.dropped[before.name] = before.protected && !stays
		if stays && after.release != before.release {
			h.counts.moves.Add(1)
		}
	}
	h.files = files
	entries := h.entries(files, failing)
	for _, release := range h.releases {
		if !h.prunes && !slices.Contains(files.releases, release) {
			entries = append(entries, clitest.Release(release, "installed: false, protectData: false"))
		}
	}
	h.Releases(entries...)
	fmt.Fprintf(&h.story, "== the files\n%s", strings.Join(entries, ""))
}

func (h *modelHistory) withFlags(command ...string) []string {
	flags := slices.Concat(command, []string{"--helm", oneOf(h.random, "3", "4")})
	if h.prunes {
		flags = append(flags, "--owner", h.Namespace, oneOf(h.random, "--prune", "--prune", "--prune-last"))
	}
	return flags
}

func (h *modelHistory) start(through *clitest.Env, args ...string) *clitest.Process {
	fmt.Fprintf(&h.story, "== %s\n", strings.Join(args, " "))
	return through.Start(args...)
}

const anyExitCode = -1

func (h *modelHistory) finish(run *clitest.Process, code int) {
	h.Helper()
	run.Wait()
	h.story.WriteString(run.Stderr.String())
	if code != anyExitCode {
		run.Exits(code)
	}
	if h.Jobs != nil {
		h.releaseClaims()
	}
}

// releaseClaims stands in for the controller that lets a deleted claim go.
func (h *modelHistory) releaseClaims() {
	claims, err := h.API(modelClaim.resource).List(h.Context(), metav1.ListOptions{})
	h.Must(err)
	for _, claim := range claims.Items {
		if claim.GetDeletionTimestamp() != nil {
			h.Patch(modelClaim.resource, claim.GetName(), "metadata: {finalizers: null}")
		}
	}
}

// startApply applies the files, at times by way of a saved plan.
func (h *modelHistory) startApply(through *clitest.Env) *clitest.Process {
	if h.random.IntN(8) > 0 {
		return h.start(through, h.withFlags("apply")...)
	}
	h.counts.savedPlans.Add(1)
	path := filepath.Join(h.Dir, "plan")
	key, err := age.GenerateX25519Identity()
	h.Must(err)
	h.Must(os.WriteFile(path+".key", []byte(key.String()), 0o600))
	h.finish(h.start(h.Env, h.withFlags("diff", "--out", path, "--encrypt-to", key.Recipient().String())...), 0)
	return h.start(through, "apply", "--plan", path, "--identity", path+".key")
}

// disturb applies files and stops that halfway. A rollback may follow, and may be stopped too.
func (h *modelHistory) disturb(files modelFiles) {
	if how := oneOf(h.random, "kill", "kill", "signal", "hook", "hook"); how == "hook" {
		h.write(files, oneOf(h.random, files.releases...))
		run := h.startApply(h.Env)
		h.finish(run, anyExitCode)
		run.Says("not a key")
		h.counts.failedHooks.Add(1)
	} else {
		h.write(files, "")
		h.stopAtAWrite(how, h.startApply)
	}
	if h.random.IntN(4) > 0 {
		return
	}
	h.counts.rollbacks.Add(1)
	args := oneOf(h.random, []string{"rollback", "--before", "last"}, []string{"rollback", "-l", "name=" + oneOf(h.random, files.releases...)})
	if h.random.IntN(3) > 0 {
		h.finish(h.start(h.Env, args...), anyExitCode)
		return
	}
	h.stopAtAWrite("kill", func(through *clitest.Env) *clitest.Process { return h.start(through, args...) })
}

// stopAtAWrite stops a run at one of its first writes. After a kill no request arrives but those for Leases,
// which leaves the cluster as it is once a killed run's Leases have run out.
func (h *modelHistory) stopAtAWrite(how string, start func(through *clitest.Env) *clitest.Process) {
	last := int64(1 + h.random.IntN(12))
	var writes atomic.Int64
	reached := make(chan struct{})
	through := h.Through(h.Cluster.Proxy(h, func(response http.ResponseWriter, r *http.Request, next http.Handler) {
		isLease := strings.Contains(r.URL.Path, "/leases")
		sent := writes.Load()
		if !isLease && clitest.IsWrite(r) {
			sent = writes.Add(1) - 1
			if sent == last-1 {
				close(reached)
			}
		}
		if how == "kill" && sent >= last && !isLease {
			clitest.Refuse(response, http.StatusTeapot)
			return
		}
		next.ServeHTTP(response, r)
	}))
	run := start(through)
	select {
	case <-run.Done:
	case <-reached:
		fmt.Fprintf(&h.story, "== a %s at write %d\n", how, last)
		if how == "kill" {
			h.counts.kills.Add(1)
		} else {
			h.counts.signals.Add(1)
			run.Signal()
		}
	}
	h.finish(run, anyExitCode)
}

// checkObjects expects what the files want, and nothing else but protected objects.
func (h *modelHistory) checkObjects() {
	h.Helper()
	found := map[string]bool{}
	for _, kind := range h.kinds {
		list, err := h.API(kind.resource).List(h.Context(), metav1.ListOptions{})
		h.Must(err)
		for _, live := range list.Items {
			wanted, isWanted := h.files.find(live.GetName())
			isRecord := live.GetLabels()["owner"] == "helm" && slices.Contains(h.files.releases, live.GetLabels()["name"])
			switch {
			case live.GetDeletionTimestamp() != nil:
			case isWanted:
				found[wanted.name] = true
				h.checkObject(wanted, &live)
			case !kind.protected && !isRecord:
				h.Fatalf("%s %s is left behind", kind.kind, live.GetName())
			}
		}
	}
	for _, wanted := range h.files.objects {
		h.Equal("whether "+wanted.name+" exists", found[wanted.name], true)
	}
}

func (h *modelHistory) checkObject(wanted modelObject, live *unstructured.Unstructured) {
	h.Helper()
	var rendered map[string]any
	h.Must(yaml.Unmarshal([]byte(wanted.render()), &rendered))
	for _, path := range wanted.compared {
		h.Equal(wanted.name+" at "+path, valueAt(live.Object, path), valueAt(rendered, path))
	}
	fromKubernetes := func(key, _ string) bool { return strings.Contains(key, "kubernetes.io/") }
	labels, annotations := live.GetLabels(), live.GetAnnotations()
	maps.DeleteFunc(labels, fromKubernetes)
	maps.DeleteFunc(annotations, fromKubernetes)
	h.Equal("the labels of "+wanted.name, labels, wanted.fields)
	h.Equal("the annotations of "+wanted.name, annotations,
		map[string]string{"meta.helm.sh/release-name": wanted.release, "meta.helm.sh/release-namespace": h.Namespace})
	if wanted.protected {
		h.checkUID(live)
	}
	if wanted.modelKind == modelStatefulSet {
		h.checkPod(wanted)
	}
}

func (h *modelHistory) checkUID(live *unstructured.Unstructured) {
	h.Helper()
	h.uids[live.GetName()] = cmp.Or(h.uids[live.GetName()], live.GetUID())
	h.Equal("the UID of "+live.GetName(), live.GetUID(), h.uids[live.GetName()])
}

// checkPod expects a StatefulSet to get a pod of its own, on the claim that it has always had.
func (h *modelHistory) checkPod(set modelObject) {
	h.Helper()
	testcluster.Eventually(h, "the pod of "+set.name, func() bool {
		pod := h.Get("pods", set.name+"-0")
		return pod != nil && pod.GetLabels()["app"] == set.release+"-"+set.name && maps.Equal(pod.GetAnnotations(), set.fields)
	})
	h.checkUID(h.Get("persistentvolumeclaims", "data-"+set.name+"-0"))
}

// valueAt follows a dotted path, and takes the first item of each list on the way.
func valueAt(value any, path string) any {
	for name := range strings.SplitSeq(path, ".") {
		if items, isList := value.([]any); isList {
			value = items[0]
		}
		fields, _ := value.(map[string]any)
		value = fields[name]
	}
	return value
}

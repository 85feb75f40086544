package helm_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
)

// method gives the newest record's apply_method, and the operations by which the manager helm holds the fields of the ConfigMap.
func method(e *clitest.Env) string {
	e.Helper()
	text, _ := e.Payload(len(strings.Fields(e.History("web"))))["apply_method"].(string)
	if text == "" {
		text = "csa"
	}
	for _, entry := range e.Get("configmaps", "web").GetManagedFields() {
		if entry.Manager == "helm" {
			text += " " + string(entry.Operation)
		}
	}
	return text
}

// editAs sends YAML as a strategic merge patch of another field manager.
func editAs(e *clitest.Env, manager, resource, name, document string) {
	e.Helper()
	patch, err := yaml.YAMLToJSON([]byte(document))
	e.Must(err)
	_, err = e.API(resource).Patch(e.Context(), name, types.StrategicMergePatchType, patch, metav1.PatchOptions{FieldManager: manager})
	e.Must(err)
}

func helmUpgrade(e *clitest.Env, binary clitest.HelmBinary, args ...string) {
	e.Helper()
	e.Helm(binary, append([]string{"upgrade", "--install", "--create-namespace", "web", "./app"}, args...)...).Exits(0)
}

func TestApplyMethodFollowsTheSettingAndTheLastRevision(t *testing.T) {
	t.Parallel()
	type step struct{ helm, keys, want string }
	for name, steps := range map[string][]step{
		"new under 3": {{"3", "", "csa Update"}, {"4", "", "csa Update"}, {"3", "serverSide: true", "ssa Apply"}, {"3", "", "ssa Apply"}},
		"new under 4": {{"4", "", "ssa Apply"}, {"3", "", "ssa Apply"}, {"4", "serverSide: false", "csa Update"}, {"4", "", "csa Update"}},
		"force":       {{"4", "", "ssa Apply"}, {"4", "force: true", "csa Update"}},
	} {
		t.Run(name, func(t *testing.T) {
			e := clitest.New(t)
			e.Chart(clitest.ConfigMap)
			for i, step := range steps {
				// Each switch is made with the field, and the step after it drops that.
				extra := i%2 == 0 || step.keys != ""
				e.Web(fmt.Sprintf("values: [{greeting: g%d, extra: %t}], %s", i, extra, step.keys))
				e.Run(0, "--helm", step.helm, "apply")
				e.Equal(fmt.Sprint("the method after ", step), method(e), step.want)
				e.Equal("whether the field is there", e.Field("configmaps", "web", "data.extra") != "null", extra)
			}
		})
	}
}

func TestSettingsThatCannotWorkAreNamed(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	e.Web("force: true, serverSide: true")
	e.RunWithoutWrites(1, "apply").Says("force: true replaces objects")
	e.Web("forceConflicts: true")
	e.Run(0, "apply").Says("forceConflicts has no effect")
	e.Chart(clitest.ConfigMap + "misspelt: true\n")
	e.Web("serverSide: true")
	e.Run(1, "apply").Says("is applied server-side", "misspelt", "serverSide: false")
}

func TestSavedPlanIsAppliedByItsOwnMethod(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	e.Web("")
	e.Run(0, "--helm", "4", "diff", "--out", e.Dir+"/plan")
	e.Run(0, "apply", "--plan", e.Dir+"/plan")
	e.Equal("method", method(e), "ssa Apply")
}

func TestConflictFailsBeforeTheFirstWriteUnlessItIsForced(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap, clitest.Deployment, clitest.HookJob("pre-upgrade"))
	e.Web("")
	e.Run(0, "--helm", "4", "apply")
	edit := func() { editAs(e, "autopilot", "configmaps", "web", "data: {greeting: edited, theirs: stays}") }
	edit()
	e.Web("values: [{greeting: one, replicas: 2}]")
	e.Run(1, "--helm", "4", "apply").Says("ConfigMap NS/web", `data.greeting (field manager "autopilot")`, "forceConflicts")
	e.Run(1, "apply", "--server-side", "true").Says("autopilot")
	e.RunWithoutWrites(1, "--helm", "4", "diff", "--preflight").Says("autopilot")
	e.RunWithoutWrites(0, "diff", "--preflight")
	e.Equal("what was written", e.History("web")+e.FinishedJobs()+e.Field("deployments", "web", "spec.replicas"), "deployed1")

	e.Run(0, "--helm", "4", "apply", "--force-conflicts").Says("overwrites", "autopilot").NeverSays("forcing a conflict")
	e.Equal("data", e.Field("configmaps", "web", "data"), `{"greeting":"one","theirs":"stays"}`)
	edit()
	e.Run(0, "sync").Says("forcing a conflict", "autopilot")
	e.Equal("greeting and method", e.Greeting("web")+" "+method(e), "one ssa Apply")
}

func TestDriftRepairForcesOnlyTheDriftedFields(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap, clitest.Deployment)
	const keys = "serverSide: true, detectDrift: true, driftIgnore: [{path: spec.replicas}]"
	e.Web(keys)
	e.Run(0, "apply")
	editAs(e, "autopilot", "configmaps", "web", "data: {greeting: edited, extra: theirs}")
	editAs(e, "autopilot", "deployments", "web", `spec: {replicas: 5, template: {spec: {containers: [{name: main,
  env: [{name: ALWAYS, value: null, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]}]}}}`)
	e.Web(keys + ", values: [{extra: true}]")
	e.Run(1, "apply").Says(`data.extra (field manager`).NeverSays(`data.greeting (field manager`)
	e.Web(keys)
	e.Run(0, "apply")
	e.Equal("data", e.Field("configmaps", "web", "data"), `{"extra":"theirs","greeting":"hello"}`)
	e.Equal("replicas", e.Field("deployments", "web", "spec.replicas"), "5")
	e.RunWithoutWrites(0, "apply", "--detailed-exitcode")
}

func TestServerSideApplyLeavesWhatHelm4Leaves(t *testing.T) {
	c := clitest.New(t).CompareWith(clitest.Helm4)
	c.Both(func(e *clitest.Env) {
		e.Chart(clitest.ConfigMap, clitest.Deployment, clitest.KeptPVC, loginSecret, clitest.HookJob("post-upgrade"))
	})
	c.Upgrade(clitest.Upgrade{Values: "{extra: true, stringData: {user: ann, password: once}}", Keys: "serverSide: true"})
	c.Both(func(e *clitest.Env) { editAs(e, "autopilot", "configmaps", "web", "data: {added: by-hand}") })
	c.Upgrade(clitest.Upgrade{Values: "{replicas: 2, stringData: {user: bob}}"})
	c.Rollback(1)
	c.Uninstall()
}

func TestServerSideApplyGetsPastDefaultsAndKnowsImmutableFields(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap, clitest.Deployment+"  {{ with .Values.strategy }}strategy: {type: {{ . }}}{{ end }}\n")
	e.Web("serverSide: true")
	e.Run(0, "apply")
	e.Web("values: [{strategy: Recreate}]")
	e.RunWithoutWrites(0, "diff", "--preflight")
	e.Run(0, "apply")
	e.Equal("strategy", e.Field("deployments", "web", "spec.strategy"), `{"type":"Recreate"}`)
	e.Equal("the Deployment's managers", len(e.Get("deployments", "web").GetManagedFields()), 1)
	e.Web("values: [{app: b}]")
	e.Run(1, "apply").Says("cannot be changed in place")
	e.Web("values: [{app: b}], updateStrategy: reinstallIfForbidden")
	e.Run(0, "apply")
	e.Equal("selector and method", e.Field("deployments", "web", "spec.selector.matchLabels.app")+method(e), `"b"ssa Apply`)
}

// Neither Helm is given --force-conflicts, so a field that we had left with the wrong manager would fail it.
func TestEitherHelmTakesTurnsWithUs(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			e := clitest.New(t)
			random := rand.New(rand.NewPCG(seed, 4))
			e.Chart(clitest.ConfigMap)
			ours := func(helm, serverSide string) func(string) {
				return func(values string) {
					e.Web("values: [" + values + "]")
					e.Run(0, "--helm", helm, "sync", "--server-side", serverSide)
				}
			}
			theirs := func(binary clitest.HelmBinary, flags ...string) func(string) {
				return func(values string) {
					helmUpgrade(e, binary, append(flags, "--values", e.Write("values.yaml", values))...)
				}
			}
			upgrades := [2][]func(string){
				{ours("3", "auto"), ours("4", "auto"), ours("3", "true"), ours("4", "false")},
				{theirs(clitest.Helm3), theirs(clitest.Helm4), theirs(clitest.Helm4, "--server-side=true")},
			}
			var revisions []string
			for turn := range 8 {
				side := (turn + int(seed)) % 2
				if side == 1 && turn > 1 && random.IntN(2) == 0 {
					target := random.IntN(len(revisions) - 1)
					e.Helm([]clitest.HelmBinary{clitest.Helm3, clitest.Helm4}[random.IntN(2)], "rollback", "web", fmt.Sprint(target+1)).Exits(0)
					revisions = append(revisions, revisions[target])
				} else {
					extra := random.IntN(2) == 0
					upgrades[side][random.IntN(len(upgrades[side]))](fmt.Sprintf("{greeting: g%d, extra: %t}", turn, extra))
					revisions = append(revisions, fmt.Sprintf(`{%s"greeting":"g%d"}`, map[bool]string{true: `"extra":"yes",`}[extra], turn))
				}
				e.Equal(fmt.Sprint("data after turn ", turn), e.Field("configmaps", "web", "data"), revisions[turn])
				if got := method(e); side == 0 && !slices.Contains([]string{"ssa Apply", "csa Update"}, got) {
					t.Fatalf("after turn %d the method is %s", turn, got)
				}
				e.IsDeployed("web")
			}
		})
	}
}

func TestServerSideCreationLeavesAnObjectThatSomebodyMadeFirst(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	e.Web("serverSide: true")
	var first sync.Once
	e.Through(e.Cluster.Proxy(t, func(response http.ResponseWriter, r *http.Request, next http.Handler) {
		if clitest.IsWrite(r) && strings.HasSuffix(r.URL.Path, "/configmaps/web") {
			first.Do(func() {
				e.Create("configmaps", "{apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {theirs: x}}")
			})
		}
		next.ServeHTTP(response, r)
	})).Run(1, "apply").Says("belongs to no release")
	e.Equal("data", e.Field("configmaps", "web", "data"), `{"theirs":"x"}`)
}

package helm_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
)

type fields = map[string]any

// walk takes the same random steps with Helm and with helmright. Its charts draw on so few names that
// successive ones overlap, and hold nothing that docs/differences-from-helm.md lists.
type walk struct {
	*clitest.Comparison
	dice   *rand.Rand
	binary clitest.HelmBinary
	// good lists the revisions that a rollback can go back to.
	good []int
	// fails is set for a walk with helmright's own rollbacks, some after an upgrade that fails.
	// They also undo edits to a custom resource, where Helm's do not.
	fails bool
}

func oneOf[T any](w *walk, choices ...T) T { return choices[w.dice.IntN(len(choices))] }

func someOf[T any](w *walk, choices ...T) (picked []T) {
	for _, choice := range choices {
		if w.dice.IntN(5) < 3 {
			picked = append(picked, choice)
		}
	}
	return picked
}

// entries gives some of the keys a value each. "always" is there so that the map as a whole never goes.
func (w *walk) entries(values ...any) fields {
	entries := fields{"always": values[0]}
	for _, key := range someOf(w, "a", "b", "c") {
		entries[key] = oneOf(w, values...)
	}
	return entries
}

func (w *walk) object(apiVersion, kind, name string, body fields) fields {
	annotations := w.entries("1", "2")
	if policy := map[string]string{"kept": "keep", "retained": "retain"}[name]; policy != "" {
		annotations["helm.sh/resource-policy"] = policy
	}
	body["apiVersion"], body["kind"] = apiVersion, kind
	body["metadata"] = fields{"name": name, "labels": w.entries("1", "2"), "annotations": annotations}
	return body
}

func (w *walk) pod() fields {
	var containers []fields
	for _, name := range append([]string{"main"}, someOf(w, "proxy", "logs")...) {
		env := []fields{{"name": "ALWAYS", "value": "1"}}
		for _, variable := range someOf(w, "A", "B", "C") {
			env = append(env, fields{"name": variable, "value": oneOf(w, "1", "2")})
		}
		containers = append(containers, fields{
			"name": name, "image": oneOf(w, "app:1", "app:2"), "env": env, "args": append([]string{"run"}, someOf(w, "-a", "-b")...),
			"resources": fields{"requests": fields{"memory": oneOf(w, "1024Mi", "1Gi", "2Gi")}},
		})
	}
	return fields{"restartPolicy": "Never", "containers": containers}
}

func (w *walk) chart() []fields {
	ports := []fields{{"name": "web", "port": 80}}
	for _, port := range someOf(w, 81, 82) {
		ports = append(ports, fields{"name": fmt.Sprint("p", port), "port": port, "targetPort": oneOf(w, 8080, 8081)})
	}
	hook := w.object("v1", "ConfigMap", "hook", fields{"data": w.entries("x", "y")})
	hook["metadata"] = fields{"name": "hook", "annotations": fields{
		"helm.sh/hook":               oneOf(w, "pre-install,pre-upgrade", "post-upgrade,post-rollback", "post-install,pre-delete", "post-delete"),
		"helm.sh/hook-delete-policy": oneOf(w, "before-hook-creation", "before-hook-creation,hook-succeeded"),
	}}
	config := func(name string) fields {
		return w.object("v1", "ConfigMap", name, fields{"data": w.entries("x", "y")})
	}
	objects := append(someOf(w, hook, config("second"), config("retained"),
		fields{"apiVersion": "v1", "kind": "List", "items": []fields{config("item")}},
		w.object("v1", "Secret", "plain", fields{"stringData": w.entries("x", "y")}),
		w.object("v1", "Secret", "encoded", fields{"data": w.entries("eA==", "eQ==")}),
		w.object("v1", "Service", "web", fields{"spec": fields{"ports": ports, "selector": w.entries("1", "2")}}),
		w.object("NS.example.test/v1", "Widget", "web",
			fields{"spec": fields{"limits": w.entries(1, 2), "parts": append(someOf(w, "a", "b"), "z")}}),
		// A CronJob has a pod's fields, and is ready without controllers.
		w.object("batch/v1", "CronJob", "web", fields{"spec": fields{
			"schedule": "@daily", "jobTemplate": fields{"spec": fields{"template": fields{"spec": w.pod()}}},
		}}),
	), config("first"))
	// Helm 3 cannot roll back to a revision with a kept object that has left the chart since.
	if w.binary == clitest.Helm3 || oneOf(w, true, false) {
		objects = append(objects, config("kept"))
	}
	return objects
}

func (w *walk) revision() int { return len(strings.Fields(w.Ours.History("web"))) }

func (w *walk) upgrade(fails bool) {
	values, err := json.Marshal(fields{"objects": w.chart(), "fails": fails})
	w.Ours.Must(err)
	step := clitest.Upgrade{Values: string(values), Flags: "--history-max 0 --disable-openapi-validation "}
	step.Keys = "historyMax: 0, disableOpenAPIValidation: true, "
	atomic := "--atomic"
	if w.binary == clitest.Helm4 {
		step.Flags, step.Keys, atomic = step.Flags+"--force-conflicts ", step.Keys+"forceConflicts: true, ", "--rollback-on-failure"
	}
	if fails {
		step.Flags, step.Keys, step.Code = step.Flags+atomic, step.Keys+"atomic: true", 1
	}
	w.Ours.Logf("upgrade %s: %s", step.Flags, values)
	w.Upgrade(step)
	w.good = append(w.good, w.revision())
}

func (w *walk) edit() {
	widget := "spec: {theirs: 1}"
	if !w.fails {
		widget = "spec: {theirs: 1, limits: {always: 9}}"
	}
	for _, edit := range someOf(w,
		[3]string{"configmaps", "first", "data: {always: edited, theirs: added}"},
		[3]string{"configmaps", "second", ""},
		[3]string{"configmaps", "item", "metadata: {labels: {always: null, theirs: added}}"},
		[3]string{"secrets", "plain", "stringData: {always: edited, theirs: added}"},
		[3]string{"services", "web", "spec: {sessionAffinity: ClientIP}"},
		[3]string{"cronjobs", "web", "spec: {suspend: true, schedule: '@hourly'}"},
		[3]string{"widgets", "web", widget},
	) {
		w.Ours.Logf("edit %q", edit)
		w.Both(func(e *clitest.Env) {
			if resource, name, patch := edit[0], edit[1], edit[2]; e.Get(resource, name) != nil && patch == "" {
				e.Remove(resource, name)
			} else if e.Get(resource, name) != nil {
				e.Patch(resource, name, patch)
			}
		})
	}
}

func (w *walk) rollBack() {
	to := strconv.Itoa(oneOf(w, w.good...))
	if w.fails {
		w.upgrade(false) // a rollback to what is deployed would write nothing
	}
	w.edit()
	w.Ours.Logf("rollback to %s", to)
	flags := "--history-max 0"
	if w.binary == clitest.Helm4 {
		flags += " --force-conflicts"
	}
	// In the other walks Helm rolls back on both sides, which shows that it can use our records.
	line := "rollback web " + to + " " + flags
	if w.fails {
		w.Step(0, line, "rollback --all --to-revision "+to)
	} else {
		w.HelmOnBoth(line)
	}
	w.good = append(w.good, w.revision())
}

func (w *walk) step() {
	switch draw := w.dice.IntN(10); {
	case len(w.good) == 0:
		w.upgrade(false)
	case draw == 0:
		w.Ours.Log("uninstall")
		w.Uninstall()
		w.good = nil
	case draw <= 2:
		w.rollBack()
	default:
		w.edit()
		w.upgrade(w.fails && draw <= 5)
	}
}

func TestRandomStepsLeaveWhatHelmLeaves(t *testing.T) {
	t.Parallel()
	const objects = "{{ range .Values.objects }}\n---\n{{ toYaml . }}\n{{ end }}"
	for _, binary := range []clitest.HelmBinary{clitest.Helm3, clitest.Helm4} {
		for seed := range uint64(2) {
			t.Run(fmt.Sprint(binary, "/seed ", seed), func(t *testing.T) {
				e := clitest.New(t)
				if binary == clitest.Helm4 {
					e = e.WithFlags("--helm", "4")
				}
				w := &walk{Comparison: e.CompareWith(binary), dice: rand.New(rand.NewPCG(seed, 1)), binary: binary, fails: seed%2 == 1}
				w.Resources = []string{"configmaps", "secrets", "services", "cronjobs", "jobs", "widgets"}
				w.Both(func(e *clitest.Env) {
					e.Chart(objects, "{{ if .Values.fails }}\n"+clitest.HookJob("post-upgrade")+"{{ end }}")
					// Under crds/, Helm 4 may look for the kind before the server has it.
					e.Create("customresourcedefinitions", clitest.WidgetCRD)
					testcluster.Eventually(e, "the CRD", func() bool {
						_, err := e.Cluster.Client.Discovery().ServerResourcesForGroupVersion(e.Namespace + ".example.test/v1")
						return err == nil
					})
					e.Jobs.Set(testcluster.Fail)
				})
				for range 7 {
					w.step()
				}
				if len(w.good) > 0 {
					w.Uninstall()
				}
			})
		}
	}
}

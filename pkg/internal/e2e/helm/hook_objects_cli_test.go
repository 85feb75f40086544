package helm_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
	"github.com/helmright/helmright/pkg/internal/dev/testnode"
)

func TestProtectedHookIsPatchedUnderEveryPolicy(t *testing.T) {
	t.Parallel()
	for _, policy := range []string{"before-hook-creation", "hook-failed", "before-hook-creation,hook-succeeded"} {
		t.Run(policy, func(t *testing.T) {
			e := clitest.New(t)
			write := func(policy, data string) {
				annotations := fmt.Sprintf("annotations: {helm.sh/hook: 'pre-install,pre-upgrade', helm.sh/hook-delete-policy: '%s'", policy)
				kept := annotations + ", helm.sh/resource-policy: keep}"
				e.Chart(configMap("name: steady, "+kept, data), configMap("name: random, "+kept, "token: t{{ randAlpha 20 | lower }}"),
					strings.Replace(clitest.PVC, "-data}", "-data, "+annotations+"}}", 1))
			}
			identities := func() string {
				return e.Field("configmaps", "steady", "metadata.uid") + e.Field("configmaps", "random", "data") +
					e.Field("persistentvolumeclaims", "web-data", "metadata.uid")
			}
			write("before-hook-creation", "greeting: old, dropped: x")
			e.Web("")
			e.Run(0, "apply")
			before := identities()
			e.Patch("configmaps", "steady", "data: {theirs: x}")
			write(policy, "greeting: new")
			e.Run(0, "apply")
			e.Equal("what has to stay", identities(), before)
			e.Equal("data", e.Field("configmaps", "steady", "data"), `{"greeting":"new","theirs":"x"}`)
		})
	}
}

// widgetCRDWith is a CRD that drops every field of spec but the named ones.
func widgetCRDWith(metadata string, names ...string) string {
	schema := "properties: {spec: {type: object, properties: {" + strings.Join(names, ": {type: string}, ") + ": {type: string}}}}"
	return strings.NewReplacer("x-kubernetes-preserve-unknown-fields: true", schema, "example.test}", "example.test, "+metadata+"}").
		Replace(clitest.WidgetCRD)
}

func TestNewFieldArrivesWithItsCRD(t *testing.T) {
	t.Parallel()
	for place, metadata := range map[string]string{"templates": "", "hook": "annotations: {helm.sh/hook: 'pre-install,pre-upgrade'}"} {
		t.Run(place, func(t *testing.T) {
			e := clitest.New(t)
			e.Web("")
			e.Chart(widgetCRDWith(metadata, "size"))
			e.Run(0, "apply")
			uid := e.Field("customresourcedefinitions", widgetCRDName(e), "metadata.uid")
			for _, name := range []string{"colour", "weight"} {
				e.Chart(widgetCRDWith(metadata, "size", name),
					"{apiVersion: NS.example.test/v1, kind: Widget, metadata: {name: web}, spec: {"+name+": set}}")
				e.Run(0, "apply")
				e.Equal(name, e.Field("widgets", "web", "spec."+name), `"set"`)
			}
			e.Equal("the CRD", e.Field("customresourcedefinitions", widgetCRDName(e), "metadata.uid"), uid)
		})
	}
}

func migration(events string, behaviour testnode.Behaviour) string {
	return strings.Replace(clitest.HookJob(events), "migrate:1", behaviour.Image(), 1)
}

func TestMigrationOfAnUndoneInstallIsWaitedFor(t *testing.T) {
	e := clitest.NewLive(t)
	e.Chart(clitest.ConfigMap, migration("pre-install", testnode.Unready))
	e.Web("atomic: true, timeout: 1")
	e.Run(1, "apply")
	e.Equal("history", e.History("web"), "")
	e.AwaitField("jobs", "web-pre-install", "status.active", "1")
	e.AwaitField("pods", e.Pods("web-")[0].Name, "status.phase", `"Running"`)
	e.Chart(clitest.ConfigMap, migration("pre-install", testnode.Done))
	e.Web("")
	retry := e.Start("apply").Awaits("which is still running")
	e.SetBehaviour("web-", testnode.Done)
	retry.Exits(0)
}

func TestRollbackWaitsForTheHookThatTimedOut(t *testing.T) {
	e := clitest.NewLive(t)
	e.Chart(clitest.ConfigMap, migration("pre-upgrade,pre-rollback", testnode.Done))
	e.Web("")
	e.Run(0, "apply")
	e.Chart(clitest.ConfigMap, migration("pre-upgrade,pre-rollback", testnode.Unready))
	e.Web("atomic: true, timeout: 8")
	upgrade := e.Start("apply").Awaits("which is still running")
	e.SetBehaviour("web-", testnode.Done)
	upgrade.Exits(1).Says("rolled back to revision 1")
}

func TestHookKeepsItsLastNewline(t *testing.T) {
	c := clitest.New(t).CompareWith(clitest.Helm3)
	c.Both(func(e *clitest.Env) {
		e.Chart("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web, annotations: {helm.sh/hook: pre-install}}\ndata:\n  hosts: |\n    one\n")
	})
	c.Upgrade(clitest.Upgrade{})
	c.Ours.Equal("hosts", c.Ours.Field("configmaps", "web", "data.hosts"), `"one\n"`)
}

package deploy_test

import (
	"fmt"
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
)

func TestRecordsInPostgreSQL(t *testing.T) {
	e := clitest.New(t)
	address := testcluster.Postgres(t, "max_connections=16")
	e = e.WithEnv("HELM_DRIVER=sql", "HELM_DRIVER_SQL_CONNECTION_STRING="+address)
	e.Chart(clitest.ConfigMap)

	// Helm's table of labels has no room for this name.
	const long = "payments-reconciliation-worker-eu-central-blue"
	e.Helm(clitest.Helm3, "install", long, "./app", "--create-namespace").Exits(0)
	e.Releases(clitest.Release("web", "values: [{greeting: ref+echo://tok-5f2a9c81}]"), clitest.Release(long, "values: [{greeting: new}]"))
	e.Run(0, "--helm", "4", "apply", "--owner", e.Namespace, "--preflight")
	e.Equal("greeting", e.Greeting(long), "new")
	e.Helm(clitest.Helm3, "history", long).Exits(0).Says("superseded", "deployed")
	e.Helm(clitest.Helm4, "get", "metadata", "web").Exits(0).Says("server-side apply")
	e.Run(0, "apply", "--owner", e.Namespace, "--detailed-exitcode")

	e.Web("")
	e.Run(0, "--helm", "4", "apply", "--owner", e.Namespace, "--prune").Says("pruned").NeverSays("5f2a9c81")
	e.Helm(clitest.Helm3, "history", long).Exits(1)
	e.Helm(clitest.Helm4, "get", "metadata", "web").Exits(0).Says("server-side apply")
	e.Run(0, "rollback", "--all").NeverSays("5f2a9c81")
	e.Equal("greeting", e.Greeting("web"), "secret-tok-5f2a9c81")
	e.Run(0, "history").Says("Rollback to 1")

	many := "releases:\n"
	for i := range 20 {
		many += fmt.Sprintf("  - {name: web, namespace: NS-%d, chart: ./app}\n", i)
	}
	e.Write("helmfile.yaml", many)
	e.Run(0, "apply")

	e.WithEnv("HELM_DRIVER_SQL_CONNECTION_STRING=postgres://helm:tok-5f2a9c81@127.0.0.1:port/x").
		Run(1, "status").Says("HELM_DRIVER_SQL_CONNECTION_STRING").NeverSays("5f2a9c81")
}

func TestRecordsInConfigMapsNeedNoSecrets(t *testing.T) {
	e := clitest.New(t).WithEnv("HELM_DRIVER=configmap")
	e.Chart(clitest.ConfigMap)
	e.Web("createNamespace: false")
	e.CreateNamespace()
	tenant := e.AsTenant(`{apiGroups: ["", coordination.k8s.io], resources: [configmaps, leases], verbs: ["*"]}`)
	tenant.Run(0, "suspend", "--all")
	e.Equal("results", tenant.Results(0, "apply"), map[string]string{"web": "none suspended"})
	tenant.Run(0, "resume", "--all")
	e.Equal("results", tenant.Results(0, "apply"), map[string]string{"web": "install succeeded"})

	e.Create("secrets", `{apiVersion: v1, kind: Secret, type: helmright/suspension,
  metadata: {name: helmright.suspension.web, labels: {helmright/suspends: web}}, stringData: {suspension: '{"version":1,"by":"ci"}'}}`)
	e.Equal("results with a suspension in a Secret", e.Results(0, "sync"), map[string]string{"web": "none suspended"})
	e.Run(0, "resume", "--all")
	e.Exists("secrets", "helmright.suspension.web", false)
}

func TestRollbackIsKnownByItsField(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	greet(e, "good", "regretted")
	e.Run(0, "rollback", "--all")
	info, _ := e.Payload(3)["info"].(map[string]any)
	e.Equal("rollback_revision", fmt.Sprint(info["rollback_revision"]), "1")

	e.Patch("secrets", clitest.RecordName(3), "metadata: {labels: {helmright/rollback-to: null}}")
	e.Rewrite(3, "deployed", 0, func(fields map[string]any) { fields["info"].(map[string]any)["description"] = "The checkout was down" })
	e.RunWithoutWrites(0, "rollback", "--all").Says("already rolled back")
}

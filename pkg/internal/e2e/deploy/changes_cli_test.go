package deploy_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
)

func TestChartsSettle(t *testing.T) {
	e := clitest.New(t)
	e.Chart(
		"apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web}\ndata: {revision: '{{ .Release.Revision }}', "+
			"greeting: '{{ .Values.greeting }}'}\n",
		strings.Replace(clitest.RandomToken, "token}", "token, annotations: {helm.sh/hook: post-install}}", 1),
		`{{ $old := lookup "v1" "Secret" .Release.Namespace "pw" }}
apiVersion: v1
kind: Secret
metadata: {name: pw}
data: {key: {{ if $old }}{{ $old.data.key }}{{ else }}{{ randAlphaNum 12 | b64enc }}{{ end }}}
`)
	for i, revision := range []string{`"1"`, `"2"`} {
		e.Web("values: [{greeting: g" + revision[1:2] + "}]")
		e.Run(2, "apply", "--detailed-exitcode").NeverSays("renders differently")
		e.Equal("revision", e.Field("configmaps", "web", "data.revision"), revision)
		e.RunWithoutWrites(0, "apply", "--detailed-exitcode")
		e.Equal("revisions", len(strings.Fields(e.History("web"))), i+1)
	}
}

func TestRandomRenderIsAppliedAsShownAndNamed(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	e.NamedChart("random", clitest.RandomToken)
	for _, greeting := range []string{"one", "two"} {
		e.Releases(clitest.Release("need", "values: [{greeting: "+greeting+"}]"), clitest.Release("web", "chart: ./random, needs: [need]"))
		p := e.Run(0, "apply").Says(strings.Trim(e.Field("configmaps", "token", "data.token"), `"`)).NeverSays("its plan has changed")
		if greeting == "two" {
			p.Says("unstable: ConfigMap token data.token")
		}
	}
}

func TestChartVersionAloneIsAChange(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	e.Web("")
	e.Run(0, "apply")
	e.Write("app/Chart.yaml", "apiVersion: v2\nname: app\nversion: 1.1.0\n")
	e.Run(2, "apply", "--detailed-exitcode").Says("1.0.0 → 1.1.0", "chart version changed")
}

func TestHiddenChangeIsStillApplied(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	for greeting, flags := range map[string][]string{
		"first": {"--suppress", "ConfigMap"}, "second": {"--suppress-diff"}, "third": {"--suppress-output-line-regex", "greeting"},
	} {
		e.Web("values: [{greeting: " + greeting + "}]")
		e.Run(2, append([]string{"apply", "--detailed-exitcode"}, flags...)...).NeverSays(greeting)
		e.Equal("greeting", e.Greeting("web"), greeting)
	}
}

func TestReuseValuesKeepsEarlierOnes(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	e.Web("values: [{greeting: kept}]")
	e.Run(0, "apply")
	e.Web("values: [{extra: true}], reuseValues: true")
	e.Run(0, "apply")
	e.Equal("data", e.Field("configmaps", "web", "data"), `{"extra":"yes","greeting":"kept"}`)
	e.Web("force: true")
	e.Run(0, "apply")
	e.Equal("data", e.Field("configmaps", "web", "data"), `{"greeting":"hello"}`)
}

func TestReleaseSeesTheCRDThatItsDependencyBrings(t *testing.T) {
	e := clitest.New(t)
	e.NamedChart("operator", clitest.WidgetCRD)
	e.Chart(`{{ if not (.Capabilities.APIVersions.Has "NS.example.test/v1/Widget") }}{{ fail "no CRD" }}{{ end }}` + "\n" + clitest.Widget)
	e.Releases(clitest.Release("operator", "chart: ./operator"), clitest.Release("web", "needs: [operator]"))
	e.RunWithoutWrites(0, "diff", "--preflight").Says("not yet validated", "kind: Widget", "preflight could not check yet")
	e.Run(0, "apply").NeverSays("its plan has changed")
	e.Exists("widgets", "web", true)
}

func TestReleaseIsPlannedAgainAfterItsDependencies(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	e.NamedChart("copy", clitest.CopiesGreeting)
	state := func(greeting string) {
		e.Releases(clitest.Release("need", "values: [{greeting: "+greeting+"}]"), clitest.Release("web", "chart: ./copy, needs: [need]"))
	}
	state("one")
	e.Run(0, "apply").Says("cannot be rendered until")
	state("two")
	e.StartWithInput("y\nn\n", "apply", "-i").Exits(1).Says("context "+testcluster.Context, "its plan has changed", "not confirmed")
	e.Equal("greetings", e.Greeting("need")+" "+e.Greeting("web"), "two one")
	state("three")
	e.StartWithInput("y\ny\n", "apply", "-i").Exits(0)
	e.Equal("greeting", e.Greeting("web"), "three")
}

func TestDecliningChangesNothing(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	e.Web("")
	watched, seen := e.Recorded()
	watched.StartWithInput("n\n", "apply", "-i").Exits(1).Says("cancelled")
	e.Equal("writes", len(seen.Writes), 0)
}

func TestObjectSurvivesTheRemovalOfItsAPIVersion(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.Deployment, clitest.ConfigMap)
	e.Web("")
	e.Run(0, "apply")
	uid := e.Field("deployments", "web", "metadata.uid")
	e.Rewrite(1, "deployed", 0, func(fields map[string]any) {
		fields["manifest"] = strings.Replace(fields["manifest"].(string), "apps/v1", "extensions/v1beta1", 1) +
			"---\napiVersion: policy/v1beta1\nkind: PodSecurityPolicy\nmetadata: {name: old}\n"
	})
	e.Run(0, "apply").Says("no longer serves extensions/v1beta1 for Deployment", "policy/v1beta1 PodSecurityPolicy")
	e.Equal("the Deployment", e.Field("deployments", "web", "metadata.uid"), uid)
	e.Equal("history", e.History("web"), "superseded deployed")
}

func TestCRDFolderIsUpgradedOnlyOnRequest(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.Widget)
	described := strings.Replace(clitest.WidgetCRD, "type: object", "type: object, description: old", 1)
	e.Write("app/crds/widget.yaml", described)
	e.Web("")
	e.Run(0, "apply")
	e.RunWithoutWrites(0, "apply").NeverSays("upgradeCRDs")
	e.Write("app/crds/widget.yaml", clitest.WidgetCRD)
	e.RunWithoutWrites(0, "apply").Says("set upgradeCRDs: true")
	e.Web("upgradeCRDs: true")
	if text := e.Run(2, "apply", "--detailed-exitcode").Text(); !regexp.MustCompile(`- +description: old`).MatchString(text) {
		t.Errorf("the diff lacks the dropped field:\n%s", text)
	}
	name := "widgets." + e.Namespace + ".example.test"
	if versions := e.Field("customresourcedefinitions", name, "spec.versions"); strings.Contains(versions, "old") {
		t.Errorf("versions: %s", versions)
	}
	e.RunWithoutWrites(0, "apply", "--detailed-exitcode")
	e.Run(0, "destroy")
	e.Exists("customresourcedefinitions", name, true)
}

func TestDriftIsShownApartAndRepaired(t *testing.T) {
	e := clitest.New(t)
	relabelled := "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: other, labels: {app.kubernetes.io/managed-by: me}}\n"
	e.Chart(clitest.ConfigMap, clitest.Deployment, clitest.WidgetCRD, clitest.Widget, relabelled)
	e.Web("values: [{extra: true}], detectDrift: true")
	e.Run(0, "apply")
	e.RunWithoutWrites(0, "apply", "--detailed-exitcode")
	e.Patch("widgets", "web", "spec: {size: 5, byOperator: true}")
	e.Remove("configmaps", "web-extra")
	e.Web("values: [{extra: true, greeting: new}], detectDrift: true")
	row := e.RunWithoutWrites(0, "diff", "--report", "json").Rows()["web"]
	e.Equal("reason", row.Reason, "1 object changed, 2 objects drifted")
	e.Run(0, "apply")
	e.Equal("spec", e.Field("widgets", "web", "spec"), `{"byOperator":true,"colour":"red","size":1}`)
	e.Exists("configmaps", "web-extra", true)
	e.RunWithoutWrites(0, "apply", "--detailed-exitcode")
}

func TestRepairLeavesIgnoredAndAutoscaledFields(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap, clitest.Deployment)
	const rules = "driftIgnore: [{kind: ConfigMap, name: web, path: data.greeting}]"
	e.Web("values: [{extra: true}], " + rules)
	e.Run(0, "apply")
	e.Create("horizontalpodautoscalers", `{apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, metadata: {name: web},
  spec: {maxReplicas: 9, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}`)
	e.Patch("deployments", "web", "spec: {replicas: 7}")
	e.Patch("configmaps", "web", "data: {greeting: edited}")
	e.RunWithoutWrites(0, "apply", "--drift", "--detailed-exitcode")
	e.Patch("configmaps", "web", "data: {extra: edited}")
	e.Run(2, "apply", "--drift", "--detailed-exitcode")
	e.Equal("repaired", e.Field("configmaps", "web", "data")+e.Field("deployments", "web", "spec.replicas"),
		`{"extra":"yes","greeting":"edited"}7`)
	e.Web("values: [{extra: true, greeting: wanted}], " + rules)
	e.Run(0, "apply", "--drift")
	e.Equal("a change of the chart's", e.Greeting("web"), "wanted")
}

func TestPreflightStopsBeforeAnyWrite(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap, clitest.Deployment, clitest.HookJob("pre-upgrade"))
	e.Releases(clitest.Release("a", ""), clitest.Release("b", ""))
	e.RunWithoutWrites(0, "diff", "--preflight").Says("namespace NS, which is not there yet")
	e.Run(0, "apply", "--preflight")
	for values, cause := range map[string]string{"{app: b}": "immutable", "{replicas: -1}": "must be greater than or equal to 0"} {
		e.Releases(clitest.Release("a", "values: [{greeting: new}]"), clitest.Release("b", "values: ["+values+"]"))
		e.RunWithoutWrites(1, "apply", "--preflight").Says(cause)
	}
	e.Releases(clitest.Release("a", "values: [{greeting: new}]"),
		clitest.Release("b", "values: [{app: b}], updateStrategy: reinstallIfForbidden"))
	e.Run(0, "apply", "--preflight").Says("which will be reinstalled")

	e.Releases(clitest.Release("a", ""))
	e.AsTenant(`{apiGroups: ["", apps], resources: ["*"], verbs: [get, list]},
  {apiGroups: ["", batch], resources: [secrets, jobs], verbs: ["*"]}`).
		Run(1, "apply", "--preflight").Says(`cannot patch resource "configmaps"`)
	e.Equal("history", e.History("a"), "superseded deployed")
}

func TestChartSeesTheKindsOfItsOwnCRDFolder(t *testing.T) {
	e := clitest.New(t)
	e.Chart(`{{ if .Capabilities.APIVersions.Has "NS.example.test/v1" }}` + "\n" + clitest.Widget + "{{ end }}")
	e.Write("app/crds/widget.yaml", clitest.WidgetCRD)
	e.Web("")
	e.Run(0, "apply")
	e.Exists("widgets", "web", true)
}

func TestRandomFieldDoesNotHideWhatADependencyHasBrought(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	e.NamedChart("copy", `apiVersion: v1
kind: ConfigMap
metadata: {name: web}
data: {greeting: {{ dig "data" "greeting" "missing" (lookup "v1" "ConfigMap" .Release.Namespace "need") }}-{{ randAlpha 9 }}}
`)
	e.Releases(clitest.Release("need", ""), clitest.Release("web", "chart: ./copy, needs: [need]"))
	e.Run(0, "apply").Says("its plan has changed")
	e.Equal("greeting", e.Greeting("web")[:6], "hello-")
}

func TestRepairGetsPastListsThatDoNotMerge(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.Deployment, `apiVersion: v1
kind: Service
metadata: {name: dns}
spec: {ports: [{name: tcp, port: 53, protocol: TCP}, {name: udp, port: 53, protocol: UDP}]}
`)
	e.Web("detectDrift: true")
	e.Run(0, "apply")
	e.Patch("services", "dns", "spec: {ports: [{name: tcp, port: 53, protocol: TCP}]}")
	e.Patch("deployments", "web", `spec: {template: {spec: {containers: [{name: main, image: "app:1",
  env: [{name: ALWAYS, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]}]}}}`)
	e.Run(2, "apply", "--detailed-exitcode")
	e.RunWithoutWrites(0, "apply", "--detailed-exitcode")
}

func TestPreflightTriesThePermissionsThatComeLate(t *testing.T) {
	e := clitest.New(t)
	e.CreateNamespace()
	e.Chart(strings.Replace(clitest.HookJob("post-install"),
		"annotations: {", "annotations: {helm.sh/hook-delete-policy: hook-succeeded, ", 1))
	e.Web("")
	e.AsTenant(`{apiGroups: ["", batch], resources: [secrets, jobs], verbs: [get, list, create]}`).Run(1, "apply", "--preflight").
		Says(`cannot update resource "secrets"`, `cannot delete resource "jobs"`)
	e.Equal("history", e.History("web"), "")
}

func TestObjectMayMoveToADependentRelease(t *testing.T) {
	e := clitest.New(t)
	e.Chart("{{ if .Values.has }}\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: shared}\n{{ end }}")
	e.Releases(clitest.Release("a", "values: [{has: true}]"))
	e.Run(0, "apply")
	e.Releases(clitest.Release("a", ""), clitest.Release("b", "values: [{has: true}], needs: [a]"))
	e.RunWithoutWrites(0, "diff").Says("moves", "from release NS/a")
	e.Run(0, "apply", "--preflight").NeverSays("could not check")
	e.Equal("owner", e.Get("configmaps", "shared").GetAnnotations()["meta.helm.sh/release-name"], "b")
}

func TestOneAtATimeAnEarlierReleaseMayBringTheCRD(t *testing.T) {
	e := clitest.New(t)
	e.NamedChart("operator", clitest.WidgetCRD)
	e.Chart(clitest.Widget)
	e.Releases(clitest.Release("operator", "chart: ./operator"), clitest.Release("web", ""))
	e.RunWithoutWrites(1, "sync").Says("under `needs`")
	e.Run(0, "sync", "--concurrency", "1")
	e.Exists("widgets", "web", true)
}

func TestConcurrentRunsOfAReleaseThatIsRenderedWhenItRuns(t *testing.T) {
	e := clitest.New(t)
	e.NamedChart("copy", clitest.CopiesGreeting)
	e.Chart(strings.Replace(clitest.ConfigMap, "}}}", "}}, annotations: {helm.sh/hook: post-install, helm.sh/hook-weight: '1'}}", 1),
		clitest.HookJob("post-install"))
	e.Releases(clitest.Release("need", ""), clitest.Release("web", "chart: ./copy, needs: [need]"))
	e.Jobs.Set(testcluster.Hang)
	first := e.Start("apply", "-l", "name=need")
	e.AwaitJob()
	second := e.Start("apply").Awaits("who holds its Lease")
	e.Jobs.Set(testcluster.Succeed)
	first.Exits(0)
	second.Exits(0)
	e.Equal("greeting", e.Greeting("web"), "hello")
}

func TestSecretOfAnUnchangedReleaseIsMaskedInAnothersDiff(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	e.NamedChart("vault", "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData: {key: tok-5f2a9c81}\n")
	e.Releases(clitest.Release("vault", "chart: ./vault"), clitest.Release("web", "values: [{greeting: tok-5f2a9c81}]"))
	e.Run(0, "apply", "-l", "name=vault")
	e.Run(0, "apply").Says("greeting").NeverSays("tok-5f2a9c81")
}

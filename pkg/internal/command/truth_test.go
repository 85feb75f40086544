package command_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
)

const randomToken = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: token}\ndata: {token: t{{ randAlpha 20 | lower }}}\n"

func TestChartsSettle(t *testing.T) {
	w := newWorld(t)
	w.chart(
		"apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web}\ndata: {revision: '{{ .Release.Revision }}', greeting: '{{ .Values.greeting }}'}\n",
		strings.Replace(randomToken, "token}", "token, annotations: {helm.sh/hook: post-install}}", 1),
		`{{ $old := lookup "v1" "Secret" .Release.Namespace "pw" }}
apiVersion: v1
kind: Secret
metadata: {name: pw}
data: {key: {{ if $old }}{{ $old.data.key }}{{ else }}{{ randAlphaNum 12 | b64enc }}{{ end }}}
`)
	for i, revision := range []string{`"1"`, `"2"`} {
		w.web("values: [{greeting: g" + revision[1:2] + "}]")
		w.run(2, "apply", "--detailed-exitcode").neverSays("renders differently")
		w.equal("revision", w.field("configmaps", "web", "data.revision"), revision)
		w.runWithoutWrites(0, "apply", "--detailed-exitcode")
		w.equal("revisions", len(strings.Fields(w.history("web"))), i+1)
	}
}

func TestRandomRenderIsAppliedAsShownAndNamed(t *testing.T) {
	w := newWorld(t)
	w.chart(configMap)
	w.namedChart("random", randomToken)
	for _, greeting := range []string{"one", "two"} {
		w.state(release("need", "values: [{greeting: "+greeting+"}]"), release("web", "chart: ./random, needs: [need]"))
		p := w.run(0, "apply").says(strings.Trim(w.field("configmaps", "token", "data.token"), `"`)).neverSays("its plan has changed")
		if greeting == "two" {
			p.says("unstable: ConfigMap token data.token")
		}
	}
}

func TestChartVersionAloneIsAChange(t *testing.T) {
	w := newWorld(t)
	w.chart(configMap)
	w.web("")
	w.run(0, "apply")
	w.write("app/Chart.yaml", "apiVersion: v2\nname: app\nversion: 1.1.0\n")
	w.run(2, "apply", "--detailed-exitcode").says("1.0.0 → 1.1.0", "chart version changed")
}

func TestHiddenChangeIsStillApplied(t *testing.T) {
	w := newWorld(t)
	w.chart(configMap)
	for greeting, flags := range map[string][]string{
		"first": {"--suppress", "ConfigMap"}, "second": {"--suppress-diff"}, "third": {"--suppress-output-line-regex", "greeting"},
	} {
		w.web("values: [{greeting: " + greeting + "}]")
		w.run(2, append([]string{"apply", "--detailed-exitcode"}, flags...)...).neverSays(greeting)
		w.equal("greeting", w.greeting("web"), greeting)
	}
}

func TestReuseValuesKeepsEarlierOnes(t *testing.T) {
	w := newWorld(t)
	w.chart(configMap)
	w.web("values: [{greeting: kept}]")
	w.run(0, "apply")
	w.web("values: [{extra: true}], reuseValues: true")
	w.run(0, "apply")
	w.equal("data", w.field("configmaps", "web", "data"), `{"extra":"yes","greeting":"kept"}`)
	w.web("force: true")
	w.run(0, "apply")
	w.equal("data", w.field("configmaps", "web", "data"), `{"greeting":"hello"}`)
}

func TestReleaseSeesTheCRDThatItsNeedBrings(t *testing.T) {
	w := newWorld(t)
	w.namedChart("operator", widgetDefinition)
	w.chart(`{{ if not (.Capabilities.APIVersions.Has "NS.example.test/v1/Widget") }}{{ fail "no CRD" }}{{ end }}` + "\n" + widget)
	w.state(release("operator", "chart: ./operator"), release("web", "needs: [operator]"))
	w.runWithoutWrites(0, "diff", "--preflight").says("not yet validated", "kind: Widget", "preflight could not check yet")
	w.run(0, "apply").neverSays("its plan has changed")
	w.exists("widgets", "web", true)
}

// copiesGreeting is a chart that reads what the release "need" has written.
const copiesGreeting = `apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}}
data: {greeting: {{ (lookup "v1" "ConfigMap" .Release.Namespace "need").data.greeting }}}
`

func TestReleaseIsPlannedAgainAfterItsNeeds(t *testing.T) {
	w := newWorld(t)
	w.chart(configMap)
	w.namedChart("copy", copiesGreeting)
	state := func(greeting string) {
		w.state(release("need", "values: [{greeting: "+greeting+"}]"), release("web", "chart: ./copy, needs: [need]"))
	}
	state("one")
	w.run(0, "apply").says("cannot be rendered until")
	state("two")
	w.startWithInput("y\nn\n", "apply", "-i").exits(1).says("context "+testcluster.Context, "its plan has changed", "not confirmed")
	w.equal("greetings", w.greeting("need")+" "+w.greeting("web"), "two one")
	state("three")
	w.startWithInput("y\ny\n", "apply", "-i").exits(0)
	w.equal("greeting", w.greeting("web"), "three")
}

func TestDecliningChangesNothing(t *testing.T) {
	w := newWorld(t)
	w.chart(configMap)
	w.web("")
	watched, seen := w.watched()
	watched.startWithInput("n\n", "apply", "-i").exits(1).says("cancelled")
	w.equal("writes", len(seen.writes), 0)
}

func TestObjectSurvivesTheRemovalOfItsAPIVersion(t *testing.T) {
	w := newWorld(t)
	w.chart(deployment, configMap)
	w.web("")
	w.run(0, "apply")
	uid := w.field("deployments", "web", "metadata.uid")
	w.rewrite(1, "deployed", 0, func(fields map[string]any) {
		fields["manifest"] = strings.Replace(fields["manifest"].(string), "apps/v1", "extensions/v1beta1", 1) +
			"---\napiVersion: policy/v1beta1\nkind: PodSecurityPolicy\nmetadata: {name: old}\n"
	})
	w.run(0, "apply").says("no longer serves extensions/v1beta1 for Deployment", "policy/v1beta1 PodSecurityPolicy")
	w.equal("the Deployment", w.field("deployments", "web", "metadata.uid"), uid)
	w.equal("history", w.history("web"), "superseded deployed")
}

func TestCRDFolderIsUpgradedOnlyOnRequest(t *testing.T) {
	w := newWorld(t)
	w.chart(widget)
	described := strings.Replace(widgetDefinition, "type: object", "type: object, description: old", 1)
	w.write("app/crds/widget.yaml", described)
	w.web("")
	w.run(0, "apply")
	w.runWithoutWrites(0, "apply").neverSays("upgradeCRDs")
	w.write("app/crds/widget.yaml", widgetDefinition)
	w.runWithoutWrites(0, "apply").says("set upgradeCRDs: true")
	w.web("upgradeCRDs: true")
	if text := w.run(2, "apply", "--detailed-exitcode").text(); !regexp.MustCompile(`- +description: old`).MatchString(text) {
		t.Errorf("the diff lacks the dropped field:\n%s", text)
	}
	name := "widgets." + w.ns + ".example.test"
	if versions := w.field("customresourcedefinitions", name, "spec.versions"); strings.Contains(versions, "old") {
		t.Errorf("versions: %s", versions)
	}
	w.runWithoutWrites(0, "apply", "--detailed-exitcode")
	w.run(0, "destroy")
	w.exists("customresourcedefinitions", name, true)
}

func TestDriftIsShownApartAndRepaired(t *testing.T) {
	w := newWorld(t)
	relabelled := "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: other, labels: {app.kubernetes.io/managed-by: me}}\n"
	w.chart(configMap, deployment, widgetDefinition, widget, relabelled)
	w.web("values: [{extra: true}], detectDrift: true")
	w.run(0, "apply")
	w.runWithoutWrites(0, "apply", "--detailed-exitcode")
	w.patch("widgets", "web", "spec: {size: 5, byOperator: true}")
	w.remove("configmaps", "web-extra")
	w.web("values: [{extra: true, greeting: new}], detectDrift: true")
	row := w.runWithoutWrites(0, "diff", "--report", "json").rows()["web"]
	w.equal("reason", row.Reason, "1 object changed, 2 objects drifted")
	w.run(0, "apply")
	w.equal("spec", w.field("widgets", "web", "spec"), `{"byOperator":true,"colour":"red","size":1}`)
	w.exists("configmaps", "web-extra", true)
	w.runWithoutWrites(0, "apply", "--detailed-exitcode")
}

func TestRepairLeavesIgnoredAndAutoscaledFields(t *testing.T) {
	w := newWorld(t)
	w.chart(configMap, deployment)
	const rules = "driftIgnore: [{kind: ConfigMap, name: web, path: data.greeting}]"
	w.web("values: [{extra: true}], " + rules)
	w.run(0, "apply")
	w.create("horizontalpodautoscalers", `{apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, metadata: {name: web},
  spec: {maxReplicas: 9, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}`)
	w.patch("deployments", "web", "spec: {replicas: 7}")
	w.patch("configmaps", "web", "data: {greeting: edited}")
	w.runWithoutWrites(0, "apply", "--drift", "--detailed-exitcode")
	w.patch("configmaps", "web", "data: {extra: edited}")
	w.run(2, "apply", "--drift", "--detailed-exitcode")
	w.equal("repaired", w.field("configmaps", "web", "data")+w.field("deployments", "web", "spec.replicas"), `{"extra":"yes","greeting":"edited"}7`)
	w.web("values: [{extra: true, greeting: wanted}], " + rules)
	w.run(0, "apply", "--drift")
	w.equal("a change of the chart's", w.greeting("web"), "wanted")
}

func TestPreflightStopsBeforeAnyWrite(t *testing.T) {
	w := newWorld(t)
	w.chart(configMap, deployment, hookJob("pre-upgrade"))
	w.state(release("a", ""), release("b", ""))
	w.runWithoutWrites(0, "diff", "--preflight").says("namespace NS, which is not there yet")
	w.run(0, "apply", "--preflight")
	for values, cause := range map[string]string{"{app: b}": "immutable", "{replicas: -1}": "must be greater than or equal to 0"} {
		w.state(release("a", "values: [{greeting: new}]"), release("b", "values: ["+values+"]"))
		w.runWithoutWrites(1, "apply", "--preflight").says(cause)
	}
	w.state(release("a", "values: [{greeting: new}]"), release("b", "values: [{app: b}], updateStrategy: reinstallIfForbidden"))
	w.run(0, "apply", "--preflight").says("which will be reinstalled")

	w.state(release("a", ""))
	w.tenant(`{apiGroups: ["", apps], resources: ["*"], verbs: [get, list]}, {apiGroups: ["", batch], resources: [secrets, jobs], verbs: ["*"]}`).
		run(1, "apply", "--preflight").says(`cannot patch resource "configmaps"`)
	w.equal("history", w.history("a"), "superseded deployed")
}

func TestChartSeesTheKindsOfItsOwnCRDFolder(t *testing.T) {
	w := newWorld(t)
	w.chart(`{{ if .Capabilities.APIVersions.Has "NS.example.test/v1" }}` + "\n" + widget + "{{ end }}")
	w.write("app/crds/widget.yaml", widgetDefinition)
	w.web("")
	w.run(0, "apply")
	w.exists("widgets", "web", true)
}

func TestRandomFieldDoesNotHideWhatANeedHasBrought(t *testing.T) {
	w := newWorld(t)
	w.chart(configMap)
	w.namedChart("copy", `apiVersion: v1
kind: ConfigMap
metadata: {name: web}
data: {greeting: {{ dig "data" "greeting" "missing" (lookup "v1" "ConfigMap" .Release.Namespace "need") }}-{{ randAlpha 9 }}}
`)
	w.state(release("need", ""), release("web", "chart: ./copy, needs: [need]"))
	w.run(0, "apply").says("its plan has changed")
	w.equal("greeting", w.greeting("web")[:6], "hello-")
}

func TestRepairGetsPastListsThatDoNotMerge(t *testing.T) {
	w := newWorld(t)
	w.chart(deployment, `apiVersion: v1
kind: Service
metadata: {name: dns}
spec: {ports: [{name: tcp, port: 53, protocol: TCP}, {name: udp, port: 53, protocol: UDP}]}
`)
	w.web("detectDrift: true")
	w.run(0, "apply")
	w.patch("services", "dns", "spec: {ports: [{name: tcp, port: 53, protocol: TCP}]}")
	w.patch("deployments", "web", `spec: {template: {spec: {containers: [{name: main, image: "app:1",
  env: [{name: ALWAYS, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]}]}}}`)
	w.run(2, "apply", "--detailed-exitcode")
	w.runWithoutWrites(0, "apply", "--detailed-exitcode")
}

func TestPreflightTriesTheRightsThatComeLate(t *testing.T) {
	w := newWorld(t)
	w.createNamespace()
	w.chart(strings.Replace(hookJob("post-install"), "annotations: {", "annotations: {helm.sh/hook-delete-policy: hook-succeeded, ", 1))
	w.web("")
	w.tenant(`{apiGroups: ["", batch], resources: [secrets, jobs], verbs: [get, list, create]}`).run(1, "apply", "--preflight").
		says(`cannot update resource "secrets"`, `cannot delete resource "jobs"`)
	w.equal("history", w.history("web"), "")
}

func TestObjectMayMoveToADependentRelease(t *testing.T) {
	w := newWorld(t)
	w.chart("{{ if .Values.has }}\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: shared}\n{{ end }}")
	w.state(release("a", "values: [{has: true}]"))
	w.run(0, "apply")
	w.state(release("a", ""), release("b", "values: [{has: true}], needs: [a]"))
	w.runWithoutWrites(0, "diff").says("belongs to release NS/a")
	w.run(0, "apply", "--preflight").says("has yet to give up")
	w.equal("owner", w.get("configmaps", "shared").GetAnnotations()["meta.helm.sh/release-name"], "b")
}

func TestOneAtATimeAnEarlierReleaseMayBringTheCRD(t *testing.T) {
	w := newWorld(t)
	w.namedChart("operator", widgetDefinition)
	w.chart(widget)
	w.state(release("operator", "chart: ./operator"), release("web", ""))
	w.runWithoutWrites(1, "sync").says("under `needs`")
	w.run(0, "sync", "--concurrency", "1")
	w.exists("widgets", "web", true)
}

func TestConcurrentRunsOfAReleaseThatIsRenderedAtItsTurn(t *testing.T) {
	w := newWorld(t)
	w.namedChart("copy", copiesGreeting)
	w.chart(strings.Replace(configMap, "}}}", "}}, annotations: {helm.sh/hook: post-install, helm.sh/hook-weight: '1'}}", 1), hookJob("post-install"))
	w.state(release("need", ""), release("web", "chart: ./copy, needs: [need]"))
	w.jobs.Set(testcluster.Hang)
	first := w.start("apply", "-l", "name=need")
	w.awaitJob()
	second := w.start("apply").awaits("who holds its Lease")
	w.jobs.Set(testcluster.Succeed)
	first.exits(0)
	second.exits(0)
	w.equal("greeting", w.greeting("web"), "hello")
}

func TestSecretOfAnUnchangedReleaseIsMaskedInAnothersDiff(t *testing.T) {
	w := newWorld(t)
	w.chart(configMap)
	w.namedChart("vault", "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData: {key: tok-5f2a9c81}\n")
	w.state(release("vault", "chart: ./vault"), release("web", "values: [{greeting: tok-5f2a9c81}]"))
	w.run(0, "apply", "-l", "name=vault")
	w.run(0, "apply").says("greeting").neverSays("tok-5f2a9c81")
}

package helm_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
)

func TestChartForHelm4GetsAdviceUnderHelm3(t *testing.T) {
	e := clitest.New(t)
	e.Web("")
	for cause, template := range map[string]string{
		"mustToYaml": namedConfigMap("web", `{a: {{ mustToYaml 1 | quote }}}`),
		"too old":    `{{ if semverCompare "<4" .Capabilities.HelmVersion.Version }}{{ fail "too old" }}{{ end }}`,
	} {
		e.Chart(template)
		for _, command := range []string{"template", "diff"} {
			e.Run(1, command).Says(cause, "--helm 4")
			e.Run(0, "--helm=4", command)
		}
	}
	e.Chart(namedConfigMap("web", `{a: {{ mustToYaml 1 | quote }}}`))
	e.Run(1, "lint").Says("mustToYaml", "--helm 4")
	e.Run(0, "--helm=4", "lint")

	e.Chart(`{{ mustToYaml (required "give a size" .Values.size) }}`)
	e.Run(1, "template").Says("--helm 4")
	for _, brokenUnderBoth := range []string{`{{ noSuchFunction }}`, `{{ fail "no" }}`} {
		e.Chart(brokenUnderBoth)
		e.Run(1, "template").NeverSays("--helm 4")
	}
}

func TestChartSeesTheChosenHelm(t *testing.T) {
	withEachHelmFlag(t, func(e *clitest.Env, helm string) {
		e.Chart(namedConfigMap("web",
			`{greeting: "{{ .Capabilities.HelmVersion.Version | trunc 2 }} {{ keys .Values.limits | sortAlpha | join "," }}"}`))
		e.Write("app/values.yaml", "limits: {cpu: 1, disk: null, memory: 2}\n---\nlimits: {pods: 3}\n")
		e.Web("values: [{limits: {memory: null}}]")
		e.Run(0, helm, "apply")
		e.Equal("what the chart sees", e.Greeting("web"), map[string]string{"--helm=3": "v3 cpu,disk", "--helm=4": "v4 cpu,pods"}[helm])
		e.RunWithoutWrites(0, helm, "apply")
	})
}

func TestLookupFindsObjectsAndNothingOfAMissingKind(t *testing.T) {
	withEachHelmFlag(t, func(e *clitest.Env, helm string) {
		e.CreateNamespace()
		e.Create("configmaps", namedConfigMap("need", "{greeting: found}"))
		e.Chart(namedConfigMap("web", `{greeting: "{{ (lookup "v1" "ConfigMap" .Release.Namespace "need").data.greeting }}`+
			` {{ len (lookup "policy/v1" "PodSecurityPolicy" "" "strict") }} {{ len (lookup "policy/v1" "PodSecurityPolicy" "" "") }}"}`))
		e.Web("")
		e.Run(0, helm, "apply")
		e.Equal("what lookup gave", e.Greeting("web"), "found 0 0")
	})
}

func TestReusedValuesSurviveUnderBothHelms(t *testing.T) {
	withEachHelmFlag(t, func(e *clitest.Env, helm string) {
		e.Chart(namedConfigMap("web", `{greeting: "{{ .Values.a }} {{ .Values.b }}"}`))
		e.Web("values: [{a: old, b: old}]")
		e.Run(0, helm, "apply")
		e.Web("values: [{b: new}]")
		e.Run(0, helm, "sync", "--reuse-values")
		e.Equal("values", e.Greeting("web"), "old new")
	})
}

func TestBrokenYAMLIsNotQuoted(t *testing.T) {
	withEachHelmFlag(t, func(e *clitest.Env, helm string) {
		e.Chart("apiVersion: v1\nkind: Secret\nmetadata: {name: web}\nstringData:\n  password: *hunter2\n")
		for _, keys := range []string{"", "postRenderer: cat", "forceNamespace: other"} {
			e.Web(keys)
			e.Run(1, helm, "template").Says("templates/0.yaml").NeverSays("hunter2")
		}
	})
}

// writePlugin installs a post-renderer that runs the shell command in its argument, and returns the variable that finds it.
func writePlugin(e *clitest.Env, runtime string) string {
	e.Write("plugins/folder/plugin.yaml", "apiVersion: v1\nname: filter\nversion: 1.0.0\ntype: postrenderer/v1\n"+runtime)
	e.Must(os.Chmod(e.Write("plugins/folder/run.sh", "#!/bin/sh\neval \"$1\"\n"), 0o700))
	return "HELM_PLUGINS=" + filepath.Join(e.Dir, "plugins")
}

const subprocess = "runtime: subprocess\n" +
	"runtimeConfig: {platformCommand: [{os: plan9, command: other}, {command: $HELM_PLUGIN_DIR/run.sh}]}\n"

func TestTemplateEqualsHelm4s(t *testing.T) {
	e := clitest.New(t)
	hook := "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: early\n  annotations: {helm.sh/hook: pre-install}\n" +
		"data:\n  text: |+\n    old\n\n"
	e.Chart("# first\n"+namedConfigMap("web", "{text: old}")+"\n\n---\n"+namedConfigMap("second", `{text: {{ toJson .Values | quote }}}`),
		hook,
		"apiVersion: admissionregistration.k8s.io/v1\nkind: ValidatingWebhookConfiguration\nmetadata: {name: v}\n",
		"apiVersion: example.test/v1\nkind: Alpha\nmetadata: {name: a}\n\n")
	e.Write("app/Chart.yaml", "apiVersion: v2\nname: app\nversion: 1.0.0\ndependencies:\n"+
		"  - {name: part, version: 1.0.0, alias: one, import-values: [{child: shared, parent: imported}]}\n"+
		"  - {name: part, version: 1.0.0, alias: two, condition: two.enabled}\n")
	e.Write("app/values.yaml", "unset: null\n---\ntwo: {enabled: false}\n")
	e.Write("app/crds/widget.yaml", clitest.WidgetCRD)
	e.Write("app/charts/part/Chart.yaml", "apiVersion: v2\nname: part\nversion: 1.0.0\n")
	e.Write("app/charts/part/values.yaml", "shared: {size: 1}\n")
	e.Write("app/charts/part/templates/a.yaml", namedConfigMap("{{ .Chart.Name }}", "{}"))
	chart := filepath.Join(e.Dir, "app")

	e.Web("")
	ours := e.Run(0, "--helm=4", "template", "--include-crds").Says("    old\n\n")
	theirs := e.Helm(clitest.Helm4, "template", "web", chart, "--include-crds").Exits(0)
	// Releases of Helm 4 differ in the blank lines that they keep before a separator.
	blank := regexp.MustCompile(`\n+---`)
	e.Equal("output", blank.ReplaceAllString(ours.Stdout.String(), "\n---"), blank.ReplaceAllString(theirs.Stdout.String(), "\n---"))
}

func TestPostRendererSeesHooksOnlyUnderHelm4(t *testing.T) {
	withEachHelmFlag(t, func(e *clitest.Env, helm string) {
		e.Chart(namedConfigMap("web", "{greeting: old}"), strings.Replace(namedConfigMap("early", "{greeting: old}"), "early",
			"early, annotations: {helm.sh/hook: pre-install}", 1))
		e.Web("postRenderer: sed, postRendererArgs: [s/old/new/]")
		e.Run(0, helm, "apply")
		e.Equal("object and hook", e.Greeting("web")+" "+e.Greeting("early"),
			map[string]string{"--helm=3": "new old", "--helm=4": "new new"}[helm])
		e.Web("postRenderer: 'true'")
		e.RunWithoutWrites(1, helm, "apply").Says("printed nothing")
	})
}

func TestPostRendererPlugin(t *testing.T) {
	e := clitest.New(t)
	e.Chart(namedConfigMap("web", "{}"))
	e.Write("more.yaml", "---\n"+namedConfigMap("added", "{}"))
	e = e.WithEnv(writePlugin(e, subprocess))

	e.Web("postRenderer: filter, postRendererArgs: [cat - more.yaml]")
	e.Run(0, "--helm=4", "template").Says("# Source: app/templates/0.yaml", "name: added").NeverSays("postrender-filename")
	e.Run(1, "template").Says("filter is a plugin", "--helm 4")

	e.Web("postRenderer: filter, postRendererArgs: ['echo $HELM_PLUGIN_NAME broke >&2; exit 3']")
	e.Run(1, "--helm=4", "template").Says("exit status 3", "filter broke")
	writePlugin(e, "runtime: subprocess\nruntimeConfig: {platformCommand: [{os: plan9, command: other}]}\n")
	e.Run(1, "--helm=4", "template").Says("has no platformCommand for")
	writePlugin(e, "runtime: extism/v1\n")
	e.Run(1, "--helm=4", "template").Says("postRenderer filter", "plugin.wasm")
	e.Web("postRenderer: no-such-filter")
	e.Run(1, "--helm=4", "template").Says("neither a post-renderer plugin")
}

func TestHelm4Example(t *testing.T) {
	e := clitest.New(t)
	e.Must(os.CopyFS(e.Dir, os.DirFS(clitest.RepoPath("examples/helm4"))))
	e.Write("helmfile.yaml", strings.ReplaceAll(e.RepoFile("examples/helm4/helmfile.yaml"), "helm4-example", "NS"))
	e.Run(1, "template").Says("--helm 4")
	e = e.WithEnv("HELMRIGHT_HELM=4", "HELM_PLUGINS="+filepath.Join(e.Dir, "plugins"))
	e.Run(0, "lint", "--unused-values")
	e.Run(0, "apply")
	e.Equal("data", e.Field("configmaps", "shop", "data"), `{"campaign":"spring-sale","settings.yaml":"currency: EUR\npageSize: 50\n"}`)
	e.Run(0, "apply", "--detailed-exitcode")
}

func namedConfigMap(name, data string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: " + name + "}\ndata: " + data + "\n"
}

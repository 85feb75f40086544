package helmfile

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/helmright/helmright/pkg/internal/spec"
)

// Each place in the format, as a file with %s in that place, and every key that helmfile 1.8.0 or helmright takes there.
// A sample that goes on after a comma brings the keys without which its own means nothing.
var keyPlaces = []struct{ file, samples string }{
	{"{releases: [{name: a, chart: ./a, values: [sees.gotmpl]}], %s}", `
environments: {default: {values: [{a: 1}]}}; repositories: [{name: r}]; helmDefaults: {wait: true}; helmfiles: [sub.yaml]; bases: [sub.yaml]
defaultInherit: t, templates: {t: {wait: true}}; templates: {t: {wait: true}}, defaultInherit: t; hooks: [{events: [prepare], command: x}]
commonLabels: {a: b}; missingFileHandler: Warn, helmfiles: [absent]; kubeVersion: 1.30.0; namespace: x; values: [{a: 1}]
apiVersions: [x/v1]
helmBinary: x; kustomizeBinary: x; llm: {model: x}; kubeContext: x; chart: x; lockFilePath: x; filepath: x; renderedvalues: {a: 1}
missingFileHandlerConfig: {ignoreMissingGitBranch: true}, missingFileHandler: Warn, helmfiles: ["git::x@y?ref=gone"]`},
	{"{templates: {t: {wait: true}}, releases: [{name: b, chart: ./b}, {<<: {name: a, chart: ./a}, %s}]}", sharedSamples + `
chart: ./c; name: c; values: [{a: 1}]; namespace: x; version: 1; needs: [b]; installed: false; labels: {a: b}; set: [{name: a, value: b}]
hooks: [{events: [prepare], command: x}]; missingFileHandler: Warn, values: [absent]; condition: "false"; secrets: [v.yaml]
inherit: [{template: t}]
strategicMergePatches: [{a: 1}]; jsonPatches: [v.yaml]; transformers: [{a: 1}]; installedTemplate: "false"
setTemplate: [{name: a, value: b}]
chartPath: ./c; directory: x; unitTests: [x]; description: x; setString: [{name: a, value: b}]; valuesTemplate: [{a: 1}]
apiVersions: [x/v1]
kubeVersion: 1.30.0; env: [{name: a, value: PATH}]; valuesPathPrefix: v, values: [.yaml]; verifyTemplate: "true"; waitTemplate: "true"
conditionTemplate: "false"; dependencies: [{chart: x}]; adopt: [x/y]; forceGoGetter: true; forceNamespace: x
missingFileHandlerConfig: {ignoreMissingGitBranch: true}, missingFileHandler: Warn, values: ["git::x@y?ref=gone"]
trackTimeout: 1; trackLogs: true; trackFailedLogs: true; trackKinds: [x]; skipKinds: [x]; trackResources: [{kind: x}]; kubedogQPS: 1.5
kubedogBurst: 1; trackFailOnError: true`},
	{"{releases: [{name: a, chart: ./a}], helmDefaults: {%s}}", sharedSamples + `
args: [--force]; diffArgs: [--three-way-merge]; syncArgs: [--force]; templateArgs: [--no-hooks]`},
	{"{releases: [{name: a, chart: ./a}], repositories: [{%s}]}", `
name: x; url: x; oci: true; keyring: x; password: x; username: x; verify: true; caFile: x; certFile: x; keyFile: x; registryConfig: x
managed: acr; passCredentials: true; skipTLSVerify: true; plainHttp: true`},
	{"{releases: [{name: a, chart: ./a, values: [sees.gotmpl]}], environments: {default: {<<: {values: [{a: 0}, {a: 2}]}, %s}}}", `
values: [v.yaml]; secrets: [v.yaml]; kubeContext: x; mergeStrategy: fallback; missingFileHandler: Warn, values: [absent]
missingFileHandlerConfig: {ignoreMissingGitBranch: true}, missingFileHandler: Warn, values: ["git::x@y?ref=gone"]`},
	{"{commonLabels: {a: b}, helmfiles: [{<<: {path: sub.yaml}, %s}]}", `
path: empty.yaml; values: [{a: 1}]; selectors: [name=x]; inherits: [commonLabels]`},
	{"{releases: [{name: a, chart: ./a, set: [{<<: {name: a, values: [x]}, %s}]}]}", `
name: b; value: b; file: v.yaml; values: [b]`},
	{"{releases: [{name: a, chart: ./a, hooks: [{<<: {command: a, events: [prepare]}, %s}]}]}", `
name: x; command: x; args: [x]; events: [cleanup]; showlogs: true; kubectlApply: {filename: x}, command: ""`},
}

const sharedSamples = `
wait: true; timeout: 1; createNamespace: false; disableValidation: true; disableValidationOnInstall: true; atomic: true; force: true
cleanupOnFail: true; recreatePods: true; disableOpenAPIValidation: true; postRenderer: x; waitForJobs: true; verify: true; keyring: x
enableDNS: true; devel: true; waitRetries: 1; updateStrategy: reinstallIfForbidden; rollbackOnFailure: true; forceConflicts: true
historyMax: 1; reuseValues: true; kubeContext: x; insecureSkipTLSVerify: true; plainHttp: true; skipDeps: true; skipRefresh: true
skipSchemaValidation: true; postRendererArgs: [x]; cascade: orphan; suppressOutputLineRegex: [x]; skipCRDs: true; suppressDiff: true
disableAutoDetectedKubeVersionForDiff: true; deleteWait: true; deleteTimeout: 1; syncReleaseLabels: true; takeOwnership: true
serverSide: "true"; trackMode: kubedog; helmStuckGrace: 1; cleanupNamespace: true; detectDrift: true; driftIgnore: [{kind: x}]
upgradeCRDs: true; restartStalePods: true; test: true; soak: 1; resolveOCIVersions: false
waitFor: [{kind: x, for: create}]; failAfter: 1; protectData: true; updateStrategy: replaceIfForbidden; ignoreChanges: [{kind: x}]
namespaceMetadata: {labels: {a: b}}; namespaceMetadata: {annotations: {a: b}}; serverSide: false`

func splitSamples(samples string) []string {
	return strings.FieldsFunc(samples, func(r rune) bool { return r == ';' || r == '\n' })
}

func TestEveryKeyWorksOrIsAnswered(t *testing.T) {
	others := files{
		"v.yaml": "a: 1", "empty.yaml": "{}", "sees.gotmpl": "sees: {{ toJson .Values }}",
		"sub.yaml": "releases: [{name: sub, chart: ./a, values: [sees.gotmpl]}]",
	}
	p := newProject(t, others)
	for _, place := range keyPlaces {
		plain := p.outcome(t, fmt.Sprintf(place.file, ""))
		for _, sample := range splitSamples(place.samples) {
			name, _, _ := strings.Cut(strings.TrimSpace(sample), ":")
			changed := p.outcome(t, fmt.Sprintf(place.file, sample)) != plain
			if answered := strings.Contains(p.log.String(), "`"+name+"` has no effect"); changed == answered {
				t.Errorf("%s in %s: changes the outcome: %v; gets a notice: %v", sample, place.file, changed, answered)
			}
		}
	}
}

// outcome spells out all that a file comes to.
func (p *project) outcome(t *testing.T, text string) string {
	t.Helper()
	p.write(t, files{"helmfile.yaml": text})
	p.log.Reset()
	var facts []any
	addHooks := func(hooks []spec.Hook) {
		for _, hook := range hooks {
			command, err := hook.Command(t.Context(), spec.Prepare, nil)
			facts = append(facts, hook.Name, hook.Events, hook.ShowLogs, command, err)
		}
	}
	for _, mode := range []Mode{applyMode, {ReadOnly: true, Offline: true, AllowsDuplicates: true, TemplateArgs: true}} {
		result := p.load(t, Request{Mode: mode})
		for _, file := range result.Files {
			facts = append(facts, file.Incomplete)
			addHooks(file.Hooks)
		}
		for _, r := range result.Selected {
			facts = append(facts, r.ID, r.Labels, r.Installed, r.Needs, r.Chart, r.Options, result.UnitTests(r),
				inputsOf(t, r), strings.Count(p.log.String(), "missing"))
			addHooks(r.Hooks)
		}
	}
	encoded, err := json.Marshal(facts)
	if err != nil {
		t.Fatal(err)
	}
	return string(encoded)
}

func TestSelectorsInheritedMattersOnlyWhenInheritanceIsExplicit(t *testing.T) {
	t.Setenv("HELMFILE_EXPERIMENTAL", "explicit-selector-inheritance")
	p := newProject(t, files{"sub.yaml": "releases: [{name: a, chart: ./a}, {name: b, chart: ./b}]"})
	for inherited, want := range map[bool]int{true: 1, false: 2} {
		p.write(t, files{"helmfile.yaml": fmt.Sprintf("helmfiles: [{path: sub.yaml, selectorsInherited: %v}]", inherited)})
		if got := p.load(t, Request{Selectors: []string{"name=a"}}).Selected; len(got) != want {
			t.Errorf("selectorsInherited: %v selects %v", inherited, got)
		}
	}
}

package helmfile

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"

	"github.com/helmright/helmright/pkg/internal/spec"
)

func TestDefaultsAreHelmfiles(t *testing.T) {
	release := newProject(t, files{"helmfile.yaml": "releases: [{name: a, chart: ./a}]"}).load(t, Request{Mode: applyMode}).Selected[0]
	want := spec.Options{
		CreateNamespace: true, HistoryMax: 10, Timeout: 300 * time.Second, DeleteTimeout: 300 * time.Second, ValuesMode: spec.ResetValues,
	}
	if diff := cmp.Diff(want, release.Options); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(spec.Inputs{Values: map[string]any{}}, inputsOf(t, release)); diff != "" {
		t.Error(diff)
	}
}

func TestOptionPrecedence(t *testing.T) {
	for _, c := range []struct {
		defaults, release string
		given             Overrides
		holds             func(spec.Options) bool
	}{
		{"wait: true", "wait: false", Overrides{}, func(o spec.Options) bool { return !o.Wait }},
		{"", "wait: false", Overrides{Wait: true}, func(o spec.Options) bool { return o.Wait }},
		{"timeout: 5", "timeout: 0", Overrides{}, func(o spec.Options) bool { return o.Timeout == spec.DefaultTimeout }},
		{"timeout: 5", "timeout: 6", Overrides{Timeout: 7 * time.Second}, func(o spec.Options) bool { return o.Timeout == 7*time.Second }},
		{"historyMax: 5", "historyMax: 0", Overrides{}, func(o spec.Options) bool { return o.HistoryMax == 0 }},
		{"cascade: orphan", "", Overrides{Cascade: "foreground"}, func(o spec.Options) bool { return o.Cascade == "foreground" }},
		{"", "cascade: orphan", Overrides{Cascade: "foreground"}, func(o spec.Options) bool { return o.Cascade == "orphan" }},
		{"rollbackOnFailure: true", "", Overrides{}, func(o spec.Options) bool { return o.RollbackOnFailure && o.Wait }},
		{"rollbackOnFailure: true", "wait: false", Overrides{}, func(o spec.Options) bool { return o.RollbackOnFailure && !o.Wait }},
		{"reuseValues: true", "", Overrides{ResetValues: true}, func(o spec.Options) bool { return o.ValuesMode == spec.ResetValues }},
		{"driftIgnore: [{kind: A}]", "driftIgnore: [{kind: B}]", Overrides{}, func(o spec.Options) bool { return len(o.DriftIgnore) == 2 }},
		{"syncArgs: [--force]", "", Overrides{SyncArgs: "--atomic"}, func(o spec.Options) bool { return o.Atomic && !o.Force }},
		{"args: [--force]", "", Overrides{Args: "--atomic"}, func(o spec.Options) bool { return o.Atomic && o.Force }},
		{"diffArgs: [--no-hooks, --three-way-merge]", "", Overrides{}, func(o spec.Options) bool {
			return !o.NoHooks && o.IgnoreHooks && o.DetectDrift
		}},
		{"syncReleaseLabels: true", "labels: {a: b}", Overrides{}, func(o spec.Options) bool {
			return cmp.Equal(o.RecordLabels, map[string]string{"a": "b", "chart": "a", "namespace": ""})
		}},
	} {
		text := fmt.Sprintf("helmDefaults: {%s}\nreleases: [{name: a, chart: ./a, %s}]", c.defaults, c.release)
		options := newProject(t, files{"helmfile.yaml": text}).load(t, Request{Mode: applyMode, Overrides: c.given}).Selected[0].Options
		if !c.holds(options) {
			t.Errorf("%s\nwith %+v gives %+v", text, c.given, options)
		}
	}
}

func TestFilesTellPruningWhatWasNotRead(t *testing.T) {
	p := newProject(t, files{
		".git/HEAD": "",
		"deploy/helmfile.yaml": `
environments: {prod: {}}
missingFileHandler: Warn
helmfiles:
  - absent.yaml
  - empty.yaml
  - other-environment.yaml
  - {path: none.yaml, values: [{}]}
  - {path: twice.yaml, values: [{name: a}], selectors: [name=a]}
  - {path: twice.yaml, values: [{name: b}], selectors: [name=b]}
  - {path: lacks-values.yaml}
  - {path: "git::https://user:secret@host/repo@top.yaml?ref=v1&sshkey=abc", values: [{}]}
`,
		"deploy/empty.yaml":             "",
		"deploy/other-environment.yaml": "releases: [{name: x, chart: ./x}]",
		"deploy/none.yaml":              "releases:",
		"deploy/twice.yaml":             "releases: [{name: '{{ .Values.name }}', chart: ./x}]",
		"deploy/lacks-values.yaml":      "environments: {prod: {values: [absent.yaml], missingFileHandler: Debug}}\nreleases: []",
		"remote/top.yaml":               "helmfiles: [{path: in/sub.yaml, values: [{}]}]",
		"remote/in/sub.yaml":            "releases: [{name: far, chart: ./x, condition: 'false'}]",
	})
	result := p.load(t, Request{Path: "deploy/helmfile.yaml", Environment: "prod", Selectors: []string{"name=a"}})
	var got []string
	for _, file := range result.Files {
		got = append(got, fmt.Sprintf("%s skipped=%v incomplete=%v", file.Key, file.Skipped, file.Incomplete))
	}
	for _, release := range result.Releases {
		got = append(got, fmt.Sprintf("%s enabled=%v", release.ID, release.Enabled))
	}
	want := []string{
		"deploy/empty.yaml skipped=true incomplete=false",
		"deploy/other-environment.yaml skipped=true incomplete=false",
		"deploy/none.yaml skipped=false incomplete=false",
		"deploy/twice.yaml skipped=false incomplete=true",
		"deploy/twice.yaml skipped=true incomplete=true",
		"deploy/lacks-values.yaml skipped=false incomplete=true",
		"git::https://host/repo@top.yaml?ref=v1&sshkey=#in/sub.yaml skipped=false incomplete=false",
		"git::https://host/repo@top.yaml?ref=v1&sshkey= skipped=true incomplete=false",
		"deploy/helmfile.yaml skipped=true incomplete=true",
		"a enabled=true",
		"far enabled=false",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if result.Entry != "deploy/helmfile.yaml" || !result.Narrowed {
		t.Errorf("entry %q, narrowed %v", result.Entry, result.Narrowed)
	}
}

func TestNestedIncludesKeepTheirOrder(t *testing.T) {
	one := func(name string) string { return "releases: [{name: " + name + ", chart: ./x}]\n" }
	result := newProject(t, files{
		"helmfile.yaml": "helmfiles: [a.yaml, folder, b.yaml]\n" + one("top"),
		"a.yaml":        "helmfiles: [a1.yaml]\n", "a1.yaml": one("a1"),
		"folder/x.yaml": one("x"), "folder/y.yaml": one("y"),
		"b.yaml": "helmfiles: [b1.yaml]\n" + one("b"), "b1.yaml": one("b1"),
	}).load(t, Request{})
	layers, err := spec.Layers(result.Selected)
	if got := fmt.Sprint(layers); err != nil || got != "[[a1] [x y] [b1] [b] [top]]" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestOneReleaseInTwoFiles(t *testing.T) {
	p := newProject(t, files{
		"same.yaml":   "helmfiles: [app.yaml, app.yaml]",
		"differ.yaml": "helmfiles: [app.yaml, {path: app.yaml, values: [{a: 1}]}]",
		"app.yaml":    "releases: [{name: app, chart: ./x}]",
	})
	if selected := p.load(t, Request{Path: "same.yaml", Mode: applyMode}).Selected; len(selected) != 1 {
		t.Errorf("a file that is included twice alike gives %v", selected)
	}
	if _, err := p.try(t, Request{Path: "differ.yaml", Mode: applyMode}); err == nil ||
		!strings.Contains(err.Error(), "duplicate release app") {
		t.Errorf("two meanings of one release: %v", err)
	}
}

func TestSecretsAreReadOnlyWhenNeeded(t *testing.T) {
	p := newProject(t, files{
		"helmfile.yaml": `
environments: {default: {secrets: [default.yaml]}, prod: {secrets: [prod.yaml]}}
releases:
  - name: a
    chart: ./x
    values: [{a: values, b: ref+inline}, plain.yaml, more.gotmpl]
    secrets: [a.yaml]
    set: [{name: e, value: ref+set}]
  - {name: b, chart: ./x, secrets: [b.yaml]}
`,
		"default.yaml": "fromEnvironment: 1", "a.yaml": "a: secret", "plain.yaml": "c: ref+file",
		"more.gotmpl": `{d: {{ fetchSecretValue "ref+function" }}, f: {{ .Values.fromEnvironment }},
  g: {{ dict "h" "ref+map" | expandSecretRefs | toJson }} }`,
	})
	result := p.load(t, Request{})
	if !slices.Equal(p.asked, []string{"default.yaml"}) {
		t.Errorf("loading read %v", p.asked)
	}
	want := map[string]any{
		"a": "secret", "b": "resolved inline", "c": "resolved file", "d": "resolved function", "e": "resolved set",
		"f": 1.0, "g": map[string]any{"h": "resolved map"},
	}
	if diff := cmp.Diff(want, inputsOf(t, result.Selected[0]).Values); diff != "" || slices.Contains(p.asked, "b.yaml") {
		t.Error(diff, p.asked)
	}
}

func TestRemoteBasesAndValues(t *testing.T) {
	p := newProject(t, files{
		"remote/helmfile.yaml": `
bases: ["git::https://host/repo@base.yaml"]
missingFileHandler: Warn
missingFileHandlerConfig: {ignoreMissingGitBranch: true}
`,
		"remote/base.yaml": `releases: [{name: a, chart: ./x, values: ["git::https://host/repo@values.yaml",
  "git::https://host/repo@values.yaml?ref=gone", "git::https://host/repo@absent.yaml"]}]`,
		"remote/values.yaml": "a: far",
	})
	release := p.load(t, Request{Path: "git::https://host/repo@helmfile.yaml"}).Selected[0]
	if got := inputsOf(t, release).Values["a"]; got != "far" || release.Source.String() != "git::https://host/repo@base.yaml:1" {
		t.Errorf("got %v from %s", got, release.Source)
	}
}

func TestInputsAreFreshAndTheCallersOwn(t *testing.T) {
	p := newProject(t, files{
		"helmfile.yaml": "values: [{shared: {n: 0}}]\nreleases: [{name: a, chart: ./x, values: [file.yaml, change.gotmpl, {inline: {n: 1}}]}]",
		"file.yaml":     "file: {v: 1}",
		"change.gotmpl": `{{ $_ := set .Values.shared "n" (add1 .Values.shared.n) }}count: {{ .Values.shared.n }}`,
	})
	release := p.load(t, Request{}).Selected[0]
	want := map[string]any{"file": map[string]any{"v": 1.0}, "inline": map[string]any{"n": 1.0}, "count": 1.0}
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			inputs, err := release.Inputs(t.Context())
			if diff := cmp.Diff(want, inputs.Values); diff != "" || err != nil {
				t.Error(diff, err)
			}
			for _, value := range inputs.Values {
				if table, ok := value.(map[string]any); ok {
					clear(table)
				}
			}
		})
	}
	group.Wait()
	p.write(t, files{"file.yaml": "file: rewritten"})
	if got := inputsOf(t, release).Values["file"]; got != "rewritten" {
		t.Errorf("after a rewrite, got %v", got)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	clean := files{
		"helmfile.yaml.gotmpl": "values: [{a: é}]\n---\nreleases:\n  - name: a\n    chart: ./x\n    values: [v.yaml, {a: {{ .Values.a }} }]\n",
		"v.yaml":               "text: |\n  one\n  two\n",
	}
	for name, save := range map[string]func(string) string{
		"clean":           func(s string) string { return s },
		"CRLF":            func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"byte order mark": func(s string) string { return "\ufeff" + s },
		"markers":         func(s string) string { return "# note\n---\n" + s + "---\n# end\n---\n" },
		"UTF-16": func(s string) string {
			var encoded []byte
			for _, unit := range utf16.Encode([]rune("\ufeff" + s)) {
				encoded = append(encoded, byte(unit), byte(unit>>8))
			}
			return string(encoded)
		},
	} {
		saved := files{}
		for file, text := range clean {
			saved[file] = save(text)
		}
		p := newProject(t, saved)
		got := inputsOf(t, p.load(t, Request{Path: "helmfile.yaml.gotmpl"}).Selected[0]).Values
		if diff := cmp.Diff(map[string]any{"a": "é", "text": "one\ntwo\n"}, got); diff != "" || p.log.Len() > 0 {
			t.Error(name, diff, p.log.String())
		}
	}
}

func TestLimits(t *testing.T) {
	aliases := "values:\n  - a0: &a0 [x, x]\n"
	templates := "templates:\n  t0: {values: [a, b]}\n"
	for i := 1; i < 40; i++ {
		aliases += fmt.Sprintf("    a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
		templates += fmt.Sprintf("  t%d: {inherit: [{template: t%d}, {template: t%[2]d}]}\n", i, i-1)
	}
	again := `{path: helmfile.yaml.gotmpl, values: [{n: {{ get "n" 0 .Values | add1 }} }]}`
	for _, c := range [][2]string{
		{strings.Repeat("# padding\n", 2<<20), "limit of 16 MiB"},
		{`{{ range until 100000 }}{{ repeat 1000 "#" }}{{ end }}`, "limit of 16 MiB"},
		{aliases, "aliases expand past the limit"},
		{"values: &self [*self]", "inside its own anchor"},
		{"values: " + strings.Repeat("[", 2000) + strings.Repeat("]", 2000), "limit of 1000 levels"},
		{templates + "releases: [{name: a, inherit: [{template: t39}]}]", "limit of 1000 templates"},
		{"helmfiles: [" + again + "]", "limit of 64 levels"},
		{"helmfiles: [" + again + "," + again + "]", "limit of"},
		{`{{ define "a" }}{{ include "a" . }}{{ include "a" . }}{{ end }}{{ include "a" . }}`, "limit of 64 levels"},
		{`{{ set .Values "self" .Values | toYaml }}`, "limit of 1000 levels"},
		{`{{ $t := "{{ tpl . . }}" }}{{ tpl $t $t }}`, "limit of 64 levels"},
	} {
		_, err := newProject(t, files{"helmfile.yaml.gotmpl": c[0]}).try(t, Request{Path: "helmfile.yaml.gotmpl"})
		if err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%.60q: got %.300v, want %s", c[0], err, c[1])
		}
	}
}

func manyReleases(count int) files {
	var text strings.Builder
	text.WriteString("templates: {app: {chart: ./app, values: ['{{ .Release.Name }}.yaml'], labels: {tier: web}}}\nreleases:\n")
	for i := range count {
		fmt.Fprintf(&text, "  - {name: app%d, namespace: ns, inherit: [{template: app}], values: [{n: %[1]d}], needs: [app%d]}\n", i+1, i)
	}
	return files{"helmfile.yaml": text.String() + "  - {name: app0, namespace: ns, chart: ./app}\n"}
}

func TestLoadingGrowsWithTheJob(t *testing.T) {
	cost := func(count int) float64 {
		p := newProject(t, manyReleases(count))
		return testing.AllocsPerRun(1, func() { p.load(t, Request{Mode: applyMode}) })
	}
	if small, large := cost(100), cost(1000); large > 11*small {
		t.Errorf("100 releases take %v allocations, and 1000 take %v", small, large)
	}
}

func BenchmarkLoad(b *testing.B) {
	for _, count := range []int{100, 1000, 10000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			p := newProject(b, manyReleases(count))
			for b.Loop() {
				p.load(b, Request{Mode: applyMode})
			}
		})
	}
}

func TestInsecureFeaturesCanBeTurnedOff(t *testing.T) {
	p := newProject(t, files{
		"helmfile.yaml.gotmpl": `releases: [{name: "a{{ exec "false" (list) }}{{ readFile "absent" }}", chart: ./x}]`, "remote/far.yaml": "{}",
	})
	t.Setenv("HELMFILE_SKIP_INSECURE_TEMPLATE_FUNCTIONS", "true")
	if name := p.load(t, Request{Path: "helmfile.yaml.gotmpl"}).Selected[0].Name; name != "a" {
		t.Errorf("skipped functions give %q", name)
	}
	t.Setenv("HELMFILE_DISABLE_INSECURE_FEATURES", "true")
	if _, err := p.try(t, Request{Path: "git::https://host/repo@far.yaml"}); err == nil || !strings.Contains(err.Error(), "turned off") {
		t.Errorf("a remote file: %v", err)
	}
}

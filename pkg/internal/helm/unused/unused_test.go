package unused

import (
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/helmright/helmright/pkg/internal/source/charts"
)

func chartOf(files map[string]string) *charts.Chart {
	c := &charts.Chart{}
	if files["Chart.yaml"] == "" {
		files["Chart.yaml"] = "{apiVersion: v2, name: app, version: 1.0.0}"
	}
	for name, text := range files {
		c.Files = append(c.Files, charts.File{Name: name, Data: []byte(text)})
	}
	return c
}

func valuesOf(t *testing.T, text string) (values map[string]any) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(text), &values); err != nil {
		t.Fatal(err)
	}
	return values
}

func expectUnread(t *testing.T, c *charts.Chart, values, want string) {
	t.Helper()
	paths, err := Find(c, valuesOf(t, values))
	if got := strings.Trim(fmt.Sprint(paths), "[]"); err != nil || got != want {
		t.Errorf("unread: %q, %v; want %q", got, err, want)
	}
}

func TestFindFollowsTemplates(t *testing.T) {
	const helper = `{{ define "x" }}{{ .x }}{{ end }}`
	for template, want := range map[string]string{
		``:                                       "a b",
		`{{ .Values.a.x }}`:                      "a.z b",
		`{{ toYaml .Values.a }}`:                 "b",
		`{{ if .Values.a }}{{ end }}`:            "b",
		`{{ if false }}{{ .Values.b }}{{ end }}`: "a",
		`{{/* .Values.b */}}`:                    "a b",
		`{{ with .Values.a }}{{ .x }}{{ else }}{{ .Values.b }}{{ end }}`:                                           "a.z",
		`{{ with .Values.a }}{{ toYaml . }}{{ end }}`:                                                              "b",
		`{{ $v := .Values.a | default dict }}{{ $v.x }}`:                                                           "a.z b",
		`{{ (.Values.a).x }}{{ index .Values "b" }}`:                                                               "a.z",
		`{{ index .Values.a .Release.Name }}`:                                                                      "b",
		`{{ hasKey .Values.a "x" }}`:                                                                               "a.z b",
		`{{ range $k, $v := .Values.a }}{{ $.Values.b }}{{ end }}`:                                                 "",
		`{{ $v := dict }}{{ range until 2 }}{{ $v.z }}{{ $v = $.Values.a }}{{ end }}{{ .Values.a.x }}`:             "b",
		helper + `{{ include "x" .Values.a }}`:                                                                     "a.z b",
		helper + `{{ template "x" .Values.a }}`:                                                                    "a.z b",
		helper + `{{ include "x" (dict "x" .Values.a "y" .Values.b.c) }}`:                                          "",
		helper + `{{ include .Release.Name .Values.a }}`:                                                           "b",
		`{{ define "r" }}{{ include "r" .x }}{{ end }}{{ include "r" .Values.a }}`:                                 "a.z b",
		`{{ define "c" }}{{ .root.Values.b }}{{ end }}{{ include "c" (dict "root" $) }}`:                           "a",
		`{{ include (print $.Template.BasePath "/t.yaml") . | sha256sum }}`:                                        "a b",
		`{{ define "l" }}{{ (index . 1).Values.b }}{{ (first .).x }}{{ end }}{{ include "l" (list .Values.a .) }}`: "a.z",
		`{{ range list . }}{{ end }}`:                                                                              "",
		`{{ $m := merge (dict) .Values.a }}{{ .Values.a.x }}`:                                                      "b",
		`{{ $d := dict "k" .Values.a }}{{ $_ := set $d "j" 1 }}{{ .Values.a.x }}`:                                  "b",
		`{{ .Values.AsMap }}`:             "",
		`{{ tpl "{{ .Values.a.x }}" . }}`: "a.z b",
		`{{ tpl .Values.b .Values.a }}`:   "",
		`{{ .Files.Get .Values.b }}`:      "a",
		`{{ define "h" }}{{ .Values.b }}{{ end }}{{ tpl "{{ include \"h\" . }}" . }}`:              "a",
		`{{ define "n" }}{{ include "n" (dict "a" . "b" .) }}{{ end }}{{ include "n" .Values.a }}`: "b",
	} {
		t.Run(template, func(t *testing.T) {
			expectUnread(t, chartOf(map[string]string{"templates/t.yaml": template}), "{a: {x: 1, z: 2}, b: 3, global: {any: 1}, gone: null}", want)
		})
	}
}

func TestFindFollowsTplIntoValuesAndFiles(t *testing.T) {
	c := chartOf(map[string]string{
		"templates/t.yaml": `{{ tpl .Values.text . }}{{ tpl (.Files.Get "f.conf") . }}`,
		"f.conf":           `{{ .Values.inFile }}`, "README.md": `{{ .Values.inReadme }}`,
	})
	expectUnread(t, c, `{text: "{{ .Values.inValue }}", inValue: 1, inFile: 1, inReadme: 1}`, "inReadme")
}

var umbrella = map[string]string{
	"Chart.yaml": "{apiVersion: v2, name: app, version: 1.0.0, dependencies: [{name: cache, version: 1.0.0, " +
		"alias: sessions, condition: sessions.enabled, tags: [extra]}]}",
	"values.yaml": "replicaCount: 1\nimage: {repository: r}\npodLabels: {team: a}\nzone1: a\nfree: {}\n" +
		"# replicaCounts: later\n",
	"values.schema.json": `{"properties": {"images": {}}}`,
	"templates/t.yaml": "{{ .Values.replicaCount }}{{ .Values.image.repository }}{{ .Values.image.pullPolicy }}" +
		"{{ toYaml .Values.podLabels }}{{ .Values.sessions.port }}",
	"charts/cache/Chart.yaml":       "{apiVersion: v2, name: cache, version: 1.0.0}",
	"charts/cache/values.yaml":      "memory: 1",
	"charts/cache/templates/t.yaml": "{{ .Values.memory }}",
}

func TestFindKnowsSubcharts(t *testing.T) {
	expectUnread(t, chartOf(umbrella), "{sessions: {enabled: true, memory: 1, port: 1, other: 1}, cache: {memory: 1}, tags: {extra: true}}",
		"cache sessions.other")
}

func TestNearMisses(t *testing.T) {
	for values, want := range map[string]string{
		"replicaCont: 1":               "replicaCount",
		"replica_count: 1":             "replicaCount",
		"image: {repositroy: r}":       "image.repository",
		"image: {pullpolicy: Always}":  "image.pullPolicy",
		"sessions: {memroy: 1}":        "sessions.memory",
		"session: {memory: 1}":         "sessions",
		"replicaCount: 2":              "",
		"leftOver: 1":                  "",
		"replicaCounts: 1":             "",
		"images: 1":                    "",
		"zone2: b":                     "",
		"podLabels: {teams: b}":        "",
		"free: {replicaCont: 1}":       "",
		"global: {replicaCont: 1}":     "",
		"sessions: {replicaCont: 1}":   "",
		"image: {replicaCont: 1}":      "",
		"sessions: {global: {x: one}}": "",
	} {
		var got string
		for _, miss := range NearMisses(chartOf(umbrella), valuesOf(t, values)) {
			got += miss.Meant.String()
		}
		if got != want {
			t.Errorf("%s suggests %q, want %q", values, got, want)
		}
	}
}

package render

import (
	"errors"
	"testing"
	"time"

	"helm.sh/helm/v3/pkg/chart"
)

func jobWith(source string, values map[string]any) job {
	return job{values: values, chart: &chart.Chart{
		Metadata:  &chart.Metadata{APIVersion: "v2", Name: "app", Version: "1.0.0"},
		Templates: []*chart.File{{Name: "templates/a.yaml", Data: []byte(source)}},
	}}
}

func TestEndlessRenderIsStoppedAndNotOnlyGivenUp(t *testing.T) {
	for name, endless := range map[string]job{
		"a string constant":  jobWith(`{{ $text := "{{ .n }}{{- tpl .text . }}" }}{{ tpl $text (dict "text" $text) }}`, nil),
		"a formatted string": jobWith("{{ $text := printf `{{ tpl .%s . }}` \"text\" }}{{ tpl $text (dict \"text\" $text) }}", nil),
		"named templates": jobWith(
			`{{ define "a" }}{{ template "b" . }}{{ end }}{{ define "b" }}{{ tpl .Values.text . }}{{ end }}{{ template "a" . }}`,
			map[string]any{"text": `{{ template "a" . }}`}),
	} {
		t.Run(name, func(t *testing.T) {
			_, err := withinNestingLimit(t.Context(), endless, func() (any, error) {
				return nil, errors.New("the real render, which cannot be stopped, was started")
			})
			if !errors.Is(err, errEndlessNesting) {
				t.Fatal(err)
			}
			for deadline := time.Now().Add(10 * time.Second); rendering.Load() > 0; time.Sleep(time.Millisecond) {
				if time.Now().After(deadline) {
					t.Fatal("the templates are still running")
				}
			}
		})
	}
}

func TestOrdinaryUseOfTplNeedsNoTrial(t *testing.T) {
	const source = `{{ define "name" }}web{{ end }}{{ define "other" }}{{ tpl .Values.name . }}{{ end }}
{{- /* Write "{{ tpl .a . }}" to nest. */ -}}
name: "{{ tpl .Values.name . }}"
scoped: {{ if contains "{{" .Values.name }}{{ tpl (cat "{{- with $ -}}" .Values.name "{{- end }}") . }}{{ end }}`
	if mayNestTpl(jobWith(source, map[string]any{"name": `{{ template "name" . }}`})) {
		t.Error("the chart would be rendered twice")
	}
}

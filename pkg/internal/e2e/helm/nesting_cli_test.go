package helm_test

import (
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
)

func TestTplThatCallsItselfIsRefused(t *testing.T) {
	withEachHelmFlag(t, func(e *clitest.Env, helm string) {
		e.Chart(namedConfigMap("web", `{greeting: {{ tpl (toYaml .Values.greeting) . }}}`))
		e.Write("app/files/loop.txt", `{{ tpl (.Files.Get "files/loop.txt") . }}`)
		e.Write("app/values.yaml", "ping: '{{ tpl .Values.pong . }}'\npong: '{{ tpl .Values.ping . }}'\n")
		for greeting, culprit := range map[string]string{
			`{{ tpl .Values.greeting . }}`:              "the value greeting",
			`{{ tpl .Values.ping . }}`:                  "the value p",
			`{{ tpl (.Files.Get "files/loop.txt") . }}`: "the file app/files/loop.txt",
		} {
			e.Write("values.yaml", "greeting: '"+greeting+"'\n")
			e.Web("values: [values.yaml]")
			e.Run(1, helm, "template").Says("web", "more than 1000 deep", culprit)
		}
		e.Run(1, helm, "lint").Says("more than 1000 deep")
		e.RunWithoutWrites(1, helm, "apply").Says("more than 1000 deep")
	})
}

func TestLoopThroughBuiltTextStopsTheRun(t *testing.T) {
	e := clitest.New(t)
	e.Chart(`{{ $text := "{{ tpl .text . }}" }}{{ tpl $text (dict "text" $text) }}`)
	e.Web("")
	// Renders that run at the same time may fail with it, so it needs a process of its own.
	e.WithEnv().Run(1, "template").Says("web", "call each other without end").NeverSays("goroutine ")
}

func TestTplThatEndsMayNest(t *testing.T) {
	withEachHelmFlag(t, func(e *clitest.Env, helm string) {
		const step = `{{ if lt .n 200 }}{{ tpl .step (dict "n" (add1 .n) "step" .step) }}{{ else }}reached-{{ .n }}{{ end }}`
		e.Chart(namedConfigMap("web",
			`{depth: {{ range until 6 }}{{ tpl $.Values.step (dict "n" 0 "step" $.Values.step) }}{{ end }}, raw: {{ quote .Values.step }}}`))
		e.Write("app/values.yaml", "step: '"+step+"'\n")
		e.Web("")
		e.Run(0, helm, "template").Says("reached-200reached-200").NeverSays("helmrightEnter")
	})
}

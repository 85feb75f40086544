package gotmpl

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/helmright/helmright/pkg/internal/helmfile/textfile"
)

func noData(Use) any { return map[string]any{} }

func TestRenderedLinesKnowTheirSource(t *testing.T) {
	body := `a
{{- range list 1 2 }}
b{{ . }}
{{- end }}
{{ if false }}
never
{{ end -}}
c: {{ "x\ny" }}
{{ "d" }}
`
	text, err := new(Engine).Render(t.Context(), &textfile.Text{Name: "f", Body: body, Offset: 10}, t.TempDir(), noData)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for i, line := range strings.Split(strings.TrimSpace(text.Body), "\n") {
		got = append(got, fmt.Sprintf("%s@%d", line, text.Position(i+1).Line))
	}
	if want := []string{"a@11", "b1@13", "b2@13", "c: x@18", "y@18", "d@19"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestErrorsPointAtTheInnermostFile(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "_h.tpl"), []byte("{{ define \"h\" }}\n{{ fail \"boom\" }}{{ end }}"), 0o644); err != nil {
		t.Fatal(err)
	}
	for body, want := range map[string]string{
		`{{ include "h" . }}`:             "_h.tpl:2: <fail \"boom\">: error calling fail: boom\n    {{ fail",
		"\n{{ tpl \"{{ .absent }}\" . }}": "f:12: <.absent>: map has no entry",
		"\n\n{{ nosuch }}":                "f:13: function \"nosuch\" not defined\n    {{ nosuch }}",
		`{{ get "a.b" (dict "a" 1) }}`:    `what should hold "b" is of the kind int`,
		`{{ exec "sh" (list "-c" "echo printed; echo why >&2; exit 3") }}`: "sh: exit status 3\nwhy\n",
	} {
		_, err := new(Engine).Render(t.Context(), &textfile.Text{Name: "f", Body: body, Offset: 10}, dir, noData)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", body, err, want)
		}
	}
}

func TestEveryKnownFunctionCanBeCalled(t *testing.T) {
	r := &render{engine: &Engine{}}
	var names []string
	for name, function := range knownNames() {
		if function == true && r.boundFunction(nil, name) == nil {
			names = append(names, name)
		}
	}
	for _, name := range append(names, slices.Collect(maps.Keys(plainFunctions()))...) {
		_, err := r.engine.RenderField(t.Context(), "{{ "+name+" 1 2 3 4 5 6 7 8 9 }}", t.TempDir(), noData)
		if err != nil && strings.Contains(err.Error(), "defined") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestDerivePasswordIsRememberedByAllOfItsArguments(t *testing.T) {
	engine := new(Engine)
	body := `{{ derivePassword 1 "long" "password" "user" "example.com" }} {{ derivePassword 2 "long" "password" "user" "example.com" }}`
	got, err := engine.RenderField(t.Context(), body, t.TempDir(), noData)
	if got != "ZedaFaxcZaso9* Fovi2@JifpTupx" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	arguments := passwordArguments{1, "long", "password", "user", "example.com"}
	remembered, _ := engine.passwords.Do(t.Context(), arguments, func() (string, error) { return "derived again", nil })
	if remembered != "ZedaFaxcZaso9*" {
		t.Errorf("the second call gives %q", remembered)
	}
}

func TestToYamlSeesEachMapAsItIsNow(t *testing.T) {
	for body, want := range map[string]string{
		`{{ $d := dict "a" 1 }}{{ toYaml $d }}{{ $_ := set $d "a" 2 }}{{ toYaml $d }}`: "a: 1\na: 2\n",
		`{{ range until 2 }}{{ dict "a" . | toYaml }}{{ end }}`:                        "a: 0\na: 1\n",
		`{{ $d := dict "a" 1 }}{{ toYaml $d }}{{ toYaml $d }}`:                         "a: 1\na: 1\n",
	} {
		if got, err := new(Engine).RenderField(t.Context(), body, t.TempDir(), noData); got != want || err != nil {
			t.Errorf("%s: got %q, %v", body, got, err)
		}
	}
}

func TestCancellingStopsExec(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err := new(Engine).RenderField(ctx, `{{ exec "sleep" (list 600) }}`, t.TempDir(), noData)
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

package diff

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/redact"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func parse(text string) []manifest.Object { return must(manifest.Parse(text)) }

// example returns the changes of the test data, and a masker that knows its secrets.
func example() ([]Change, *redact.Masker) {
	before := parse(string(must(os.ReadFile("testdata/before.yaml"))))
	after := parse(string(must(os.ReadFile("testdata/after.yaml"))))
	masker := redact.New()
	masker.AddObjects(slices.Concat(before, after))
	masker.AddValues([]string{"tok-11111111", "tok-22222222"})
	return Compare(before, after), masker
}

func TestFormats(t *testing.T) {
	scratch := t.TempDir()
	t.Setenv("TMPDIR", filepath.Join(scratch, "absent"))
	changes, masker := example()
	for name, c := range map[string]struct {
		options Options
		lines   []string
	}{
		"diff":       {options: Options{Context: 3}},
		"everything": {options: Options{Context: -1}},
		"simple":     {options: Options{Format: Simple}},
		"json":       {options: Options{Format: JSON}},
		"template":   {options: Options{Format: Template, TemplateFile: "testdata/list.tpl"}},
		"dyff":       {options: Options{Format: Dyff, Context: 3}},
		"suppressed": {Options{Format: Dyff, SuppressKinds: []string{"secret", "ConfigMap"}}, []string{"helm.sh/chart", "glob"}},
	} {
		got := must(must(NewPrinter(masker, c.options)).Text(changes, c.lines))
		for _, secret := range []string{"-password", "tok-", "NDI", "NDM", "in-a-", "c2FtZS12"} {
			if strings.Contains(got, secret) {
				t.Errorf("%s shows %q", name, secret)
			}
		}
		path := filepath.Join("testdata", name+".golden")
		if os.Getenv("UPDATE") == "1" {
			must(0, os.WriteFile(path, []byte(got), 0o600))
		}
		if d := cmp.Diff(string(must(os.ReadFile(path))), got); d != "" {
			t.Errorf("%s differs; if rightly so, run UPDATE=1 go test ./pkg/internal/ui/diff\n%s", path, d)
		}
	}
}

func TestPrintingLeavesTheObjectsAlone(t *testing.T) {
	changes, masker := example()
	printer := must(NewPrinter(masker, Options{}))
	must(printer.Text(changes, nil))
	masker.Reveal()
	text := must(printer.Text(changes, nil))
	if !strings.Contains(text, "-   password: old-password\n") || !strings.Contains(text, "tok-22222222") {
		t.Errorf("revealed secrets are missing:\n%s", text)
	}
}

func TestEveryChangeOfASecretIsVisible(t *testing.T) {
	masker := redact.New()
	masker.AddValues([]any{"first-secret", "other-secret", 12345678, 87654321})
	printer := must(NewPrinter(masker, Options{}))
	for before, after := range map[string]string{
		"{kind: A, a: first-secret, b: other-secret}": "{kind: A, a: other-secret, b: first-secret}",
		"{kind: A, a: 12345678}":                      "{kind: A, a: 87654321}",
		"{kind: Secret, stringData: {a: x}}":          "{kind: Secret, stringData: {a: z}}",
		"{kind: Secret, stringData: {a: 1}}":          "{kind: Secret, stringData: {a: '1'}}",
		"{kind: Secret, data: x}":                     "{kind: Secret, data: z}",
	} {
		text := must(printer.Text(Compare(parse(before), parse(after)), nil))
		if !strings.Contains(text, "\n- ") || !strings.Contains(text, "\n+ ") || strings.Contains(text, "-secret") ||
			strings.Contains(text, "345") {
			t.Errorf("%s to %s:\n%s", before, after, text)
		}
	}
}

func TestStripTrailingCR(t *testing.T) {
	changes := Compare(parse(`{kind: A, text: "a\r\nb\r\n"}`), parse(`{kind: A, text: "a\nb\n"}`))
	for strip, want := range map[bool]string{false: `- text: "a\r\nb\r\n"`, true: emptyAfterSuppression} {
		if got := must(must(NewPrinter(redact.New(), Options{StripTrailingCR: strip})).Text(changes, nil)); !strings.Contains(got, want) {
			t.Errorf("got\n%swant %s", got, want)
		}
	}
}

func TestNamesCannotForgeOutput(t *testing.T) {
	changes := Compare(nil, parse(`{kind: A, metadata: {name: "a\"\nb, c, D (v1) has been removed:"}}`))
	if text := must(must(NewPrinter(redact.New(), Options{Format: JSON})).Text(changes, nil)); !json.Valid([]byte(text)) {
		t.Error(text)
	}
	if text := must(must(NewPrinter(redact.New(), Options{})).Text(changes, nil)); strings.Contains(text, "\nb, c") {
		t.Error(text)
	}
}

func TestBadOptionsAreErrors(t *testing.T) {
	if _, err := NewPrinter(redact.New(), Options{Format: "yaml"}); err == nil || !strings.Contains(err.Error(), "dyff") {
		t.Errorf("unknown format: %v", err)
	}
	if _, err := NewPrinter(redact.New(), Options{Format: Template, TemplateFile: "absent.tpl"}); err == nil {
		t.Error("a missing template is accepted")
	}
	if _, err := must(NewPrinter(redact.New(), Options{})).Text(nil, []string{"("}); err == nil {
		t.Error("a bad pattern is accepted")
	}
}

// largeChanges returns changes to an object of 20,000 lines.
func largeChanges() map[string][]Change {
	const size = 20000
	text := func(line func(i int) string) []manifest.Object {
		var lines strings.Builder
		for i := range size {
			lines.WriteString(line(i) + "\n")
		}
		return []manifest.Object{{Kind: "ConfigMap", Body: map[string]any{"data": map[string]any{"file": lines.String()}}}}
	}
	keys := func(value string) []manifest.Object {
		data := map[string]any{}
		for i := range size {
			data[fmt.Sprint("k", i)] = fmt.Sprint(value, " ", i)
		}
		return []manifest.Object{{Kind: "ConfigMap", Body: map[string]any{"data": data}}}
	}
	numbered := text(func(i int) string { return fmt.Sprint("line ", i) })
	return map[string][]Change{
		"every line":  Compare(numbered, text(func(i int) string { return fmt.Sprint("other ", i) })),
		"every value": Compare(keys("old"), keys("new")),
		"reversed":    Compare(numbered, text(func(i int) string { return fmt.Sprint("line ", size-i) })),
		"repetitive":  Compare(text(func(i int) string { return fmt.Sprint(i % 2) }), text(func(i int) string { return fmt.Sprint(i % 3) })),
	}
}

func TestALargeObjectTakesLinearSpace(t *testing.T) {
	changes := largeChanges()["every line"]
	for _, format := range []Format{Lines, Dyff} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		text := must(must(NewPrinter(redact.New(), Options{Format: format})).Text(changes, nil))
		runtime.ReadMemStats(&after)
		if used := (after.TotalAlloc - before.TotalAlloc) >> 20; used > 100 || strings.Count(text, "\n+ ") != 20000 {
			t.Errorf("%s: %d MB for %d added lines", format, used, strings.Count(text, "\n+ "))
		}
	}
}

func BenchmarkLargeObject(b *testing.B) {
	masker := redact.New()
	masker.Add("tok-5f2a9c81")
	printer := must(NewPrinter(masker, Options{Context: 3}))
	for name, changes := range largeChanges() {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				must(printer.Text(changes, nil))
			}
		})
	}
}

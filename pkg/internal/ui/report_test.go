package ui

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/helmright/helmright/pkg/internal/redact"
	"github.com/helmright/helmright/pkg/report"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func golden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", name)
	if os.Getenv("UPDATE") == "1" {
		must(0, os.WriteFile(path, []byte(got), 0o600))
	}
	if d := cmp.Diff(string(must(os.ReadFile(path))), got); d != "" {
		t.Errorf("%s differs; if rightly so, run UPDATE=1 go test ./pkg/internal/ui\n%s", path, d)
	}
}

const token = "tok-5f2a9c81"

func knowing(secrets ...string) *redact.Masker {
	masker := redact.New()
	masker.AddValues(secrets)
	return masker
}

func terminal(width int) Screen { return Screen{Size: func() (int, int) { return width, 24 }} }

func example() report.Report {
	return report.Report{Command: "apply", Environment: "production", Releases: []report.Release{{
		Name: "db", Namespace: "data", Context: "prod-eu", Environment: "production", Chart: "postgresql", Version: "15.5.1",
		VersionBefore: "15.2.0",
		StatusBefore:  "deployed", StatusAfter: "deployed", Revision: 8, Action: report.Upgrade, Result: report.Succeeded,
		Reason: "1 object changed", Seconds: 41.2, Warnings: []string{"The claim data-db-0 is kept."},
		Changes: []report.Change{{Kind: "StatefulSet", Namespace: "data", Name: "db", Change: report.Modify}},
		Diff:    "data, db, StatefulSet (apps) has changed:\n-   replicas: 1\n+   replicas: 2\n",
	}, {
		Name: "api", Namespace: "web", Context: "prod-eu", Environment: "production", Chart: "api", Version: "2.4.0", VersionBefore: "2.4.0",
		StatusBefore: "pending-upgrade", StatusAfter: "failed", Revision: 13, Action: report.Recover, Result: report.Failed,
		Reason: "revision 12 was abandoned", Error: "hook Job api-migrate failed: it has reached its backoff limit", Seconds: 12.1,
		Diagnosis: []report.Trouble{{
			Kind: "Job", Namespace: "web", Name: "api-migrate", Summary: "BackoffLimitExceeded",
			Containers: []string{"migrate: exited with code 1"}, Logs: []string{"connecting", "\x1b[31mlogin with " + token + " refused\x1b[0m"},
		}},
	}, {
		Name: "worker", Namespace: "web", Context: "prod-eu", Environment: "production", Chart: "worker", Version: "1.0.3",
		StatusBefore: "absent", StatusAfter: "absent", Action: report.Install, Result: report.Blocked, Reason: "needs web/api",
	}, {
		Name: "cache", Namespace: "web", Context: "prod-eu", Environment: "production", Chart: "redis", Version: "7.1.0",
		StatusBefore: "deployed", StatusAfter: "deployed", Revision: 3, Action: report.None, Result: report.Unchanged,
	}}}
}

func TestForms(t *testing.T) {
	for _, name := range []string{"report.txt", "report.json", "report.md", "report.xml"} {
		golden(t, name, must(Document(example(), must(FormOfFile(name)), knowing(token))))
	}
}

func TestTheTableFitsTheTerminal(t *testing.T) {
	for _, width := range []int{60, 80, 110, 200} {
		text := table(example(), terminal(width))
		golden(t, fmt.Sprintf("table-%d.txt", width), text)
		for line := range strings.SplitSeq(text, "\n") {
			if columns.StringWidth(line) > width {
				t.Errorf("wider than %d: %s", width, line)
			}
		}
	}
}

func TestReleasesAreNamedWithTheirContextIfThereAreSeveral(t *testing.T) {
	r := example()
	r.Releases[0].Context = "prod-us"
	if text := table(r, Screen{}); !strings.Contains(text, "prod-us/data/db") || !strings.Contains(text, "2 contexts") {
		t.Error(text)
	}
}

func TestMarkdownShowsADiffThatEnvironmentsShareOnce(t *testing.T) {
	row := func(environment, value string) report.Release {
		return report.Release{
			Name: "web", Namespace: environment, Environment: environment, Result: report.Planned,
			Diff: environment + ", web, ConfigMap (v1) has changed:\n    namespace: " + environment + "\n+   url: " + value + "\n",
		}
	}
	idle := report.Release{Name: "idle", Environment: "eu", Result: report.Unchanged}
	text := markdown(report.Report{Releases: []report.Release{row("qa", "shared"), row("uk", "shared"), row("eu", "eu"), row("us", "us"),
		idle}})
	for phrase, want := range map[string]int{"url: shared": 1, "url: eu": 1, "url: us": 1, "qa/web, &#91;uk": 1, "idle": 0, "1 unchanged": 1} {
		if got := strings.Count(text, phrase); got != want {
			t.Errorf("%q stands %d times, not %d, in:\n%s", phrase, got, want, text)
		}
	}
}

func TestJSONFollowsThePublishedSchema(t *testing.T) {
	schema := must(jsonschema.NewCompiler().Compile("../../../docs/report.schema.json"))
	for _, r := range []report.Report{example(), {Error: "no cluster"}} {
		document := must(jsonschema.UnmarshalJSON(strings.NewReader(must(Document(r, JSON, redact.New())))))
		if err := schema.Validate(document); err != nil {
			t.Error(err)
		}
	}
}

func TestMaskingSparesIdentityAndHidesTheRest(t *testing.T) {
	r := example()
	r.Error = token
	r.Releases[0].Findings = []report.Finding{{Rule: "data-loss", Object: token, Message: token}}
	r.Releases[0].Running = []report.Container{{Name: token, Image: token}}
	r.Releases[2].Findings = []report.Finding{}
	r.Releases[0].Reason, r.Releases[0].Error, r.Releases[0].Warnings = token, token, []string{token}
	r.Releases[0].Drift = []report.Change{{Name: token}}
	r.Releases[0].Diagnosis = []report.Trouble{{Name: token, Summary: token, Conditions: []string{token}, Containers: []string{token},
		Events: []string{token}}}
	masker := knowing(token, "worker", "needs", "absent", "install", "blocked", "prod-eu", "production", "1.0.3", "data")
	for _, form := range Forms() {
		if text := must(Document(r, Form(form), masker)); strings.Contains(text, token) {
			t.Errorf("%s shows the secret:\n%s", form, text)
		}
	}
	var got report.Report
	must(0, json.Unmarshal([]byte(must(Document(r, JSON, masker))), &got))
	r.Releases[2].Changes = []report.Change{}
	r.Releases[2].Findings = []report.Finding{}
	if d := cmp.Diff(r.Releases[2], got.Releases[2]) + cmp.Diff(r.Releases[0].Changes, got.Releases[0].Changes); d != "" ||
		got.Environment != "production" {
		t.Error(got.Environment, d)
	}
	if r.Releases[0].Warnings[0] != token {
		t.Error("the caller's report was changed")
	}
}

func TestADocumentHasStandardOutputToItself(t *testing.T) {
	var out, errs strings.Builder
	console := NewConsole(&out, &errs, knowing(token), Options{Form: JSON})
	console.Diff("data/db", "+ added\n")
	r := example()
	r.Error = "the run was cut short"
	must(0, console.Report(r))
	console.Error(errors.New(r.Error))
	if !json.Valid([]byte(out.String())) {
		t.Error(out.String())
	}
	for _, want := range []string{"+ added", "web/api: Error: hook Job", r.Error} {
		if strings.Count(errs.String(), want) != 1 {
			t.Errorf("standard error should have %q once:\n%s", want, errs.String())
		}
	}
}

func hostile(random *rand.Rand) string {
	pieces := []string{
		"\n", "\r", "```", "````\n", "~~~", "|", "\\", "<script>", "</details>", "<!--", "]]>", "&lt;", "[a](b)", "![a](b)", "# ", "@team", "**",
		"http://example.test", "\x1b[2J", "\x1b]0;title\a", "\x00", "\u009b", "\u202e", "\xff", "世界", " ", `"`,
	}
	text := "x"
	for range random.IntN(12) {
		text += pieces[random.IntN(len(pieces))]
	}
	return text
}

func TestHostileTextStaysText(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for range 300 {
		h := func() string { return hostile(random) }
		r := report.Report{Command: "diff", Environment: h(), Error: h(), Releases: []report.Release{{
			Name: h(), Namespace: h(), Context: h(), Version: h(), StatusBefore: h(), Result: report.Failed, Error: h(), Diff: h(),
			Warnings: []string{h()}, Diagnosis: []report.Trouble{{Kind: h(), Name: h(), Logs: []string{h()}}},
		}}}
		checkMarkdown(t, must(Document(r, Markdown, redact.New())), 4)

		var suites junitSuites
		if err := xml.Unmarshal([]byte(must(Document(r, JUnit, redact.New()))), &suites); err != nil || len(suites.Suite.Cases) != 2 {
			t.Fatalf("JUnit: %v, %+v", err, suites)
		}
		if got := suites.Suite.Cases[1].Error.Text; got != printable(r.Error) {
			t.Fatalf("JUnit has %q for %q", got, r.Error)
		}

		var screen strings.Builder
		console := NewConsole(&screen, &screen, redact.New(), Options{})
		console.Logger().Warn(h(), "release", h())
		console.Activity(h(), h())
		console.Diff(h(), h())
		console.Table([]string{"A"}, [][]string{{h()}})
		must(0, console.Report(r))
		if text := screen.String(); strings.ContainsAny(text, "\x1b\r\x00\a\u009b\u202e") || !utf8.ValidString(text) {
			t.Fatalf("the terminal gets %q", text)
		}
	}
}

// outsideFences drops the code blocks, which end where CommonMark says.
func outsideFences(t *testing.T, text string) []string {
	t.Helper()
	var outside []string
	fence := ""
	for line := range strings.SplitSeq(text, "\n") {
		bare := strings.TrimSpace(line)
		switch {
		case fence == "" && strings.HasPrefix(line, "```"):
			fence = line[:strings.LastIndex(line, "`")+1]
		case fence == "":
			outside = append(outside, line)
		case strings.HasPrefix(bare, fence) && strings.Trim(bare, "`") == "":
			fence = ""
		}
	}
	if fence != "" {
		t.Fatalf("a code block stays open:\n%s", text)
	}
	return outside
}

func checkMarkdown(t *testing.T, text string, sections int) {
	t.Helper()
	own := strings.NewReplacer("<details open><summary>", "", "<details><summary>", "", "</summary>", "")
	closed := 0
	for _, line := range outsideFences(t, text) {
		if line == "</details>" {
			closed++
			continue
		}
		isRow := strings.HasPrefix(line, "|")
		if strings.ContainsAny(own.Replace(line), "<>[]`~\\\r\x1b") || strings.Contains(line, "@team") || strings.Contains(line, "://") ||
			isRow && strings.Count(line, "|") != 9 {
			t.Fatalf("markup in %q of:\n%s", line, text)
		}
	}
	if sections >= 0 && closed != sections || len(text) > 65000 || !utf8.ValidString(text) {
		t.Fatalf("%d sections in %d bytes, want %d", closed, len(text), sections)
	}
}

func TestMarkdownCutsOnlyTheLongestDiffs(t *testing.T) {
	r := example()
	r.Releases[2].Diff = strings.Repeat("+ 世界\n", 50000)
	r.Releases[3].Diff = strings.Repeat("世", 50000)
	text := must(Document(r, Markdown, redact.New()))
	checkMarkdown(t, text, 5)
	if !strings.Contains(text, r.Releases[0].Diff) || strings.Count(text, cutNote) != 2 || len(text) < 64000 {
		t.Errorf("%d bytes with %d cuts", len(text), strings.Count(text, cutNote))
	}
}

func TestMarkdownKeepsFailuresAmongThousandsOfReleases(t *testing.T) {
	r := example()
	r.Releases[0].Diff = strings.Repeat("+ line\n", 1000)
	failed := r.Releases[1]
	failed.Name = "last"
	for range 3000 {
		r.Releases = append(r.Releases, r.Releases[0])
	}
	r.Releases = append(r.Releases, failed)
	text := must(Document(r, Markdown, redact.New()))
	checkMarkdown(t, text, -1)
	for _, want := range []string{"| web/last |", "<summary>web/last: failed", "Rows left out", "Sections left out"} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q", want)
		}
	}
}

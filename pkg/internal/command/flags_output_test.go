package command

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/ui/diff"
	"github.com/helmright/helmright/pkg/report"
)

func TestDiffFlagsReachTheOutput(t *testing.T) {
	objects, err := manifest.Parse("{kind: Secret, metadata: {name: s}, stringData: {key: hunter22}}")
	if err != nil {
		t.Fatal(err)
	}
	for flags, want := range map[string]string{
		"":                                  "\n+   key: '++++++++ # (8 bytes)'\n",
		"--show-secrets":                    "\n+   key: hunter22\n",
		"--show-secrets --suppress-secrets": "Changes suppressed",
		"--suppress Secret":                 "Changes suppressed",
		"--output simple":                   "Plan: 1 to add",
		"--color":                           "\x1b[32m+ kind: Secret",
		"--color --no-color":                "\n+ kind: Secret\n",
	} {
		o := &diffOptions{}
		s, out, _ := startedSession(t, o, strings.Fields(flags)...)
		printer, err := o.diff.printer(s.masker)
		if err != nil {
			t.Fatal(err)
		}
		text, err := printer.Text(diff.Compare(nil, objects), nil)
		s.console.Diff("web", text)
		if err != nil || !strings.Contains(out.String(), want) {
			t.Errorf("%s: %v; want %q in %q", flags, err, want, out)
		}
	}
}

func TestReportFilesAreCheckedWithoutATrace(t *testing.T) {
	dir := t.TempDir()
	for _, c := range []struct{ flag, value, want string }{
		{"--report", "yaml", "table, json, markdown, junit"},
		{"--report-file", filepath.Join(dir, "report.html"), "end it in .json"},
		{"--report-file", filepath.Join(dir, "absent", "report.json"), "does not exist"},
	} {
		o := &diffOptions{}
		startedSession(t, o, c.flag, c.value, "--report-file", filepath.Join(dir, "good.md"))
		if err := o.report.check(); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %s: %v", c.flag, c.value, err)
		}
	}
	if left, err := os.ReadDir(dir); len(left) > 0 || err != nil {
		t.Errorf("left behind: %v, %v", left, err)
	}
}

func TestReportFilesAreWrittenBesideTheTable(t *testing.T) {
	dir := t.TempDir()
	o := &diffOptions{}
	s, out, _ := startedSession(t, o, "--report-file", filepath.Join(dir, "r.json"), "--report-file", filepath.Join(dir, "r.xml"))
	s.masker.Add("hunter22")
	if err := o.report.write(s.console,
		report.Report{Releases: []report.Release{{Name: "web", Result: report.Failed, Error: "bad hunter22"}}}); err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(out.String(), "RELEASE") || !strings.Contains(out.String(), "bad ***") {
		t.Errorf("standard output: %s", out)
	}
	for name, want := range map[string]string{"r.json": `"error": "bad ***"`, "r.xml": ">bad ***</failure>"} {
		if got, err := os.ReadFile(filepath.Join(dir, name)); err != nil || !strings.Contains(string(got), want) {
			t.Errorf("%s: %v\n%s", name, err, got)
		}
	}
}

package ui

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/helmright/helmright/pkg/internal/redact"
	"github.com/helmright/helmright/pkg/report"
)

// changing adds a change to a release, with its part of the diff.
func changing(release *report.Release, kind, name string, effects report.Effects, detail, lines string) {
	release.Changes = append(release.Changes, report.Change{
		Kind: kind, Namespace: release.Namespace, Name: name, Change: report.Modify, Effects: effects, Detail: detail,
	})
	release.Diff += fmt.Sprintf("%s, %s, %s (v1) has changed:\n%s", release.Namespace, name, kind, lines)
}

func TestConsequencesComeWorstFirstAndFitTheTerminal(t *testing.T) {
	r := example()
	db, api := &r.Releases[0], &r.Releases[1]
	changing(db, "StatefulSet", "db", report.Immutable|report.Restarts, "spec.volumeClaimTemplates["+token+"] cannot be changed in place", "")
	changing(db, "Service", "db", report.LabelsOnly, "", "")
	changing(api, "PersistentVolumeClaim", "uploads", report.DestroysData, "", "")
	api.Images = []report.Image{
		{Kind: "Deployment", Name: "api", Container: "main", From: "example.test:5000/api:1", To: "example.test:5000/api:2"},
		{Kind: "Deployment", Name: "api", Container: "proxy", From: "example.test/Former-7/proxy", To: "example.test/" + token + "/proxy"},
	}
	var out strings.Builder
	NewConsole(&out, &out, knowing(token), Options{Out: terminal(80)}).Consequences(r.Releases)
	golden(t, "consequences-80.txt", out.String())
	out.Reset()
	NewConsole(&out, &out, knowing(token), Options{Out: terminal(50)}).Consequences(r.Releases)
	if want := "In all: 1 destroys-data, 1 immutable, 1 restarts, 2 images"; !strings.HasSuffix(oneLine(out.String()), want) {
		t.Errorf("a long block should end with %q:\n%s", want, out.String())
	}
	for _, form := range Forms() {
		if text := must(Document(r, Form(form), knowing(token))); strings.Contains(text, token) || strings.Contains(text, "Former-7") {
			t.Errorf("%s shows a secret:\n%s", form, text)
		}
	}
}

func TestMarkdownCutsEachObjectByItself(t *testing.T) {
	r := example()
	db := &r.Releases[0]
	changing(db, "CustomResourceDefinition", "gadgets", 0, "", strings.Repeat("+ description\n", 50000))
	for i := range 40 {
		changing(db, "ConfigMap", fmt.Sprint("tagged-", i), report.LabelsOnly, "", "+ new-label\n")
	}
	changing(db, "Deployment", "worker", report.Restarts, "", "+ needle\n")
	db.Diff = "# drift\ndata, tagged-0, ConfigMap (v1) has changed:\n- by-hand\n# changes\n" + db.Diff
	text := must(Document(r, Markdown, redact.New()))
	checkMarkdown(t, text, 3)
	rest := text
	for _, want := range []string{"Consequences", "worker", "| Release |", "40 with only labels", "- by-hand", "# changes", "+ needle",
		"gadgets", cutNote} {
		var found bool
		if _, rest, found = strings.Cut(rest, want); !found {
			t.Fatalf("%q is missing or out of order:\n%.2000s", want, text)
		}
	}
	if strings.Contains(text, "new-label") {
		t.Error("a change of labels alone is shown")
	}
}

func TestMarkdownCountsTheMildestConsequences(t *testing.T) {
	r, random := example(), rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		changing(&r.Releases[0], "Deployment", hostile(random), report.Restarts, hostile(random), "+ x\n")
	}
	changing(&r.Releases[3], "PersistentVolumeClaim", "ledger", report.DestroysData, "", "")
	text := must(Document(r, Markdown, redact.New()))
	checkMarkdown(t, text, -1)
	for _, want := range []string{"Consequences\n\n- **destroys-data** web/cache: PersistentVolumeClaim ledger\n", " restarts\n\n| Release |",
		"web/api: failed"} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q", want)
		}
	}
}

func TestTheSummaryNamesARunThatWrote(t *testing.T) {
	r := example()
	r.Run = "k3v9"
	if got := totals(r); !strings.HasSuffix(got, ", run k3v9") {
		t.Error(got)
	}
	r.Releases = r.Releases[2:]
	if strings.Contains(totals(r), "k3v9") {
		t.Error(totals(r))
	}
}

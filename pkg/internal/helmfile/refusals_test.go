package helmfile

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestSelectorThatLooksMisspeltStopsAWrite(t *testing.T) {
	p := newProject(t, files{"helmfile.yaml": "releases: [{name: web, chart: ./a}, {name: db, chart: ./a, condition: 'false'}]"})
	destroy := Mode{Uninstalls: true}
	for _, c := range []struct {
		request Request
		want    string
	}{
		{Request{Selectors: []string{"name=web", "name=bd"}}, "name=bd matches no release"},
		{Request{Selectors: []string{"name!=bd"}, Mode: destroy}, "name!=bd excludes no release"},
		{Request{Selectors: []string{"name!=db"}, Mode: destroy}, ""},
		{Request{Selectors: []string{"name!=bd"}}, ""},
		{Request{Selectors: []string{"name=web", "name=db"}}, ""},
		{Request{Selectors: []string{"name=bd"}}, ""},
		{Request{Selectors: []string{"name=web", "name=bd"}, AllowNoMatch: true}, ""},
		{Request{Selectors: []string{"name=web", "name=bd"}, Mode: Mode{ReadOnly: true}}, ""},
	} {
		if _, err := p.try(t, c.request); (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%v: got %v, want %q", c.request.Selectors, err, c.want)
		}
	}
}

func TestEachReleaseGetsItsOwnValueOrElseItsTemplates(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	p := newProject(t, nil)
	for range 50 {
		inherited := random.IntN(3)
		text := fmt.Sprintf("templates: {t: {chart: ./a, historyMax: %d}}\ndefaultInherit: t\nreleases:\n", inherited)
		var want, got []int
		for i := range 5 {
			if own := random.IntN(6); own < 3 {
				text += fmt.Sprintf("- {name: r%d, historyMax: %d}\n", i, own)
				want = append(want, own)
			} else {
				text += fmt.Sprintf("- {name: r%d}\n", i)
				want = append(want, inherited)
			}
		}
		p.write(t, files{"helmfile.yaml": text})
		for _, release := range p.load(t, Request{}).Selected {
			got = append(got, release.Options.HistoryMax)
		}
		if difference := cmp.Diff(want, got); difference != "" {
			t.Fatal(text, difference)
		}
	}
}

func TestReleaseMayTurnTLSChecksBackOn(t *testing.T) {
	chart := newProject(t, files{"helmfile.yaml": "helmDefaults: {insecureSkipTLSVerify: true, plainHttp: true}\n" +
		"releases: [{name: a, chart: r/a, insecureSkipTLSVerify: false}]"}).load(t, Request{}).Selected[0].Chart
	if chart.InsecureSkipTLSVerify || !chart.PlainHTTP {
		t.Errorf("got %+v", chart)
	}
}

func TestPatternInARemoteSource(t *testing.T) {
	p := newProject(t, files{
		"remote/env/1.yaml": "{a: 1, b: 1}", "remote/env/2.yaml": "b: 2", "remote/env/folder.yaml/x": "", "remote/s1.yaml": "c: 3",
		"helmfile.yaml": `
environments:
  default:
    missingFileHandler: Debug
    values: ["git::https://host/repo@env/*.yaml?ref=main", "git::https://host/repo@none/*.yaml", "git::https://host/repo@env/[.yaml"]
    secrets: ["git::https://host/repo@s%3F.yaml?ref=main"]
`})
	if difference := cmp.Diff(map[string]any{"a": 1, "b": 2, "c": 3}, p.load(t, Request{}).Environments()[0].Values); difference != "" {
		t.Error(difference)
	}
}

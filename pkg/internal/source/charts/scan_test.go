package charts

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	yamlv3 "gopkg.in/yaml.v3"
	"sigs.k8s.io/yaml"

	"github.com/helmright/helmright/pkg/internal/dev/testrepo"
	"github.com/helmright/helmright/pkg/internal/source/cache"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// randomIndex has text that looks like an index's own keys wherever an index may hold text.
func randomIndex(random *rand.Rand) map[string]any {
	texts := []string{
		"plain", "version: 9.9.9", "a\nversion: 9.9.9\nurls:\n- wrong.tgz\n", "# no comment", "- item", "", "entries:\n  x:\n",
		strings.Repeat("long words that fold, version: 9 ", 8), "it's \"quoted\"", "\n  indented\n\n",
	}
	text := func() string { return texts[random.IntN(len(texts))] }
	entries := map[string]any{}
	for _, name := range []string{"app", "123", "yes", "my-chart"}[random.IntN(3):] {
		versions := []any{}
		for i := range random.IntN(4) {
			versions = append(versions, map[string]any{
				"annotations": map[string]any{"version": text(), "urls": text()}, "description": text(),
				"dependencies": []any{map[string]any{"name": text(), "version": "9.9.9", "digest": "wrong"}},
				"keywords":     []any{text(), text()},
				"version":      []string{fmt.Sprint("1.0.", i), fmt.Sprint("1.", i, "0"), fmt.Sprint("v2.0.0-rc+", i)}[random.IntN(3)],
				"digest":       []string{cache.Digest([]byte(text())), ""}[random.IntN(2)],
				"urls":         [][]string{{"a.tgz"}, {"https://h.test/b.tgz?x=1#y", "c.tgz"}, {"../d.tgz"}, {}}[random.IntN(4)],
			})
		}
		entries[name] = versions
	}
	return map[string]any{"apiVersion": "v1", "entries": entries, "generated": "2026-01-01T00:00:00Z"}
}

func byChart(entries []entry) []entry {
	return slices.SortedStableFunc(slices.Values(entries), func(a, b entry) int { return strings.Compare(a.Chart, b.Chart) })
}

func TestScanAgreesWithTheParser(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 150 {
		index := randomIndex(random)
		helmStyle, err := yaml.Marshal(index)
		must(t, err)
		indented, err := yamlv3.Marshal(index)
		must(t, err)
		for _, text := range [][]byte{helmStyle, indented, bytes.ReplaceAll(helmStyle, []byte("\n"), []byte("\r\n"))} {
			want, err := parseIndex(text)
			if err != nil && bytes.Equal(text, indented) {
				continue // This library writes some indented text in a way that it cannot read.
			}
			must(t, err)
			got, ok := scanIndex(string(text))
			if !ok || !slices.Equal(byChart(got), want) {
				t.Fatalf("scanned %v (%v), want %v from:\n%s", got, ok, want, text)
			}
		}
	}
}

func TestIndexInAnyOtherFormIsParsed(t *testing.T) {
	asJSON, err := json.MarshalIndent(map[string]any{"entries": map[string]any{"app": []any{map[string]any{"version": "1.0.0", "urls": []string{"a.tgz"}}}}}, "", "\t")
	must(t, err)
	for _, index := range []string{
		string(asJSON),
		"entries: {app: [{version: 1.0.0, urls: [a.tgz]}]}",
		"entries:\n  app:\n  - {version: 1.0.0, urls: [a.tgz]}\n",
		"entries:\n  app:\n  -\n    version: 1.0.0\n    urls:\n    - a.tgz\n",
		"entries:\n  app:\n  -   version: 1.0.0\n      urls:\n      - a.tgz\n",
		"entries:\n  app:\n  - appVersion: &v 1.0.0\n    version: *v\n    urls:\n    - a.tgz\n",
		"base: &b {version: 1.0.0}\nentries:\n  app:\n  - <<: *b\n    urls:\n    - a.tgz\n",
		"entries:\n  app:\n  - version:\n      1.0.0\n    urls:\n    - >-\n      a.tgz\n",
		"\uFEFF---\n# Made by hand\nentries:\n  app: # the only one\n  - null\n  - \"version\": '1.0.0' # first\n    urls:\n    - a.tgz\n",
	} {
		condensed, err := condenseIndex([]byte(index))
		must(t, err)
		equal(t, index, string(condensed), "app\t1.0.0\t\ta.tgz\n")
	}
}

// BenchmarkLargeRepository resolves 30 releases from an index of 12,000 versions.
func BenchmarkLargeRepository(b *testing.B) {
	for _, chartCount := range []int{1, 120} {
		site := testrepo.NewRepository(b, testrepo.Options{})
		archive := testrepo.Chart("app", "1.0.0").Archive(b)
		site.Put("/app.tgz", archive)
		site.Put("/index.yaml", largeIndex(chartCount, cache.Digest(archive)))
		run := func(dir string) {
			r := newRun(dir)
			for i := range 30 {
				ref := fromShop(spec.Repository{URL: site.URL}, fmt.Sprintf("~1.%d", i))
				ref.Name = fmt.Sprint("shop/app", i%chartCount)
				_, err := r.Resolve(b.Context(), ref)
				must(b, err)
			}
		}
		warm := b.TempDir()
		run(warm)
		for name, dir := range map[string]func() string{"cold": b.TempDir, "warm": func() string { return warm }} {
			b.Run(fmt.Sprintf("%d charts, %s", chartCount, name), func(b *testing.B) {
				for b.Loop() {
					run(dir())
				}
			})
		}
	}
}

func largeIndex(chartCount int, digest string) []byte {
	index := []byte("apiVersion: v1\nentries:\n")
	for chart := range chartCount {
		index = fmt.Appendf(index, "  app%d:\n", chart)
		for version := 12000/chartCount - 1; version >= 0; version-- {
			index = fmt.Appendf(index, "  - apiVersion: v2\n    created: \"2026-01-01T00:00:00Z\"\n    description: %s\n    digest: %s\n"+
				"    keywords:\n%s    name: app\n    urls:\n    - app.tgz\n    version: 1.%d.0\n",
				strings.Repeat("words ", 60), digest, strings.Repeat("    - keyword\n", 20), version)
		}
	}
	return index
}

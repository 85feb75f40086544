package charts

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/testrepo"
	"github.com/helmright/helmright/pkg/internal/source/cache"
	"github.com/helmright/helmright/pkg/internal/spec"
)

func TestIndexInAnyFormIsParsed(t *testing.T) {
	asJSON, err := json.MarshalIndent(map[string]any{
		"entries": map[string]any{"app": []any{map[string]any{"version": "1.0.0", "urls": []string{"a.tgz"}}}},
	}, "", "\t")
	must(t, err)
	for _, index := range []string{
		string(asJSON),
		"entries:\r\n  app:\r\n  - version: 1.0.0\r\n    urls:\r\n    - a.tgz\r\n    - b.tgz\r\n",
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

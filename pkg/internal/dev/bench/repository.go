package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"

	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
)

const (
	chartsInIndex    = 300
	versionsPerChart = 40
	usedVersion      = "1.20.0"
)

const indexEntry = `  - apiVersion: v2
    name: %[1]s
    version: %[2]s
    appVersion: %[2]s
    created: "2026-01-02T03:04:05Z"
    description: One of many charts, with about as much to say for itself as those of a large public repository.
    digest: "%[3]x"
    home: https://example.com/%[1]s
    keywords: [application, benchmark, example]
    maintainers: [{name: The example team, url: "https://example.com/team"}]
    sources: ["https://example.com/charts/%[1]s"]
    type: application
    urls: [%[1]s-%[2]s.tgz]
`

// repository compares the tools on releases that each take another chart from a repository with a large index.
func (b *bench) repository(ctx context.Context) error {
	n, site := min(30, b.releases), filepath.Join(b.dir, "site")
	if err := publish(site, n); err != nil {
		return err
	}
	server := httptest.NewServer(http.FileServer(http.Dir(site)))
	defer server.Close()

	projects := make([]*project, len(b.tools))
	label := fmt.Sprintf("%d from a large repository: ", n)
	err := b.compare(label+"install", 15, func(i int, t tool) (sample, error) {
		p, err := b.standardProject(t, n)
		if err != nil {
			return sample{}, err
		}
		p.header = fmt.Sprintf("repositories: [{name: large, url: %q}]\n", server.URL)
		for j := range p.releases {
			p.releases[j].chart = fmt.Sprintf("chart: large/chart-%d, version: %s", j, usedVersion)
		}
		projects[i] = p
		return p.apply(ctx, t.firstApply)
	})
	if err != nil {
		return err
	}
	return b.compare(label+"no change", 55, func(i int, t tool) (sample, error) { return projects[i].apply(ctx, t.apply) })
}

// publish writes the index, and the one version of the first n charts that is used.
func publish(site string, n int) error {
	if err := os.MkdirAll(site, 0o700); err != nil {
		return err
	}
	var index strings.Builder
	index.WriteString("apiVersion: v1\nentries:\n")
	for i := range chartsInIndex {
		name := fmt.Sprint("chart-", i)
		fmt.Fprintf(&index, "  %s:\n", name)
		for minor := versionsPerChart; minor > 0; minor-- {
			version := fmt.Sprintf("1.%d.0", minor)
			archive := []byte(name + version)
			if i < n && version == usedVersion {
				var err error
				if archive, err = pack(site, name); err != nil {
					return err
				}
			}
			fmt.Fprintf(&index, indexEntry, name, version, sha256.Sum256(archive))
		}
	}
	return os.WriteFile(filepath.Join(site, "index.yaml"), []byte(index.String()), 0o600)
}

func pack(site, name string) ([]byte, error) {
	dir, err := chartutil.Create(name, site)
	if err != nil {
		return nil, err
	}
	chart, err := loader.LoadDir(dir)
	if err != nil {
		return nil, err
	}
	chart.Metadata.Version = usedVersion
	path, err := chartutil.Save(chart, site)
	if err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

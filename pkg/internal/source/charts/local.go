package charts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/helmright/helmright/pkg/internal/spec"
)

var errFolderUnsigned = errors.New("verify is on, and a folder has no signature; set `verify: false` for this release")

// loadLocal reads the archive or folder at ref.Path, and completes a folder with its dependencies, in memory.
// The folders in parents are those that led to it through file:// dependencies.
func (r *Resolver) loadLocal(ctx context.Context, ref spec.ChartRef, parents []os.FileInfo) (*chart.Chart, error) {
	info, err := os.Stat(ref.Path)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return r.loadArchiveFile(ctx, ref)
	}
	if ref.Verify {
		return nil, errFolderUnsigned
	}
	if slices.ContainsFunc(parents, func(parent os.FileInfo) bool { return os.SameFile(parent, info) }) {
		return nil, fmt.Errorf("%s depends on itself", ref.Path)
	}
	parsed, err := r.loadFolder(ctx, ref.Path)
	if err != nil || len(parsed.Metadata.Dependencies) == 0 {
		return parsed, err
	}
	return r.completeFolder(ctx, parsed, ref, append(slices.Clip(parents), info))
}

func (r *Resolver) loadArchiveFile(ctx context.Context, ref spec.ChartRef) (*chart.Chart, error) {
	file, err := os.Open(ref.Path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	archive, err := readAtMost(file, archiveKind.maxBytes)
	if err != nil {
		return nil, err
	}
	if ref.Verify {
		signature, err := os.ReadFile(ref.Path + ".prov")
		if err != nil {
			return nil, fmt.Errorf("verify is on, and the chart's provenance file is not to be had: %w", err)
		}
		if err := verify(filepath.Base(ref.Path), archive, signature, cmp.Or(ref.Keyring, defaultKeyring())); err != nil {
			return nil, err
		}
	}
	return r.loadArchive(ctx, archive)
}

// withSubcharts returns files with more subcharts, each in a folder of its own.
func withSubcharts(files []File, added []*chart.Chart) []File {
	taken := map[string]bool{}
	for _, file := range files {
		entry, _ := entryOf(file.Name)
		taken[entry] = true
	}
	for _, sub := range added {
		// Helm passes over a folder that starts with a dot or an underscore.
		entry := strings.TrimLeft(sub.Name(), "_.")
		for taken[entry] || strings.HasSuffix(entry, ".tgz") {
			entry += "-" + sub.Metadata.Version
		}
		taken[entry] = true
		for _, file := range sub.Raw {
			files = append(files, File{Name: "charts/" + entry + "/" + file.Name, Data: file.Data})
		}
	}
	return files
}

func archiveName(c *chart.Chart) string { return c.Name() + "-" + c.Metadata.Version + ".tgz" }

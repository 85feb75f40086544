package charts

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/semaphore"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/ignore"
	helmarchive "helm.sh/helm/v4/pkg/chart/loader/archive"
)

const (
	// maxUnpacked is Helm's limit for one archive. Here it holds for all archives of a chart together.
	maxUnpacked = 100 << 20
	// tarHeaderSize is counted for each file, so that empty ones are not free.
	tarHeaderSize = 512
	maxNesting    = 32
)

var (
	errTooLarge = errors.New("the chart unpacks to more than the limit of 100 MiB, nested archives included")
	errTooDeep  = fmt.Errorf("subcharts are nested deeper than the limit of %d levels", maxNesting)
)

// unpacking bounds the archives that are being unpacked, each of which may take maxUnpacked before it is counted.
var unpacking = semaphore.NewWeighted(int64(min(runtime.GOMAXPROCS(0), 8)))

// loading is the load of one chart. Helm's loader parses each chart's own files, and this type descends into the subcharts,
// because Helm has no limit on their depth or total size, and returns them in a random order.
type loading struct{ unpacked int64 }

// loadFiles parses a chart. The result is read-only.
func (r *Resolver) loadFiles(ctx context.Context, files []File) (*chart.Chart, error) {
	return new(loading).files(ctx, files, 0)
}

// loadFolder reads a folder anew, since a hook may have changed it.
func (r *Resolver) loadFolder(ctx context.Context, dir string) (*chart.Chart, error) {
	files, err := readFolder(dir)
	if err != nil {
		return nil, err
	}
	return r.loadFiles(ctx, files)
}

// loadArchive shares the work between references that lead to one archive.
func (r *Resolver) loadArchive(ctx context.Context, archive []byte) (*chart.Chart, error) {
	return r.archives.Do(ctx, sha256.Sum256(archive), func() (*chart.Chart, error) {
		return new(loading).archive(ctx, archive, 0)
	})
}

func (l *loading) archive(ctx context.Context, archive []byte, depth int) (*chart.Chart, error) {
	files, err := l.unpack(ctx, archive)
	if err != nil {
		return nil, err
	}
	return l.files(ctx, files, depth)
}

func (l *loading) unpack(ctx context.Context, archive []byte) ([]File, error) {
	if unpacking.Acquire(ctx, 1) != nil {
		return nil, context.Cause(ctx)
	}
	defer unpacking.Release(1)
	// Helm 4's reader, unlike Helm 3's, has no limit for a single file.
	buffered, err := helmarchive.LoadArchiveFiles(bytes.NewReader(archive))
	if err != nil {
		return nil, fmt.Errorf("not a valid chart archive: %w", err)
	}
	files := make([]File, len(buffered))
	for i, file := range buffered {
		l.unpacked += int64(len(file.Data)) + tarHeaderSize
		if l.unpacked > maxUnpacked {
			return nil, errTooLarge
		}
		files[i] = File{Name: file.Name, Data: file.Data}
	}
	return files, nil
}

func (l *loading) files(ctx context.Context, files []File, depth int) (*chart.Chart, error) {
	if depth > maxNesting {
		return nil, errTooDeep
	}
	own, subs := splitSubcharts(files)
	parsed, err := parseFiles(own)
	if err != nil {
		return nil, err
	}
	parsed.Raw = make([]*chart.File, len(files))
	for i, file := range files {
		parsed.Raw[i] = &chart.File{Name: file.Name, Data: file.Data}
	}
	for _, sub := range subs {
		if err := l.subchart(ctx, &sub, depth+1); err != nil {
			return nil, err
		}
		parsed.AddDependency(sub.chart)
	}
	return parsed, nil
}

func (l *loading) subchart(ctx context.Context, sub *subchart, depth int) (err error) {
	if sub.isArchive() {
		sub.chart, err = l.archive(ctx, sub.files[0].Data, depth)
	} else {
		sub.chart, err = l.files(ctx, sub.files, depth)
	}
	if err == nil || errors.Is(err, errTooLarge) || errors.Is(err, errTooDeep) {
		return err
	}
	return fmt.Errorf("charts/%s: %w", sub.entry, err)
}

// splitSubcharts separates a chart's own files from those of each entry of its charts/ folder.
func splitSubcharts(files []File) (own []File, subs []subchart) {
	places := map[string]int{}
	for _, file := range files {
		entry, inside := entryOf(file.Name)
		if entry == "" {
			own = append(own, file)
			continue
		}
		place, known := places[entry]
		if !known {
			place = len(subs)
			places[entry] = len(subs)
			subs = append(subs, subchart{entry: entry})
		}
		subs[place].files = append(subs[place].files, File{Name: inside, Data: file.Data})
	}
	return own, subs
}

// folderReader collects the files of a chart's folder as Helm does: it follows links, and obeys .helmignore.
// Unlike Helm's reader, it stops at a link that loops and at the limit on size, and logs nothing.
type folderReader struct {
	root  string
	rules *ignore.Rules
	size  int64
	files []File
}

func readFolder(dir string) ([]File, error) {
	rules, err := ignore.ParseFile(filepath.Join(dir, ignore.HelmIgnore))
	if errors.Is(err, fs.ErrNotExist) {
		rules = ignore.Empty()
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", ignore.HelmIgnore, err)
	}
	rules.AddDefaults()
	reader := &folderReader{root: dir, rules: rules}
	err = reader.readDir("", nil)
	return reader.files, err
}

// readDir reads the folder whose slash path, with its final slash, is prefix. parents are the folders above it.
func (f *folderReader) readDir(prefix string, parents []fs.FileInfo) error {
	entries, err := os.ReadDir(filepath.Join(f.root, prefix))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := f.read(prefix+entry.Name(), parents); err != nil {
			return err
		}
	}
	return nil
}

func (f *folderReader) read(name string, parents []fs.FileInfo) error {
	path := filepath.Join(f.root, name)
	info, err := os.Stat(path)
	switch {
	case err != nil || f.rules.Ignore(name, info):
		return err
	case slices.ContainsFunc(parents, func(parent fs.FileInfo) bool { return os.SameFile(parent, info) }):
		return fmt.Errorf("%s is reached through a link to a folder above it; remove the link, or list it in .helmignore", path)
	case info.IsDir():
		return f.readDir(name+"/", append(slices.Clip(parents), info))
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a regular file; list it in .helmignore", path)
	}
	f.size += info.Size()
	if f.size > maxUnpacked {
		return fmt.Errorf("%s takes the chart over the limit of 100 MiB; list what it does not need in .helmignore", path)
	}
	data, err := os.ReadFile(path)
	f.files = append(f.files, File{Name: name, Data: bytes.TrimPrefix(data, []byte("\uFEFF"))})
	return err
}

// subchart is a chart within another, and the name of its archive or folder under charts/.
type subchart struct {
	entry string
	files []File
	chart *chart.Chart
}

func (s subchart) isArchive() bool { return strings.HasSuffix(s.entry, ".tgz") }

// vendoredIn returns what a chart that was loaded here has under charts/.
func vendoredIn(parent *chart.Chart) []subchart {
	_, subs := splitSubcharts(filesOf(parent))
	for i, sub := range parent.Dependencies() {
		subs[i].chart = sub
	}
	return subs
}

// entryOf splits charts/entry/inside. The entry is empty for a file that is no part of a subchart.
func entryOf(name string) (entry, inside string) {
	rest, ok := strings.CutPrefix(name, "charts/")
	if !ok || strings.HasSuffix(name, ".prov") || strings.IndexAny(rest, "_.") == 0 {
		return "", ""
	}
	entry, inside, _ = strings.Cut(rest, "/")
	return entry, inside
}

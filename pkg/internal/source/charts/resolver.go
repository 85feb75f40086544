package charts

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"helm.sh/helm/v3/pkg/chart"
	"oras.land/oras-go/v2/registry/remote/auth"

	"github.com/helmright/helmright/pkg/internal/once"
	"github.com/helmright/helmright/pkg/internal/source/cache"
	"github.com/helmright/helmright/pkg/internal/source/download"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// Resolver finds the charts of one run. It is safe for concurrent use.
type Resolver struct {
	Cache *cache.Cache
	Log   *slog.Logger
	// Mask is told every password that is read.
	Mask func(secret string)
	// HoldsSecret tells whether a text contains a secret from a store or a variable, which no lock file may get. It may be nil.
	HoldsSecret func(text any) bool
	// Retries is how often a failed request is sent again, or nil for the default.
	Retries *int
	// Secret resolves the references in a repository's credentials.
	Secret func(ctx context.Context, ref, dir string) (string, error)
	// Remote fetches a source in go-getter's syntax and returns its local path.
	Remote func(ctx context.Context, source string) (string, error)

	mu       sync.Mutex
	declared []spec.Repository
	// edits counts the times that something may have changed the local charts.
	edits atomic.Int64

	charts     once.Map[string, *Chart]
	archives   once.Map[[sha256.Size]byte, *chart.Chart]
	locks      once.Map[string, *lockFile]
	catalogs   once.Map[fetchKey, catalog]
	downloads  once.Map[fetchKey, []byte]
	tags       once.Map[fetchKey, *versionList]
	clients    once.Map[download.TLS, *http.Client]
	registries once.Map[access, *auth.Client]
	helmConfig helmConfig
}

// Resolve returns the chart that ref names. Each distinct chart is read once.
func (r *Resolver) Resolve(ctx context.Context, ref spec.ChartRef) (*Chart, error) {
	return r.ForRelease(ctx, &spec.Release{Chart: ref})
}

// ForRelease returns the chart of a release. If that is a kustomization or a folder
// of manifests, it depends on the release's namespace, and the former on its values too.
func (r *Resolver) ForRelease(ctx context.Context, release *spec.Release) (*Chart, error) {
	c, err := r.forRelease(ctx, release)
	if err != nil {
		return nil, describe(release.Chart, err)
	}
	return c, nil
}

func describe(ref spec.ChartRef, err error) error {
	return download.RedactError(fmt.Errorf("chart %s: %w", ref.Name, err))
}

func (r *Resolver) forRelease(ctx context.Context, release *spec.Release) (*Chart, error) {
	ref := release.Chart
	var err error
	if ref.Path, err = r.localPath(ctx, ref); err != nil {
		return nil, err
	}
	if ref.Path != "" && !isChart(ref.Path) {
		return r.generated(ctx, release, ref)
	}
	return r.build(ctx, ref, nil, func() (*chart.Chart, error) {
		if ref.Path != "" {
			return r.loadLocal(ctx, ref, nil)
		}
		if ref.Version, err = r.lockedVersion(ctx, ref); err != nil {
			return nil, err
		}
		return r.loadPublished(ctx, ref)
	})
}

// build loads a chart and completes it with the release file's own dependencies.
// It does so once for each ref and variant, and for a local chart again after ForgetLocal.
func (r *Resolver) build(
	ctx context.Context, ref spec.ChartRef, variant any, load func() (*chart.Chart, error),
) (*Chart, error) {
	complete := func() (*Chart, error) {
		parsed, err := load()
		if err == nil && len(ref.Dependencies) > 0 {
			parsed, err = r.addDependencies(ctx, parsed, ref)
		}
		if err != nil {
			return nil, err
		}
		return newChart(parsed)
	}
	var edits int64
	if ref.Path != "" && ref.KeptFor == "" {
		edits = r.edits.Load()
	}
	key, err := json.Marshal([]any{ref, variant, edits})
	if err != nil {
		return nil, err
	}
	return r.charts.Do(ctx, string(key), complete)
}

// ForgetLocal has local charts read again when they are next needed. Call it after a hook, which may have changed any of them.
func (r *Resolver) ForgetLocal() { r.edits.Add(1) }

// localPath returns where the chart is on disk, after fetching a remote source.
// It is empty for a chart that a repository or registry publishes.
func (r *Resolver) localPath(ctx context.Context, ref spec.ChartRef) (string, error) {
	if ref.Path != "" {
		return ref.Path, mustExist(ref.Path)
	}
	if r.needsGetter(ref) {
		root, err := r.Remote(ctx, ref.Name)
		if err != nil {
			return "", err
		}
		path := filepath.Join(root, filepath.FromSlash(ref.Directory))
		if mustExist(path) != nil {
			return "", errors.New("the source has no such folder or archive")
		}
		return path, nil
	}
	if strings.Contains(ref.Name, "://") {
		return "", nil
	}
	// A prepare hook may have made the folder since the release file was read.
	path := ref.Name
	if !filepath.IsAbs(path) {
		path = filepath.Join(ref.Dir, path)
	}
	err := mustExist(path)
	if err != nil && strings.Contains(ref.Name, "/") && !strings.HasPrefix(ref.Name, ".") && !filepath.IsAbs(ref.Name) {
		return "", nil
	}
	return path, err
}

// needsGetter is false for the URL of an archive that Helm itself could download.
func (r *Resolver) needsGetter(ref spec.ChartRef) bool {
	if !spec.IsRemote(ref.Name) {
		return false
	}
	scheme, _, _ := strings.Cut(ref.Name, "://")
	if ref.ForceGoGetter || strings.Contains(scheme, "::") {
		return true
	}
	_, plugin := r.helmConfig.downloader(scheme)
	return !isWeb(scheme) && !plugin
}

func mustExist(path string) error {
	_, err := os.Stat(path)
	if errors.Is(err, os.ErrNotExist) {
		return fmt.Errorf("there is no folder or archive %s", path)
	}
	return err
}

// isChart is true of an archive and of a folder with a Chart.yaml.
func isChart(path string) bool {
	if _, err := os.Stat(filepath.Join(path, "Chart.yaml")); err == nil {
		return true
	}
	info, err := os.Stat(path)
	return err != nil || !info.IsDir()
}

// Package remote fetches files and folders named in go-getter's syntax.
package remote

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/helmright/helmright/pkg/internal/once"
	"github.com/helmright/helmright/pkg/internal/source/cache"
	"github.com/helmright/helmright/pkg/internal/source/download"
)

// Getter fetches a download to dst, which does not exist yet.
type Getter func(ctx context.Context, client *http.Client, d Download, dst string) error

// Fetcher fetches the remote sources of one run into a temporary folder. It is safe for concurrent use.
type Fetcher struct {
	// Get is nil in a build without go-getter.
	Get   Getter
	Cache *cache.Cache
	Log   *slog.Logger
	// Retries is how often a failed request is sent again, or nil for the default.
	Retries *int

	fetched once.Map[Download, string]
	mu      sync.Mutex
	folders []string
}

// Fetch returns the local path of the file or folder that source names, valid until Close.
// The path within a repository or archive need not exist, and may be a pattern.
func (f *Fetcher) Fetch(ctx context.Context, source string) (string, error) {
	s, err := parseSource(source)
	root := ""
	if err == nil {
		root, err = f.fetched.Do(ctx, s.Download, func() (string, error) { return f.fetch(ctx, s) })
	}
	if err != nil {
		return "", download.RedactError(fmt.Errorf("cannot fetch %s: %w", source, err))
	}
	return filepath.Join(root, filepath.FromSlash(s.inside)), nil
}

// Close removes what was fetched.
func (f *Fetcher) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	var errs []error
	for _, folder := range f.folders {
		errs = append(errs, os.RemoveAll(folder))
	}
	f.folders = nil
	return errors.Join(errs...)
}

func (f *Fetcher) fetch(ctx context.Context, s source) (string, error) {
	if f.Get == nil {
		return "", errors.New("this build has no support for remote sources")
	}
	folder, err := os.MkdirTemp("", "helmright-remote-")
	if err != nil {
		return "", err
	}
	f.mu.Lock()
	f.folders = append(f.folders, folder)
	f.mu.Unlock()

	dst := filepath.Join(folder, strings.TrimSuffix(s.fileName(), ".git"))
	if dst == folder {
		dst = filepath.Join(folder, "repository")
	}
	if s.Getter == "git" {
		return dst, f.fetchGit(ctx, s, dst)
	}
	return dst, f.get(ctx, s.Download, dst)
}

func (f *Fetcher) get(ctx context.Context, d Download, dst string) error {
	client, err := download.NewClient(download.TLS{}, f.Retries, f.Log)
	if err != nil {
		return err
	}
	f.Log.Info(fmt.Sprintf("Fetching %s.", download.Redact(d.String())))
	return f.Get(ctx, client, d, dst)
}

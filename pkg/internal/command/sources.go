package command

import (
	"fmt"
	"sync"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/helmright/helmright/pkg/internal/source/cache"
	"github.com/helmright/helmright/pkg/internal/source/charts"
	"github.com/helmright/helmright/pkg/internal/source/remote"
	"github.com/helmright/helmright/pkg/internal/source/secrets"
)

// Backends are the heavy libraries that only the program links.
// Without one, whatever needs it fails with a message that says so.
type Backends struct {
	// Secrets wraps sops and vals.
	Secrets secrets.Backend
	// Remote wraps go-getter.
	Remote remote.Getter
}

// sourceFlags is embedded in app, and holds where the run gets charts, secrets and remote files.
type sourceFlags struct {
	sourcesOnce sync.Once
	sources     *sources
}

type sources struct {
	cache   *cache.Cache
	charts  *charts.Resolver
	secrets *secrets.Store
	remote  *remote.Fetcher
}

// openSources needs an open console. It touches neither the disk nor the network.
func (a *app) openSources() *sources {
	a.sourcesOnce.Do(func() {
		s := &sources{
			cache:   &cache.Cache{Dir: cache.DefaultDir(), Log: a.log},
			secrets: &secrets.Store{Backend: a.backends.Secrets, Masker: a.masker},
		}
		s.remote = &remote.Fetcher{Get: a.backends.Remote, Cache: s.cache, Log: a.log}
		s.charts = &charts.Resolver{Cache: s.cache, Log: a.log, Mask: a.masker.Add, Secret: s.secrets.Fetch, Remote: s.remote.Fetch}
		a.sources = s
	})
	return a.sources
}

func (a *app) charts() *charts.Resolver { return a.openSources().charts }

func (a *app) secrets() *secrets.Store { return a.openSources().secrets }

func (a *app) remote() *remote.Fetcher { return a.openSources().remote }

func (a *app) sourceCommands() []*cobra.Command {
	return []*cobra.Command{a.depsCommand(), a.reposCommand(), a.fetchCommand(), a.cacheCommand()}
}

func (a *app) closeSources() {
	if a.sources == nil {
		return
	}
	if err := a.sources.remote.Close(); err != nil {
		a.log.Warn(fmt.Sprintf("Fetched files are left behind: %v.", err))
	}
}

// fetchEach calls work for each item, at most limit at a time if that is positive, and returns the errors in order.
func fetchEach[T any](items []T, limit int, work func(i int, item T) error) []error {
	var group errgroup.Group
	if limit > 0 {
		group.SetLimit(limit)
	}
	errs := make([]error, len(items))
	for i, item := range items {
		group.Go(func() error {
			errs[i] = work(i, item)
			return nil
		})
	}
	_ = group.Wait()
	return errs
}

// addHelmArgsNotice accepts the flag with which helmfile passes arguments on to `helm repo` and `helm dependency`.
func (a *app) addHelmArgsNotice(cmd *cobra.Command) {
	args := cmd.Flags().String("args", "", "has no effect, as no helm program is run")
	cmd.PreRun = func(*cobra.Command, []string) {
		if *args != "" {
			a.log.Warn(fmt.Sprintf("--args has no effect on `%s`, which runs no helm program.", cmd.Name()))
		}
	}
}

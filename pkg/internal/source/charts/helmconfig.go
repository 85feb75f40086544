package charts

import (
	"errors"
	"fmt"
	"os"
	"sync"

	"helm.sh/helm/v3/pkg/cli"
	"helm.sh/helm/v3/pkg/repo"

	"github.com/helmright/helmright/pkg/internal/spec"
)

// helmConfig is the user's Helm configuration. It is read when first needed, and never written.
type helmConfig struct {
	read     sync.Once
	settings *cli.EnvSettings
	added    []spec.Repository
	addedErr error
	// downloaders holds the plugins by their schemes.
	downloaders map[string]downloader
	pluginsErr  error
}

func (h *helmConfig) load() *helmConfig {
	h.read.Do(func() {
		h.settings = cli.New()
		h.downloaders, h.pluginsErr = findDownloaders(h.settings.PluginsDirectory)
		file, err := repo.LoadFile(h.settings.RepositoryConfig)
		if err != nil {
			if !errors.Is(err, os.ErrNotExist) {
				h.addedErr = fmt.Errorf("cannot read Helm's list of repositories, %s: %w", h.settings.RepositoryConfig, err)
			}
			return
		}
		for _, e := range file.Repositories {
			if e == nil {
				continue
			}
			h.added = append(h.added, spec.Repository{
				Name: e.Name, URL: e.URL, Username: e.Username, Password: e.Password,
				CAFile: e.CAFile, CertFile: e.CertFile, KeyFile: e.KeyFile,
				SkipTLSVerify: e.InsecureSkipTLSverify, PassCredentials: e.PassCredentialsAll,
				Source: spec.Position{File: h.settings.RepositoryConfig},
			})
		}
	})
	return h
}

package charts

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"helm.sh/helm/v3/pkg/cli"
	"helm.sh/helm/v3/pkg/plugin"
	"helm.sh/helm/v3/pkg/repo"

	"github.com/helmright/helmright/pkg/internal/spec"
)

// helmConfig is the user's Helm configuration. It is read when first needed, and never written.
type helmConfig struct {
	read       sync.Once
	settings   *cli.EnvSettings
	added      []spec.Repository
	addedErr   error
	plugins    []*plugin.Plugin
	pluginsErr error
}

func (h *helmConfig) load() *helmConfig {
	h.read.Do(func() {
		h.settings = cli.New()
		h.plugins, h.pluginsErr = plugin.FindPlugins(h.settings.PluginsDirectory)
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

// downloader is a plugin's command for a scheme such as s3 or git+https.
type downloader struct {
	plugin  *plugin.Plugin
	command []string
}

func (h *helmConfig) downloader(scheme string) (downloader, bool) {
	if isWeb(scheme) {
		return downloader{}, false
	}
	for _, p := range h.load().plugins {
		for _, d := range p.Metadata.Downloaders {
			if command := strings.Fields(d.Command); len(command) > 0 && slices.Contains(d.Protocols, scheme) {
				return downloader{plugin: p, command: command}, true
			}
		}
	}
	return downloader{}, false
}

// downloadByPlugin follows Helm's protocol. Helm's own runner would change the process's environment.
func (h *helmConfig) downloadByPlugin(ctx context.Context, a access, address string) ([]byte, error) {
	scheme, _, _ := strings.Cut(address, "://")
	d, ok := h.downloader(scheme)
	if !ok {
		return nil, errors.Join(fmt.Errorf("%s:// needs a Helm downloader plugin, and %s has none for it",
			scheme, h.settings.PluginsDirectory), h.pluginsErr)
	}
	args := append(slices.Clone(d.command[1:]), a.TLS.CertFile, a.TLS.KeyFile, a.TLS.CAFile, address)
	command := exec.CommandContext(ctx, filepath.Join(d.plugin.Dir, d.command[0]), args...)
	// The last setting of a variable counts, so the user's own HELM_BIN wins.
	command.Env = append([]string{"HELM_BIN=helm"}, os.Environ()...)
	for name, value := range h.settings.EnvVars() {
		if name != "HELM_BIN" {
			command.Env = append(command.Env, name+"="+value)
		}
	}
	command.Env = append(command.Env,
		"HELM_PLUGIN_NAME="+d.plugin.Metadata.Name, "HELM_PLUGIN_DIR="+d.plugin.Dir,
		"HELM_PLUGIN_USERNAME="+a.Username, "HELM_PLUGIN_PASSWORD="+a.Password,
		"HELM_PLUGIN_PASS_CREDENTIALS_ALL="+strconv.FormatBool(a.PassCredentials))
	var complaint bytes.Buffer
	command.Stderr, command.WaitDelay = &complaint, time.Second
	data, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("plugin %s cannot fetch %s: %w%s",
			d.plugin.Metadata.Name, address, err, strings.TrimRight("\n"+complaint.String(), "\n"))
	}
	return data, nil
}

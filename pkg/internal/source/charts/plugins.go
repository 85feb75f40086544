package charts

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/helmright/helmright/pkg/internal/source/plugin"
)

// downloader is a plugin's command for a scheme such as s3 or git+https.
type downloader struct {
	name, dir string
	// command is empty if the plugin has no program for this machine.
	command []string
}

// findDownloaders returns the first plugin for each scheme. A plugin that cannot be read hides no other.
func findDownloaders(folders string) (map[string]downloader, error) {
	found := map[string]downloader{}
	manifests, err := plugin.Installed(folders)
	for _, manifest := range manifests {
		addDownloaders(found, manifest)
	}
	return found, err
}

func addDownloaders(found map[string]downloader, m plugin.Manifest) {
	add := func(schemes, command []string) {
		for _, scheme := range schemes {
			if len(found[scheme].command) == 0 {
				found[scheme] = downloader{name: m.Name, dir: m.Dir, command: command}
			}
		}
	}
	for _, d := range m.Downloaders {
		add(d.Protocols, strings.Fields(d.Command))
	}
	if m.Type != "getter/v1" {
		return
	}
	for _, d := range m.RuntimeConfig.ProtocolCommands {
		add(d.Protocols, d.PlatformCommand.ForThisMachine())
	}
	add(m.Config.Protocols, nil)
}

func (h *helmConfig) downloader(scheme string) (downloader, bool) {
	if isWeb(scheme) {
		return downloader{}, false
	}
	d, ok := h.load().downloaders[scheme]
	return d, ok
}

// downloadByPlugin follows Helm's protocol. Helm's own runner would change the process's environment.
func (h *helmConfig) downloadByPlugin(ctx context.Context, a access, address string) ([]byte, error) {
	scheme, _, _ := strings.Cut(address, "://")
	d, ok := h.downloader(scheme)
	if !ok {
		return nil, errors.Join(fmt.Errorf("%s:// needs a Helm downloader plugin, and %s has none for it",
			scheme, h.settings.PluginsDirectory), h.pluginsErr)
	}
	if len(d.command) == 0 {
		return nil, fmt.Errorf("plugin %s names no program for %s:// on %s/%s; WebAssembly downloaders are not supported",
			d.name, scheme, runtime.GOOS, runtime.GOARCH)
	}
	env := h.pluginEnvironment(d, a)
	program := os.Expand(d.command[0], func(name string) string { return env[name] })
	if !strings.HasPrefix(program, d.dir+"/") {
		program = filepath.Join(d.dir, program)
	}
	command := exec.CommandContext(ctx, program, append(slices.Clone(d.command[1:]), a.TLS.CertFile, a.TLS.KeyFile, a.TLS.CAFile, address)...)
	for name, value := range env {
		command.Env = append(command.Env, name+"="+value)
	}
	var stderr bytes.Buffer
	command.Stderr = &stderr
	command.WaitDelay = time.Second
	data, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("plugin %s cannot fetch %s: %w%s", d.name, address, err, strings.TrimRight("\n"+stderr.String(), "\n"))
	}
	return data, nil
}

func (h *helmConfig) pluginEnvironment(d downloader, a access) map[string]string {
	env := h.settings.EnvVars()
	// Helm's library would name this program, which a plugin cannot use as Helm.
	env["HELM_BIN"] = cmp.Or(os.Getenv("HELM_BIN"), "helm")
	for _, setting := range os.Environ() {
		name, value, _ := strings.Cut(setting, "=")
		if _, isHelms := env[name]; !isHelms {
			env[name] = value
		}
	}
	env["HELM_PLUGIN_NAME"] = d.name
	env["HELM_PLUGIN_DIR"] = d.dir
	env["HELM_PLUGIN_USERNAME"] = a.Username
	env["HELM_PLUGIN_PASSWORD"] = a.Password
	env["HELM_PLUGIN_PASS_CREDENTIALS_ALL"] = strconv.FormatBool(a.PassCredentials)
	return env
}

package charts

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"sigs.k8s.io/yaml"
)

// commandManifest is what a plugin.yaml of either Helm says about the plugin's subcommand.
type commandManifest struct {
	Name            string            `json:"name"`
	Command         string            `json:"command"`
	PlatformCommand []platformCommand `json:"platformCommand"`
	RuntimeConfig   struct {
		PlatformCommand []platformCommand `json:"platformCommand"`
	} `json:"runtimeConfig"`
}

// Plugin is an installed Helm plugin that adds a subcommand.
type Plugin struct {
	command []string
	env     map[string]string
}

// FindPlugin looks in Helm's plugin folders for the plugin of a name.
func (r *Resolver) FindPlugin(name string) (*Plugin, error) {
	helm := r.helmConfig.load()
	for _, folder := range filepath.SplitList(helm.settings.PluginsDirectory) {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			dir, _ := filepath.Abs(filepath.Join(folder, entry.Name()))
			var m commandManifest
			if text, err := os.ReadFile(filepath.Join(dir, "plugin.yaml")); err != nil || yaml.Unmarshal(text, &m) != nil || m.Name != name {
				continue
			}
			command := commandForThisMachine(slices.Concat(m.RuntimeConfig.PlatformCommand, m.PlatformCommand, []platformCommand{{Command: m.Command}}))
			if len(command) == 0 {
				return nil, fmt.Errorf("the plugin in %s names no program for %s/%s", dir, runtime.GOOS, runtime.GOARCH)
			}
			return &Plugin{command: command, env: helm.pluginEnvironment(downloader{name: name, dir: dir}, access{})}, nil
		}
	}
	return nil, fmt.Errorf("the Helm plugin %s is not in %s; add it with `helm plugin install`, or name its folder in HELM_PLUGINS", name, helm.settings.PluginsDirectory)
}

// Command prepares a call of the plugin, with the environment that Helm would give it.
func (p *Plugin) Command(ctx context.Context, namespace string, args ...string) *exec.Cmd {
	words := make([]string, len(p.command))
	for i, word := range p.command {
		words[i] = os.Expand(word, func(name string) string { return p.env[name] })
	}
	cmd := exec.CommandContext(ctx, words[0], append(words[1:], args...)...)
	for name, value := range p.env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	cmd.Env, cmd.WaitDelay = append(cmd.Env, "HELM_NAMESPACE="+namespace), time.Second
	return cmd
}

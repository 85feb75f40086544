package charts

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/helmright/helmright/pkg/internal/source/plugin"
)

// commandManifest is what a plugin.yaml of either Helm says about the plugin's subcommand.
type commandManifest struct {
	Name            string          `json:"name"`
	Command         string          `json:"command"`
	PlatformCommand plugin.Commands `json:"platformCommand"`
	RuntimeConfig   struct {
		PlatformCommand plugin.Commands `json:"platformCommand"`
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
	for dir, text := range plugin.Manifests(helm.settings.PluginsDirectory) {
		var m commandManifest
		if yaml.Unmarshal(text, &m) != nil || m.Name != name {
			continue
		}
		command := slices.Concat(m.RuntimeConfig.PlatformCommand, m.PlatformCommand, plugin.Commands{{Command: m.Command}}).ForThisMachine()
		if len(command) == 0 {
			return nil, fmt.Errorf("the plugin in %s names no program for %s/%s", dir, runtime.GOOS, runtime.GOARCH)
		}
		return &Plugin{command: command, env: helm.pluginEnvironment(downloader{name: name, dir: dir}, access{})}, nil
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

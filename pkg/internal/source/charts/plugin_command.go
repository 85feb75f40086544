package charts

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"time"

	"github.com/helmright/helmright/pkg/internal/source/plugin"
)

// Plugin is an installed Helm plugin that adds a subcommand.
type Plugin struct {
	command []string
	env     map[string]string
}

// FindPlugin looks in Helm's plugin folders for the plugin of a name.
func (r *Resolver) FindPlugin(name string) (*Plugin, error) {
	helm := r.helmConfig.load()
	folders := helm.settings.PluginsDirectory
	manifests, unreadable := plugin.Installed(folders)
	for _, m := range manifests {
		if m.Name != name {
			continue
		}
		command := m.MainCommand()
		if len(command) == 0 {
			return nil, fmt.Errorf("the plugin in %s names no program for %s/%s", m.Dir, runtime.GOOS, runtime.GOARCH)
		}
		return &Plugin{command: command, env: helm.pluginEnvironment(downloader{name: name, dir: m.Dir}, access{})}, nil
	}
	const advice = "add it with `helm plugin install`, or name its folder in HELM_PLUGINS"
	return nil, errors.Join(fmt.Errorf("the Helm plugin %s is not in %s; %s", name, folders, advice), unreadable)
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
	cmd.Env = append(cmd.Env, "HELM_NAMESPACE="+namespace)
	cmd.WaitDelay = time.Second
	return cmd
}

package render

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/cli"
	"helm.sh/helm/v4/pkg/helmpath"
	"helm.sh/helm/v4/pkg/postrenderer"

	"github.com/helmright/helmright/pkg/internal/source/patch"
	"github.com/helmright/helmright/pkg/internal/source/plugin"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// postRenderer filters a stream of objects.
type postRenderer func(ctx context.Context, stream string) (string, error)

func runPostRenderer(ctx context.Context, run postRenderer, p spec.Patches, stream string) (string, error) {
	output, err := run(ctx, stream)
	if err != nil {
		return "", fmt.Errorf("postRenderer %s: %w", p.PostRenderer, err)
	}
	if strings.TrimSpace(output) == "" && strings.TrimSpace(stream) != "" {
		return "", fmt.Errorf("postRenderer %s printed nothing, which would remove every object of the release", p.PostRenderer)
	}
	return output, nil
}

func programOf(p spec.Patches) postRenderer {
	return patch.Program{Command: append([]string{p.PostRenderer}, p.PostRendererArgs...), Dir: p.Dir}.Run
}

// pluginOrProgram prefers a plugin to a program of the same name, since Helm 4 runs only plugins.
func pluginOrProgram(p spec.Patches) (postRenderer, error) {
	if installed, found := findPlugin(p.PostRenderer); found {
		return pluginPostRenderer(installed, p)
	}
	if filepath.Base(p.PostRenderer) == p.PostRenderer {
		if _, err := exec.LookPath(p.PostRenderer); err != nil {
			return nil, fmt.Errorf("it is neither a post-renderer plugin in %s nor a program on PATH; install it with `helm plugin install`",
				pluginFolders())
		}
	}
	return programOf(p), nil
}

func pluginFolders() string { return cmp.Or(os.Getenv("HELM_PLUGINS"), helmpath.DataPath("plugins")) }

func findPlugin(name string) (plugin.Manifest, bool) {
	manifests, _ := plugin.Installed(pluginFolders()) // a broken plugin hides no other
	for _, manifest := range manifests {
		if manifest.Name == name && manifest.Type == "postrenderer/v1" {
			return manifest, true
		}
	}
	return plugin.Manifest{}, false
}

// pluginPostRenderer uses Helm's runner only for WebAssembly. That runner would start a program
// in the wrong folder, drop its error output, and not stop it on a signal.
func pluginPostRenderer(installed plugin.Manifest, p spec.Patches) (postRenderer, error) {
	if installed.Runtime != "subprocess" {
		settings := &cli.EnvSettings{PluginsDirectory: pluginFolders()}
		runner, err := postrenderer.NewPostRendererPlugin(settings, installed.Name, p.PostRendererArgs...)
		if err != nil {
			return nil, fmt.Errorf("the plugin in %s has the runtime %q, and Helm 4 cannot load it: %w", installed.Dir, installed.Runtime, err)
		}
		return func(_ context.Context, stream string) (string, error) {
			output, err := runner.Run(bytes.NewBufferString(stream))
			return output.String(), err
		}, nil
	}
	command := installed.MainCommand()
	if len(command) == 0 {
		return nil, fmt.Errorf("the plugin in %s has no platformCommand for %s/%s", installed.Dir, runtime.GOOS, runtime.GOARCH)
	}
	dir, err := filepath.Abs(installed.Dir)
	if err != nil {
		return nil, err
	}
	own := map[string]string{"HELM_PLUGIN_NAME": installed.Name, "HELM_PLUGIN_DIR": dir}
	for i, word := range command {
		command[i] = os.Expand(word, func(name string) string { return cmp.Or(own[name], os.Getenv(name)) })
	}
	env := os.Environ()
	for name, value := range own {
		env = append(env, name+"="+value)
	}
	return patch.Program{Command: slices.Concat(command, p.PostRendererArgs), Dir: p.Dir, Env: env}.Run, nil
}

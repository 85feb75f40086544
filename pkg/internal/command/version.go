package command

import (
	"context"
	"encoding/json"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
	"sigs.k8s.io/yaml"

	"github.com/helmright/helmright/pkg/internal/helm/render"
)

// version is set by the linker in a release build.
var version string

func ownVersion() string {
	if version != "" {
		return version
	}
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" && build.Main.Version != "(devel)" {
		return build.Main.Version
	}
	return "dev"
}

type versions struct {
	Version  string `json:"version"`
	Helm     string `json:"helm"`
	Helm4    string `json:"helm4"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

func (v versions) text(form string) ([]byte, error) {
	switch form {
	case "pretty":
		return fmt.Appendf(nil, "helmright %s\nHelm %s, and %s with --helm 4\n%s %s\n", v.Version, v.Helm, v.Helm4, v.Go, v.Platform), nil
	case "short":
		return []byte(v.Version + "\n"), nil
	case "json":
		text, err := json.MarshalIndent(v, "", "  ")
		return append(text, '\n'), err
	case "yaml":
		return yaml.Marshal(v)
	}
	return nil, fmt.Errorf("--output %q is not one of pretty, short, json and yaml", form)
}

type versionOptions struct {
	form string
}

func (o *versionOptions) define() *cobra.Command {
	cmd := &cobra.Command{
		Short:   "Print the versions of helmright and of the two Helms inside it",
		Example: "  helmright version\n  helmright version -o json",
	}
	flags := cmd.Flags()
	flags.StringVarP(&o.form, "output", "o", "pretty", "pretty, short, json or yaml")
	completeWith(cmd, "output", []string{"pretty", "short", "json", "yaml"})
	return cmd
}

func (o *versionOptions) run(_ context.Context, s *session, _ []string) error {
	text, err := versions{ownVersion(), render.Helm3Version(), render.Helm4Version(), runtime.Version(),
		runtime.GOOS + "/" + runtime.GOARCH}.text(o.form)
	if err == nil {
		_, err = s.out.Write(text)
	}
	return err
}

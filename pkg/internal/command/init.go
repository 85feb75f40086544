package command

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
)

type initOptions struct{}

func (o *initOptions) define() *cobra.Command {
	cmd := &cobra.Command{
		Short: "Say that nothing needs installing",
		Long: "helmfile's init installs Helm and its plugins. helmright has them built in, and keeps the command so that scripts go on " +
			"working.",
		Example: "  helmright init",
	}
	addNoEffectFlags(cmd.Flags(), noEffectFlag{name: "force", reason: "there is nothing to install"})
	return cmd
}

func (o *initOptions) run(_ context.Context, s *session, _ []string) error {
	s.warnOfNoEffect()
	_, err := fmt.Fprintln(s.out, "Nothing needs installing: Helm, helm-diff, sops, vals and kustomize are built in.")
	return err
}

package command

import (
	"context"

	"github.com/spf13/cobra"
)

type completionOptions struct{}

func (o *completionOptions) define() *cobra.Command {
	return &cobra.Command{
		Use:       "bash|zsh|fish|powershell",
		ValidArgs: []string{"bash", "zsh", "fish", "powershell"},
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		Short:     "Print a script that completes commands, flags, release names and environments",
		Example: `  # For this shell only
  source <(helmright completion bash)

  # For good
  helmright completion zsh > "${fpath[1]}/_helmright"
  helmright completion fish > ~/.config/fish/completions/helmright.fish`,
	}
}

func (o *completionOptions) run(_ context.Context, s *session, args []string) error {
	root, out := s.cmd.Root(), s.out
	switch args[0] {
	case "bash":
		return root.GenBashCompletionV2(out, true)
	case "zsh":
		return root.GenZshCompletion(out)
	case "fish":
		return root.GenFishCompletion(out, true)
	}
	return root.GenPowerShellCompletionWithDesc(out)
}

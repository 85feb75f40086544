package command

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
)

type printEnvOptions struct {
	output string
}

func (o *printEnvOptions) define() *cobra.Command {
	cmd := &cobra.Command{
		Short:   "Print the state values that each release file sees",
		Example: "  helmright -e production print-env --output json",
	}
	flags := cmd.Flags()
	flags.StringVar(&o.output, "output", "yaml", "`form` of the values: yaml or json")
	completeWith(cmd, "output", []string{"yaml", "json"})
	addShowSecretsFlag(flags)
	return cmd
}

func (o *printEnvOptions) run(ctx context.Context, s *session, _ []string) error {
	if o.output != "yaml" && o.output != "json" {
		return fmt.Errorf("--output %q is not a form of the values; use yaml or json", o.output)
	}
	files, err := s.load(ctx, releaseFlags{})
	if err != nil {
		return err
	}
	if len(files.Environments()) == 0 {
		return s.checkMatch(files, nil)
	}
	return s.inspector(files).PrintEnv(o.output == "json")
}

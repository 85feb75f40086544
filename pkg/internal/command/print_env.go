package command

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/helmright/helmright/pkg/internal/helmfile"
)

func (a *app) printEnvCommand() *cobra.Command {
	var output string
	cmd := &cobra.Command{
		Use:     "print-env",
		Short:   "Print the state values that each release file sees",
		Example: "  helmright -e production print-env --output json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if output != "yaml" && output != "json" {
				return fmt.Errorf("--output %q is not a form of the values; use yaml or json", output)
			}
			if err := a.loadFiles(cmd.Context(), cmd); err != nil {
				return err
			}
			switch environments := a.loaded.Environments(); {
			case len(environments) == 0:
				return a.checkMatch(nil)
			case output == "json":
				return a.printEnvJSON(environments)
			default:
				return a.printEnvYAML(environments)
			}
		},
	}
	cmd.Flags().StringVar(&output, "output", "yaml", "`form` of the values: yaml or json")
	completeWith(cmd, "output", []string{"yaml", "json"})
	a.addShowSecrets(cmd)
	return cmd
}

func (a *app) printEnvYAML(environments []helmfile.Environment) (err error) {
	documents := make([]string, len(environments))
	for i, environment := range environments {
		if documents[i], err = a.maskedYAML(environment); err != nil {
			return err
		}
	}
	_, err = fmt.Fprint(a.Out, strings.Join(documents, "---\n"))
	return err
}

func (a *app) printEnvJSON(environments []helmfile.Environment) error {
	node, err := a.masked(environments)
	if err != nil {
		return err
	}
	var plain any
	if err := node.Decode(&plain); err != nil {
		return err
	}
	encoder := json.NewEncoder(a.Out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(plain)
}

package command

import (
	"github.com/spf13/cobra"

	"github.com/helmright/helmright/pkg/internal/deploy/execute"
)

func (a *app) testCommand() *cobra.Command {
	var tests execute.Tests
	cmd := &cobra.Command{
		Use:     "test",
		Short:   "Run the test hooks of the deployed releases",
		Example: "  helmright test\n  helmright test -l name=api --logs --cleanup",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			located, err := a.locate(cmd)
			if err != nil {
				return err
			}
			return a.withPrepared(cmd.Context(), located.State, func() error {
				return a.printResults(located, a.runner(a.planner()).Test(cmd.Context(), located, tests))
			})
		},
	}
	a.addReleaseFlags(cmd)
	a.addConcurrencyFlag(cmd)
	a.addLockFlag(cmd)
	cmd.Flags().BoolVar(&tests.Logs, "logs", false, "print the logs of the test pods")
	cmd.Flags().BoolVar(&tests.Cleanup, "cleanup", false, "delete the tests' objects afterwards")
	return cmd
}

package command

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/helmright/helmright/pkg/internal/spec"
)

type historyOptions struct {
	source sourceFlags
	output string
	max    int
}

func (o *historyOptions) define() *cobra.Command {
	cmd := &cobra.Command{
		Short: "List each release's revisions, and who deployed them",
		Long: `History lists revisions, newest first, with the run, the user and the git commit that each came from.
A revision that plain Helm wrote has none of those.`,
		Example: `  helmright history -l name=api

  # Without a checkout, and with the CI job of each revision
  helmright history --from-cluster -n shop --output json`,
	}
	flags := cmd.Flags()
	o.source.addTo(flags)
	flags.IntVar(&o.max, "max", 10, "most revisions to list for each release; 0 lists all")
	flags.StringVar(&o.output, "output", "table", "`form` of the list: table or json")
	completeWith(cmd, "output", []string{"table", "json"})
	return cmd
}

func (o *historyOptions) run(ctx context.Context, s *session, _ []string) error {
	if o.output != "table" && o.output != "json" {
		return fmt.Errorf("--output %q is not a form of the list; use table or json", o.output)
	}
	if o.max < 0 {
		return errors.New("--max takes a number of revisions, or 0 for all")
	}
	return o.source.withReleases(ctx, s, releaseFlags{}, func(state *spec.State) error {
		rows, err := s.deployer().History(ctx, state, o.max)
		switch {
		case rows == nil:
		case o.output == "json":
			return errors.Join(err, json.NewEncoder(s.out).Encode(rows))
		default:
			s.deployer().PrintHistory(rows)
		}
		return err
	})
}

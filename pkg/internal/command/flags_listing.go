package command

import (
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"
)

// listingFlags say in which form a command prints its list.
type listingFlags struct {
	output string
}

func (l *listingFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().StringVar(&l.output, "output", "table", "`form` of the list: table or json")
	completeWith(cmd, "output", []string{"table", "json"})
}

func (l *listingFlags) check() error {
	if l.output != "table" && l.output != "json" {
		return fmt.Errorf("--output %q is not a form of the list; use table or json", l.output)
	}
	return nil
}

// printListing prints rows as a JSON array, or with table. nil stands for a list that could not be made, and prints nothing.
func printListing[Row any](s *session, form listingFlags, rows []Row, table func([]Row)) error {
	switch {
	case rows == nil:
	case form.output == "json":
		return json.NewEncoder(s.out).Encode(rows)
	default:
		table(rows)
	}
	return nil
}

package command

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/helmright/helmright/pkg/internal/ui"
)

// listingFlags say in which form a command prints its list.
type listingFlags struct {
	report, output string
	forms          []string
}

// addTo offers a table, JSON and any further forms.
func (l *listingFlags) addTo(cmd *cobra.Command, further ...string) {
	l.forms = append([]string{string(ui.Table), string(ui.JSON)}, further...)
	cmd.Flags().StringVar(&l.report, reportFlag, "", "`form` of the list: "+strings.Join(l.forms, ", ")+" (default table)")
	cmd.Flags().StringVar(&l.output, "output", "", "same as --report, whose `form` it takes")
	completeWith(cmd, reportFlag, l.forms)
	completeWith(cmd, "output", l.forms)
}

func (l *listingFlags) form() ui.Form { return ui.Form(cmp.Or(l.report, l.output, string(ui.Table))) }

func (l *listingFlags) check() error {
	flag := "--" + reportFlag
	if l.report == "" {
		flag = "--output"
	}
	switch {
	case l.report != "" && l.output != "" && l.report != l.output:
		return fmt.Errorf("--report %s and --output %s name two forms; leave one of them out", l.report, l.output)
	case !slices.Contains(l.forms, string(l.form())):
		return fmt.Errorf("%s %q is not a form of the list; use %s", flag, l.form(), strings.Join(l.forms, " or "))
	}
	return nil
}

// printListing prints rows as a JSON array, or else with text. nil stands for a list that could not be made, and prints nothing.
func printListing[Row any](s *session, form listingFlags, rows []Row, text func([]Row)) error {
	switch {
	case rows == nil:
	case form.form() == ui.JSON:
		return json.NewEncoder(s.out).Encode(rows)
	default:
		text(rows)
	}
	return nil
}

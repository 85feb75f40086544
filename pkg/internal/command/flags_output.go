package command

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/helmright/helmright/pkg/internal/redact"
	"github.com/helmright/helmright/pkg/internal/ui"
	"github.com/helmright/helmright/pkg/internal/ui/diff"
	"github.com/helmright/helmright/pkg/report"
)

// The session looks these flags up by name, since it needs them to open the console.
const (
	showSecretsFlag = "show-secrets"
	reportFlag      = "report"
)

func addShowSecretsFlag(flags *pflag.FlagSet) {
	flags.Bool(showSecretsFlag, false, "print secret values instead of masking them")
}

const diffOutputFlag = "diff-output"

// diffFlags say how diffs look.
type diffFlags struct {
	options         diff.Options
	suppressSecrets bool
	// formatFlag is set by a command whose --output means something else.
	formatFlag string
}

func (d *diffFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	formatFlag := cmp.Or(d.formatFlag, "output")
	flags.IntVar(&d.options.Context, "context", 3, "unchanged lines to show around a change; -1 shows all")
	flags.StringVar((*string)(&d.options.Format), formatFlag, string(diff.Lines), "format of the diff: "+strings.Join(diff.Formats(), ", "))
	flags.StringArrayVar(&d.options.SuppressKinds, "suppress", nil,
		"name changed objects of this `kind`, but leave their content out (repeatable)")
	flags.BoolVar(&d.suppressSecrets, "suppress-secrets", false, "same as --suppress Secret")
	flags.Bool(showSecretsFlag, false, "mask nothing, in diffs, errors or reports")
	flags.BoolVar(&d.options.StripTrailingCR, "strip-trailing-cr", false, "leave carriage returns at the ends of lines out of the diff")
	completeWith(cmd, formatFlag, diff.Formats())
}

func (d *diffFlags) printer(masker *redact.Masker) (*diff.Printer, error) {
	options := d.options
	options.TemplateFile = os.Getenv("HELM_DIFF_TPL")
	if d.suppressSecrets {
		options.SuppressKinds = slices.Concat(options.SuppressKinds, []string{"Secret"})
	}
	return diff.NewPrinter(masker, options)
}

// reportFlags say where the report goes, and in which form.
type reportFlags struct {
	form  ui.Form
	files []string
}

func (r *reportFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar((*string)(&r.form), reportFlag, string(ui.Table), "form of the report: "+strings.Join(ui.Forms(), ", "))
	flags.StringArrayVar(&r.files, "report-file", nil, "also write the report to this `path`, ending in .json, .md, .xml or .txt (repeatable)")
	completeWith(cmd, reportFlag, ui.Forms())
}

// check finds out before any work that the report could not be written after it.
func (r *reportFlags) check() error {
	var errs []error
	if !slices.Contains(ui.Forms(), string(r.form)) {
		errs = append(errs, fmt.Errorf("--report %q is not a form of the report; use one of %s", r.form, strings.Join(ui.Forms(), ", ")))
	}
	for _, path := range r.files {
		_, err := ui.FormOfFile(path)
		if err == nil {
			err = ui.CheckWritable(path)
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("--report-file: %w", err))
		}
	}
	return errors.Join(errs...)
}

// reportForm is empty for a command without a report.
func reportForm(flags *pflag.FlagSet) ui.Form {
	form, _ := flags.GetString(reportFlag)
	return ui.Form(form)
}

// write masks the report, and writes it to the report files and to standard output.
func (r *reportFlags) write(console *ui.Console, document report.Report) error {
	return errors.Join(r.writeFiles(console, document), console.Report(document))
}

func (r *reportFlags) writeFiles(console *ui.Console, document report.Report) error {
	var errs []error
	for _, path := range r.files {
		if err := console.WriteReportFile(document, path); err != nil {
			errs = append(errs, fmt.Errorf("--report-file: %w", err))
		}
	}
	return errors.Join(errs...)
}

package command

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/helmright/helmright/pkg/internal/ui"
	"github.com/helmright/helmright/pkg/internal/ui/diff"
	"github.com/helmright/helmright/pkg/internal/ui/redact"
	"github.com/helmright/helmright/pkg/report"
)

// outputFlags is embedded in app, and also holds the run's masker and console.
type outputFlags struct {
	masker  *redact.Masker
	console *ui.Console

	color   bool
	noColor bool

	diffOptions     diff.Options
	showSecrets     bool
	suppressSecrets bool

	reportForm  ui.Form
	reportFiles []string
}

func (a *app) addOutputFlags(flags *pflag.FlagSet) {
	flags.BoolVar(&a.color, "color", false, "use colour even if the output is not a terminal")
	flags.BoolVar(&a.noColor, "no-color", false, "use no colour; NO_COLOR does the same")
}

func (a *app) openConsole() error {
	a.masker = redact.New()
	if a.showSecrets {
		a.masker.Reveal()
	}
	a.console = ui.NewConsole(a.Out, a.Err, a.masker, ui.Options{
		Quiet: a.quiet, Debug: a.debug, Form: a.reportForm, Out: a.screen(a.Out), Err: a.screen(a.Err),
	})
	a.log = a.console.Logger()
	return nil
}

// screen lets the flags overrule the environment, and the environment the terminal.
func (a *app) screen(stream io.Writer) ui.Screen {
	screen := ui.DetectScreen(stream)
	helmfileSaysNo, _ := strconv.ParseBool(os.Getenv("HELMFILE_NO_COLOR"))
	allowed := os.Getenv("NO_COLOR") == "" && !helmfileSaysNo
	screen.Color = !a.noColor && (a.color || screen.Color && allowed)
	return screen
}

// closeConsole prints err, if any and if the report has not. The console is not open after a bad flag.
func (a *app) closeConsole(err error) {
	if a.console == nil {
		a.console = ui.NewConsole(a.Out, a.Err, redact.New(), ui.Options{Err: a.screen(a.Err)})
	}
	a.console.Close()
	a.console.Error(err)
}

func (a *app) addDiffFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.IntVar(&a.diffOptions.Context, "context", 3, "unchanged lines to show around a change; -1 shows all")
	flags.StringVar((*string)(&a.diffOptions.Format), "output", string(diff.Lines), "format of the diff: "+strings.Join(diff.Formats(), ", "))
	flags.StringArrayVar(&a.diffOptions.SuppressKinds, "suppress", nil, "name changed objects of this `kind`, but leave their content out (repeatable)")
	flags.BoolVar(&a.suppressSecrets, "suppress-secrets", false, "same as --suppress Secret")
	flags.BoolVar(&a.showSecrets, "show-secrets", false, "mask nothing, in diffs, errors or reports")
	flags.BoolVar(&a.diffOptions.StripTrailingCR, "strip-trailing-cr", false, "leave carriage returns at the ends of lines out of the diff")
	completeWith(cmd, "output", diff.Formats())
}

func (a *app) diffPrinter() (*diff.Printer, error) {
	options := a.diffOptions
	options.TemplateFile = os.Getenv("HELM_DIFF_TPL")
	if a.suppressSecrets {
		options.SuppressKinds = slices.Concat(options.SuppressKinds, []string{"Secret"})
	}
	return diff.NewPrinter(a.masker, options)
}

func (a *app) addReportFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar((*string)(&a.reportForm), "report", string(ui.Table), "form of the report: "+strings.Join(ui.Forms(), ", "))
	flags.StringArrayVar(&a.reportFiles, "report-file", nil, "also write the report to this `path`, ending in .json, .md, .xml or .txt (repeatable)")
	completeWith(cmd, "report", ui.Forms())
}

func completeWith(cmd *cobra.Command, flag string, choices []string) {
	// This fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
}

// checkReportFlags finds out before any work that the report could not be written after it.
func (a *app) checkReportFlags() error {
	var errs []error
	if !slices.Contains(ui.Forms(), string(a.reportForm)) {
		errs = append(errs, fmt.Errorf("--report %q is not a form of the report; use one of %s", a.reportForm, strings.Join(ui.Forms(), ", ")))
	}
	for _, path := range a.reportFiles {
		_, err := ui.FormOfFile(path)
		if err == nil {
			err = checkWritable(path)
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("--report-file: %w", err))
		}
	}
	return errors.Join(errs...)
}

// checkWritable leaves the file as it was, or absent.
func checkWritable(path string) error {
	_, err := os.Lstat(path)
	isNew := errors.Is(err, os.ErrNotExist)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if errors.Is(err, os.ErrNotExist) {
		return fmt.Errorf("the folder %s does not exist; create it first", filepath.Dir(path))
	} else if err != nil {
		return err
	}
	if err := file.Close(); err != nil || !isNew {
		return err
	}
	return os.Remove(path)
}

// writeReport masks the report, and writes it to the report files and to standard output.
func (a *app) writeReport(r report.Report) error {
	return errors.Join(a.writeReportFiles(r), a.console.Report(r))
}

func (a *app) writeReportFiles(r report.Report) error {
	var errs []error
	for _, path := range a.reportFiles {
		if err := a.writeReportFile(r, path); err != nil {
			errs = append(errs, fmt.Errorf("--report-file: %w", err))
		}
	}
	return errors.Join(errs...)
}

func (a *app) writeReportFile(r report.Report, path string) error {
	form, err := ui.FormOfFile(path)
	if err != nil {
		return err
	}
	text, err := ui.Document(r, form, a.masker)
	if err != nil {
		return err
	}
	mode := os.FileMode(0o644)
	if a.showSecrets {
		mode = 0o600
	}
	return os.WriteFile(path, []byte(text), mode)
}

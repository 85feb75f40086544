package command

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/helmright/helmright/pkg/internal/compare"
	"github.com/helmright/helmright/pkg/internal/deploy"
	"github.com/helmright/helmright/pkg/internal/source/gitcopy"
	"github.com/helmright/helmright/pkg/internal/ui"
	"github.com/helmright/helmright/pkg/internal/ui/diff"
	"github.com/helmright/helmright/pkg/report"
)

type compareOptions struct {
	releases                    releaseFlags
	diff                        diff.Options
	report                      reportFlags
	base                        string
	manifests, detailedExitCode bool
	concurrency                 int
}

func (o *compareOptions) define() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "[FROM TO]",
		Short: "Show how two environments or commits differ, without a cluster",
		Long: `Compare shows how the environments FROM and TO differ: the releases that only one has, chart
versions, and values by path. With --base it compares one environment between a git ref and the
working tree. It renders both sides, to learn what is secret, and masks that.`,
		Example: `  # What a promotion from staging would change in production
  helmright compare production staging

  # The rendered objects of one release too
  helmright compare production staging -l name=api --manifests

  # What this branch changes in production, for its pull request
  helmright -e production compare --base origin/main --report markdown`,
		Args: cobra.ArbitraryArgs,
	}
	flags := cmd.Flags()
	o.releases.addRendering(flags)
	flags.StringVar(&o.base, "base", "", "compare the working tree with this git `ref`, instead of two environments")
	flags.BoolVar(&o.manifests, "manifests", false, "also show how the rendered objects differ")
	flags.BoolVar(&o.detailedExitCode, "detailed-exitcode", false, "exit 2 if the two sides differ")
	flags.IntVar(&o.diff.Context, "context", 3, "unchanged lines to show around a change; -1 shows all")
	flags.StringVar((*string)(&o.report.form), reportFlag, string(ui.Table),
		"form of the comparison: "+strings.Join(ui.ComparisonForms(), ", "))
	flags.StringArrayVar(&o.report.files, "report-file", nil,
		"also write the comparison to this `path`, ending in .json, .md or .txt (repeatable)")
	addShowSecretsFlag(flags)
	addSkipSecretsFlag(flags)
	addOfflineConcurrencyFlag(flags, &o.concurrency)
	completeWith(cmd, reportFlag, ui.ComparisonForms())
	// This fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("base", func(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
		return gitcopy.Refs(cmd.Context(), "."), cobra.ShellCompDirectiveNoFileComp
	})
	cmd.ValidArgsFunction = completeCompared
	return cmd
}

// completeCompared offers what -e offers, less the environment that is already named.
func completeCompared(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	environments, found := cmd.GetFlagCompletionFunc("environment")
	if !found || len(args) >= 2 || cmd.Flags().Changed("base") {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	choices, directive := environments(cmd, args, typed)
	return slices.DeleteFunc(choices, func(choice string) bool { return slices.Contains(args, choice) }), directive
}

func (o *compareOptions) run(ctx context.Context, s *session, args []string) error {
	if err := errors.Join(o.checkForms(), o.checkArguments(ctx, s, args)); err != nil {
		return err
	}
	printer, err := diff.NewPrinter(s.masker, o.diff)
	if err != nil {
		return err
	}
	from, to, err := o.sides(ctx, s, args)
	if err != nil {
		return err
	}
	if err := s.checkMatch(to.files, slices.Concat(from.selected(), to.selected())); err != nil {
		return err
	}
	document := report.Comparison{From: from.Side, To: to.Side}
	comparer := compare.Comparer{Masker: s.masker, Printer: printer, Manifests: o.manifests, Elsewhere: o.base == ""}
	if document.Releases, err = comparer.Releases(from.releases, to.releases); err != nil {
		return err
	}
	var errs []error
	for _, path := range o.report.files {
		errs = append(errs, s.console.WriteComparisonFile(document, path))
	}
	if err := errors.Join(append(errs, s.console.Comparison(document))...); err != nil {
		return err
	}
	if o.detailedExitCode && slices.ContainsFunc(document.Releases, func(release report.ComparedRelease) bool {
		return release.Difference != report.Same
	}) {
		return &exitError{code: exitChanges, err: deploy.ErrReported}
	}
	return nil
}

func (o *compareOptions) checkForms() error {
	forms := ui.ComparisonForms()
	if !slices.Contains(forms, string(o.report.form)) {
		return fmt.Errorf("--report %q is not a form of the comparison; use one of %s", o.report.form, strings.Join(forms, ", "))
	}
	for _, path := range o.report.files {
		if form, _ := ui.FormOfFile(path); !slices.Contains(forms, string(form)) {
			return fmt.Errorf("--report-file: the name %s does not tell a form of the comparison; end it in .json, .md or .txt", path)
		}
	}
	return o.report.check()
}

func (o *compareOptions) checkArguments(ctx context.Context, s *session, args []string) error {
	flags := s.cmd.Flags()
	switch {
	case s.global.files.Path == "-":
		return errors.New("compare reads the release file twice, so it cannot come from standard input; name it with -f")
	case flags.Changed("base") && o.base == "":
		return errors.New("--base is empty; name a branch, a tag or a commit")
	case o.base != "" && len(args) > 0:
		return fmt.Errorf("--base compares one environment with itself; name it with -e, as in `helmright -e %s compare --base %s`", args[0],
			o.base)
	case o.base != "":
		return nil
	case len(args) != 2:
		return errors.New("name two environments, or a git ref with --base" + s.listEnvironments(ctx))
	case flags.Changed("environment"):
		return fmt.Errorf("compare %s %s names its environments itself; leave out -e", args[0], args[1])
	}
	return nil
}

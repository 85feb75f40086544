package command

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"filippo.io/age"
	"github.com/spf13/cobra"

	"github.com/helmright/helmright/pkg/internal/deploy"
	"github.com/helmright/helmright/pkg/internal/ui"
	"github.com/helmright/helmright/pkg/report"
)

type diffOptions struct {
	pipelineFlags
	saved      planFlags
	planFile   string
	recipients []string
}

func (o *diffOptions) define() *cobra.Command {
	cmd := &cobra.Command{
		Short: "Show what apply would do, and change nothing",
		Long: `Diff renders each release against the cluster and shows how it differs from the last good
revision. A failed or pending release counts as a change, whatever its diff.`,
		Example: `  # Exit 2 if there is anything to do
  helmright diff --detailed-exitcode

  # Manual edits too
  helmright diff --drift

  # A comment for a pull request, and a plan to apply once it is merged
  helmright diff --report-file comment.md --out reviewed.plan --encrypt-to age1...

  # That plan again, without a cluster
  helmright diff --plan reviewed.plan --identity key.txt`,
	}
	flags := cmd.Flags()
	o.addTo(cmd)
	o.addComparing(cmd)
	flags.BoolVar(&o.options.Settings.IncludeSuspended, "include-suspended", false,
		"also show what would change in suspended releases once they are resumed")
	flags.StringVar(&o.planFile, "out", "", "save the plan in this `file`, for apply --plan")
	flags.StringArrayVar(&o.recipients, "encrypt-to", nil, "encrypt the saved plan to this age public `key` (repeatable)")
	o.saved.addTo(flags, "show")
	return cmd
}

func (o *diffOptions) run(ctx context.Context, s *session, _ []string) error {
	return o.runAndReport(ctx, s, func(ctx context.Context, document *report.Report) error {
		saved, err := o.saved.open(s, flagsToShowPlan)
		if err != nil {
			return err
		}
		if saved != nil {
			document.Environment = saved.Environment()
			return o.deploy(s, document, func(options deploy.Options) ([]report.Release, error) {
				return s.deployer().ShowSaved(ctx, saved, options)
			})
		}
		if o.options.Save, err = o.planOutput(); err != nil {
			return err
		}
		mode := s.command.fileMode()
		if o.options.Save != nil {
			mode = s.command.savedPlanMode()
		}
		return o.deployFiles(ctx, s, mode, document)
	})
}

// planOutput checks the flags for saving before any work, and returns nil if no plan is to be saved.
func (o *diffOptions) planOutput() (*deploy.PlanOutput, error) {
	switch {
	case o.planFile == "" && len(o.recipients) > 0:
		return nil, errors.New("--encrypt-to encrypts a saved plan; name its file with --out")
	case o.planFile == "":
		return nil, nil
	case o.options.Settings.IncludeSuspended:
		return nil, errors.New("--include-suspended shows what no apply would do, so it cannot be saved; resume the releases first")
	}
	var recipients []age.Recipient
	if len(o.recipients) > 0 {
		var err error
		// The parser's message is left out, in case a private key was given by mistake.
		if recipients, err = age.ParseRecipients(strings.NewReader(strings.Join(o.recipients, "\n"))); err != nil {
			return nil, errors.New("--encrypt-to takes an age public key, which begins with age1")
		}
	}
	if err := ui.CheckWritable(o.planFile); err != nil {
		return nil, fmt.Errorf("--out: %w", err)
	}
	return &deploy.PlanOutput{Path: o.planFile, Recipients: recipients}, nil
}

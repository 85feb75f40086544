package command

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/helmright/helmright/pkg/internal/deploy"
	"github.com/helmright/helmright/pkg/internal/inspect"
	"github.com/helmright/helmright/pkg/internal/source/charts"
	"github.com/helmright/helmright/pkg/internal/ui"
)

var updateLevels = []string{string(charts.Patch), string(charts.Minor), string(charts.Major)}

type outdatedOptions struct {
	inspect.OutdatedOptions
	listing          listingFlags
	level            string
	detailedExitCode bool
}

func (o *outdatedOptions) define() *cobra.Command {
	cmd := &cobra.Command{
		Short: "List the releases whose chart has a newer version, or move them to it",
		Long: `Asks each repository and registry for its versions. It needs no cluster.
With --write, a version is changed where it is written, and the lock file
follows. A range stays as it is, and only its entry in the lock file moves.`,
		Example: `  helmright outdated

  # Move what nothing breaks, and print the text of the pull request
  helmright outdated --check --write --report markdown

  # In a scheduled job: exit 2 if anything is behind
  helmright outdated --detailed-exitcode --report json`,
	}
	flags := cmd.Flags()
	flags.StringVar(&o.level, "level", string(charts.Major), "largest `step` to take: patch, minor or major")
	flags.BoolVar(&o.Policy.Devel, "devel", false, "count prereleases for every release")
	flags.BoolVar(&o.Write, "write", false, "change the versions in the release files and lock files")
	flags.BoolVar(&o.Check, "check", false, "render each newer chart with the release's values, and say what it would break")
	addSkipSecretsFlag(flags)
	flags.BoolVar(&o.detailedExitCode, "detailed-exitcode", false, "exit 2 if a release is listed and nothing failed")
	flags.IntVar(&o.Concurrency, "concurrency", 0, "most charts to look up at a time; 0 is no limit")
	o.listing.addTo(cmd, string(ui.Markdown))
	completeWith(cmd, "level", updateLevels)
	return cmd
}

func (o *outdatedOptions) run(ctx context.Context, s *session, _ []string) error {
	if !slices.Contains(updateLevels, o.level) {
		return fmt.Errorf("--level %q is not a step; use patch, minor or major", o.level)
	}
	if err := o.listing.check(); err != nil {
		return err
	}
	files, err := s.loadSelected(ctx, releaseFlags{})
	if err != nil {
		return err
	}
	o.Policy.Level = charts.Level(o.level)
	o.SkipRefresh = s.global.skipRefresh
	o.LoadOthers = s.otherEnvironments(files)
	var rows []inspect.OutdatedRelease
	err = s.withPrepared(ctx, releaseFlags{}, &files.State, func() (err error) {
		in := s.inspector(files)
		rows, err = in.Outdated(ctx, o.OutdatedOptions)
		text := in.PrintOutdated
		if o.listing.form() == ui.Markdown {
			text = in.PrintOutdatedMarkdown
		}
		return errors.Join(err, printListing(s, o.listing, rows, text))
	})
	if err == nil && o.detailedExitCode && len(rows) > 0 {
		return &exitError{code: exitChanges, err: deploy.ErrReported}
	}
	return err
}

package command

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/helmright/helmright/pkg/internal/inspect"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/internal/ui"
)

type listOptions struct {
	releases releaseFlags
	listing  listingFlags
}

func (o *listOptions) define() *cobra.Command {
	cmd := &cobra.Command{
		Short: "List the releases that the files declare, without a cluster",
		Example: `  helmright -e production list
  helmright -l tier=backend list --report json`,
	}
	flags := cmd.Flags()
	o.listing.addTo(cmd)
	flags.BoolVar(&o.releases.skipPrepare, "skip-charts", false, "run no prepare or cleanup hooks; list never fetches charts")
	addNoEffectFlags(flags, noEffectFlag{name: "keep-temp-dir", reason: noTempFiles})
	return cmd
}

func (o *listOptions) run(ctx context.Context, s *session, _ []string) error {
	if !slices.Contains([]string{"", "table", "json"}, o.listing.output) {
		s.log.Warn(fmt.Sprintf("--output %q is neither table nor json, so as in helmfile this is the table.", o.listing.output))
		o.listing.output = ""
	}
	if err := o.listing.check(); err != nil {
		return err
	}
	stages, err := s.loadStages(ctx, o.releases, s.command.fileMode())
	if err != nil {
		return err
	}
	var inspectors []*inspect.Inspector
	var prepared []*spec.State
	for _, files := range stages.all() {
		if err := s.checkMatch(files, files.Matched); err != nil {
			return err
		}
		if len(files.Matched) > 0 {
			inspectors = append(inspectors, s.inspector(files))
			// As in helmfile, only the files' own hooks fire.
			prepared = append(prepared, &spec.State{Files: files.Files})
		}
	}
	if len(inspectors) == 0 {
		return nil
	}
	return s.withAllPrepared(ctx, o.releases, spec.Stages{prepared}, func() error {
		return inspect.List(inspectors, o.listing.form() == ui.JSON)
	})
}

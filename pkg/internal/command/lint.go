package command

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/helmright/helmright/pkg/internal/inspect"
)

type lintOptions struct {
	inspect.LintOptions
	releases releaseFlags
}

func (o *lintOptions) define() *cobra.Command {
	cmd := &cobra.Command{
		Short:   "Check each release's chart with its values, as helm lint does",
		Example: "  helmright -e production lint --strict\n  helmright lint --unused-values\n  helmright lint --kube-version 1.37",
	}
	flags := cmd.Flags()
	o.releases.addRendering(flags)
	flags.BoolVar(&o.Strict, "strict", false, "fail on warnings too")
	flags.BoolVar(&o.WithSubcharts, "with-subcharts", false, "also check the charts' subcharts")
	flags.BoolVar(&o.UnusedValues, "unused-values", false, "fail on each value that the chart cannot read, with its file and line")
	flags.StringVar(&o.releases.overrides.KubeVersion, "kube-version", "",
		"fail on what this `version` of Kubernetes no longer serves, and let charts see it")
	addSkipSecretsFlag(flags)
	addOfflineConcurrencyFlag(flags, &o.Concurrency)
	return cmd
}

func (o *lintOptions) run(ctx context.Context, s *session, _ []string) error {
	o.APIs = o.releases.overrides.KubeVersion != ""
	stages, err := s.loadStages(ctx, o.releases, s.command.fileMode())
	if err != nil {
		return err
	}
	all := stages.all()
	var errs []error
	for _, files := range all {
		if err := s.checkMatch(files, files.Selected); err != nil {
			return err
		}
	}
	for _, files := range all {
		if len(files.Selected) == 0 {
			continue
		}
		if len(all) > 1 {
			fmt.Fprintf(s.out, "==> Environment %s\n", files.Environment)
		}
		err := s.withPrepared(ctx, o.releases, &files.State, func() error {
			return s.inspect(ctx, files, func(in *inspect.Inspector) error { return in.Lint(ctx, o.LintOptions) })
		})
		if err != nil && len(all) > 1 {
			err = fmt.Errorf("environment %s: %w", files.Environment, err)
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

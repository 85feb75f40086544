package command

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/helmright/helmright/pkg/internal/inspect"
)

type writeValuesOptions struct {
	releases     releaseFlags
	pathTemplate string
	concurrency  int
}

func (o *writeValuesOptions) define() *cobra.Command {
	cmd := &cobra.Command{
		Short:   "Write each release's merged values to a file",
		Long:    "Write each release's merged values to a file that only you can read. Secrets are written as they are.",
		Example: "  helmright -e production write-values --output-file-template 'values/{{ .Release.Name }}.yaml'",
	}
	flags := cmd.Flags()
	o.releases.addValues(flags)
	flags.StringVar(&o.pathTemplate, "output-file-template", "{{ .State.BaseName }}-{{ .State.AbsPathSHA1 }}/{{ .Release.Name }}.yaml",
		"`template` of each file's path")
	addOfflineConcurrencyFlag(flags, &o.concurrency)
	return cmd
}

func (o *writeValuesOptions) run(ctx context.Context, s *session, _ []string) error {
	return s.withInspector(ctx, o.releases, func(in *inspect.Inspector) error { return in.WriteValues(ctx, o.pathTemplate, o.concurrency) })
}

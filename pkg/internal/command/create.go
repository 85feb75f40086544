package command

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/helmright/helmright/pkg/internal/inspect"
)

type createOptions struct {
	dir   string
	force bool
}

func (o *createOptions) define() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "[NAME]",
		Short: "Write the files of a new project",
		Long: `Create writes helmfile.yaml, environments/default.yaml and a folder for values files.
It writes them into the folder NAME, or else here. If one of them exists, it writes none.`,
		Example: "  helmright create shop",
		Args:    cobra.MaximumNArgs(1),
	}
	cmd.Flags().StringVarP(&o.dir, "output-dir", "o", "", "`folder` to write into, instead of NAME")
	cmd.Flags().BoolVar(&o.force, "force", false, "overwrite files that exist")
	return cmd
}

func (o *createOptions) run(_ context.Context, s *session, args []string) error {
	s.warnOfNoEffect()
	name := "."
	if len(args) > 0 {
		name = args[0]
		if strings.ContainsAny(name, `/\`) || !filepath.IsLocal(strings.TrimSpace(name)) {
			return fmt.Errorf("%q is not the name of a folder; give a path with --output-dir", name)
		}
	}
	return inspect.Create(cmp.Or(o.dir, name), o.force, s.log)
}

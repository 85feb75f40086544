package command

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/helmright/helmright/pkg/internal/source/download"
	"github.com/helmright/helmright/pkg/internal/spec"
)

func (a *app) reposCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "repos",
		Short: "Check every declared repository and cache its index",
		Long: `Other commands fetch what they need by themselves, so this is never required.
It leaves Helm's own list of repositories as it is.`,
		Example: `  # Fill the cache, then work from it
  helmright repos
  helmright diff --skip-refresh`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.refreshRepositories(cmd) },
	}
	a.addHelmArgsNotice(cmd)
	return cmd
}

func (a *app) refreshRepositories(cmd *cobra.Command) error {
	if err := a.loadFiles(cmd.Context(), cmd); err != nil {
		return err
	}
	repositories := a.charts().Declared()
	if len(repositories) == 0 {
		a.log.Info("No repository is declared.")
		return nil
	}
	rows := make([][]string, len(repositories))
	errs := fetchEach(repositories, 0, func(i int, repository spec.Repository) error {
		found, err := a.charts().Refresh(cmd.Context(), repository)
		if err != nil {
			found = "failed"
		}
		rows[i] = []string{repository.Name, download.Redact(repository.URL), found}
		return err
	})
	slices.SortFunc(rows, slices.Compare)
	a.console.Table([]string{"REPOSITORY", "URL", "RESULT"}, slices.CompactFunc(rows, slices.Equal))
	return errors.Join(errs...)
}

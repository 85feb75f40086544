package command

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/helmright/helmright/pkg/internal/source/download"
)

func (a *app) cacheCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "cache",
		Short: "Show or empty the cache of charts, indexes and git checkouts",
		// Without a RunE, cobra would answer a mistyped subcommand with help and success.
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(&cobra.Command{
		Use:   "info",
		Short: "Show where the cache is and how much it holds",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return a.showCache() },
	}, &cobra.Command{
		Use:   "cleanup",
		Short: "Empty the cache",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return a.emptyCache() },
	})
	return cmd
}

func (a *app) showCache() error {
	cache := a.openSources().cache
	files, size, err := cache.Usage()
	if err != nil {
		return err
	}
	dir := cmp.Or(cache.Dir, "none, as there is no home folder; set HELMRIGHT_CACHE_HOME")
	_, err = fmt.Fprintf(a.Out, "Cache directory: %s\nFiles: %d\nSize: %s\n", dir, files, download.Size(size))
	return err
}

func (a *app) emptyCache() error {
	cache := a.openSources().cache
	_, size, err := cache.Usage()
	if err != nil {
		return err
	}
	if err := cache.Clear(); err != nil {
		return err
	}
	a.log.Info(fmt.Sprintf("Removed %s from the cache.", download.Size(size)))
	return nil
}

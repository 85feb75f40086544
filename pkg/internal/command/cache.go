package command

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/helmright/helmright/pkg/internal/source/download"
)

type cacheOptions struct{}

func (o *cacheOptions) define() *cobra.Command {
	return &cobra.Command{
		Short: "Show or empty the cache of charts, indexes and git checkouts",
	}
}

func (o *cacheOptions) run(_ context.Context, s *session, _ []string) error {
	return s.cmd.Help()
}

type cacheInfoOptions struct{}

func (o *cacheInfoOptions) define() *cobra.Command {
	return &cobra.Command{Short: "Show where the cache is and how much it holds"}
}

func (o *cacheInfoOptions) run(_ context.Context, s *session, _ []string) error {
	cache := s.sources().cache
	files, size, err := cache.Usage()
	if err != nil {
		return err
	}
	dir := cmp.Or(cache.Dir, "none, as there is no home folder; set HELMRIGHT_CACHE_HOME")
	_, err = fmt.Fprintf(s.out, "Cache directory: %s\nFiles: %d\nSize: %s\n", dir, files, download.Size(size))
	return err
}

type cacheCleanupOptions struct{}

func (o *cacheCleanupOptions) define() *cobra.Command {
	return &cobra.Command{Short: "Empty the cache"}
}

func (o *cacheCleanupOptions) run(_ context.Context, s *session, _ []string) error {
	cache := s.sources().cache
	_, size, err := cache.Usage()
	if err != nil {
		return err
	}
	if err := cache.Clear(); err != nil {
		return err
	}
	s.log.Info(fmt.Sprintf("Removed %s from the cache.", download.Size(size)))
	return nil
}

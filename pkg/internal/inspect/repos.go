package inspect

import (
	"context"
	"errors"
	"slices"

	"github.com/helmright/helmright/pkg/internal/source/download"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// Repos checks every declared repository, and caches its index.
func (in *Inspector) Repos(ctx context.Context) error {
	repositories := in.Charts.Declared()
	if len(repositories) == 0 {
		in.Log.Info("No repository is declared.")
		return nil
	}
	rows := make([][]string, len(repositories))
	errs := inParallel(repositories, 0, func(i int, repository spec.Repository) error {
		found, err := in.Charts.Refresh(ctx, repository)
		if err != nil {
			found = "failed"
		}
		rows[i] = []string{repository.Name, download.Redact(repository.URL), found}
		return err
	})
	slices.SortFunc(rows, slices.Compare)
	in.Console.Table([]string{"REPOSITORY", "URL", "RESULT"}, slices.CompactFunc(rows, slices.Equal))
	return errors.Join(errs...)
}

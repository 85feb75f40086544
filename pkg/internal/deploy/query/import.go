package query

import (
	"context"

	"github.com/helmright/helmright/pkg/internal/deploy/importer"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// Import writes a release file for the installed releases among those that FromCluster has selected.
// repositories are searched for their charts.
func (q *Querier) Import(ctx context.Context, state *spec.State, dir string, repositories []spec.Repository) ([]importer.Row, error) {
	client, err := q.Clients(state.Context)
	if err != nil {
		return nil, err
	}
	var ids []spec.ID
	for _, release := range state.Selected {
		if release.Installed {
			ids = append(ids, release.ID)
		}
	}
	im := &importer.Importer{
		Client: client, Charts: q.Charts, Masker: q.Masker, Log: q.Log, Dir: dir, Repositories: repositories, KubeContext: state.Context,
	}
	return im.Import(ctx, ids)
}

// PrintImported prints a table of what became of each release.
func (q *Querier) PrintImported(imported []importer.Row) {
	rows := make([][]string, len(imported))
	for i, row := range imported {
		result := "left out"
		if row.Imported {
			result = "imported"
		}
		rows[i] = []string{row.Namespace + "/" + row.Name, result, row.Version, row.Chart}
	}
	q.Console.Table([]string{"RELEASE", "RESULT", "VERSION", "CHART"}, rows)
}

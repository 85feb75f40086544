package inspect

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/helmright/helmright/pkg/internal/spec"
)

// DAGRow is a release in the order of a run.
type DAGRow struct {
	// Group counts from 1. A release waits only for releases of lower groups.
	Group   int      `json:"group"`
	Release string   `json:"release"`
	Needs   []string `json:"needs"`
}

// DAG lists the selected releases in groups, each after those that it waits for.
func (in *Inspector) DAG() ([]DAGRow, error) {
	groups, err := spec.Layers(in.Files.Selected)
	var rows []DAGRow
	for i, group := range groups {
		for _, release := range group {
			needs := make([]string, len(release.Needs))
			for j, need := range release.Needs {
				needs[j] = in.Masker.MaskName(need.String())
			}
			rows = append(rows, DAGRow{Group: i + 1, Release: in.Masker.MaskName(release.String()), Needs: needs})
		}
	}
	return rows, err
}

// PrintDAG prints the order as helmfile does.
func (in *Inspector) PrintDAG(order []DAGRow) {
	rows := [][]string{{"GROUP", "RELEASE", "DEPENDENCIES"}}
	for _, row := range order {
		rows = append(rows, []string{strconv.Itoa(row.Group), row.Release, strings.Join(row.Needs, ", ")})
	}
	fmt.Fprint(in.Out, paddedColumns(rows, " "))
}

package inspect

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// listRow has the shape of helmfile's, which scripts read.
type listRow struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	Enabled   bool   `json:"enabled"`
	Installed bool   `json:"installed"`
	Labels    string `json:"labels"`
	Chart     string `json:"chart"`
	Version   string `json:"version"`
	// Environment is our own addition.
	Environment string `json:"environment"`
}

// List prints the releases that match the selectors in each environment, as a table or as JSON.
func List(environments []*Inspector, asJSON bool) error {
	var rows []listRow
	for _, in := range environments {
		own, err := in.listRows()
		if err != nil {
			return err
		}
		rows = append(rows, own...)
	}
	out := environments[0].Out
	if asJSON {
		return json.NewEncoder(out).Encode(rows)
	}
	cells := [][]string{{"NAME", "NAMESPACE", "ENABLED", "INSTALLED", "LABELS", "CHART", "VERSION"}}
	for _, row := range rows {
		cells = append(cells, []string{
			row.Name, row.Namespace, strconv.FormatBool(row.Enabled), strconv.FormatBool(row.Installed), row.Labels, row.Chart, row.Version,
		})
	}
	if len(environments) > 1 {
		cells[0] = append(cells[0], "ENVIRONMENT")
		for i, row := range rows {
			cells[i+1] = append(cells[i+1], row.Environment)
		}
	}
	_, err := fmt.Fprint(out, paddedColumns(cells, "\t"))
	return err
}

func (in *Inspector) listRows() ([]listRow, error) {
	if err := in.useLockedVersions(in.Files.Matched); err != nil {
		return nil, err
	}
	rows := make([]listRow, len(in.Files.Matched))
	for i, release := range in.Files.Matched {
		var labels []string
		for _, key := range slices.Sorted(maps.Keys(release.Labels)) {
			labels = append(labels, key+":"+in.showSource(release.Labels[key]))
		}
		rows[i] = listRow{
			Name: in.Masker.MaskName(release.Name), Namespace: in.Masker.MaskName(release.Namespace), Enabled: release.Enabled,
			Installed: release.Installed, Environment: in.Files.Environment,
			Labels: strings.Join(labels, ","), Chart: in.showSource(in.Files.WrittenChart(release)), Version: release.Chart.Version,
		}
	}
	slices.SortStableFunc(rows, func(x, y listRow) int {
		return cmp.Or(cmp.Compare(x.Namespace, y.Namespace), cmp.Compare(x.Name, y.Name))
	})
	return rows, nil
}

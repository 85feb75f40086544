package inspect

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/helmright/helmright/pkg/internal/spec"
)

// ShowDAG prints the selected releases in groups, each after those that it waits for.
func (in *Inspector) ShowDAG() error {
	groups, err := spec.Layers(in.Files.Selected)
	if err != nil {
		return err
	}
	rows := [][]string{{"GROUP", "RELEASE", "DEPENDENCIES"}}
	for i, group := range groups {
		for _, release := range group {
			needs := make([]string, len(release.Needs))
			for j, need := range release.Needs {
				needs[j] = in.Masker.MaskName(need.String())
			}
			rows = append(rows, []string{strconv.Itoa(i + 1), in.Masker.MaskName(release.String()), strings.Join(needs, ", ")})
		}
	}
	_, err = fmt.Fprint(in.Out, paddedColumns(rows, " "))
	return err
}

package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

const megabyte = 1000 * 1000

// row is one line of the result.
type row struct {
	label string
	ours  sample
	// theirs is helmfile's or Helm's run, if there was one.
	theirs *sample
	// figure is what is held against the goal. It is empty if the row has no goal, or helmfile was not there to compare.
	figure, goal string
	met          bool
}

// compare adds a row for the same run of each tool, with the factor by which helmright is meant to be faster.
func (b *bench) compare(label string, factor float64, run func(i int, t tool) (sample, error)) error {
	return b.compareTools(b.tools, label, factor, run)
}

// compareOnce is compare for a run that cannot be repeated, or would take too long.
func (b *bench) compareOnce(label string, factor float64, run func(i int, t tool) (sample, error)) error {
	tools := slices.Clone(b.tools)
	for i := range tools {
		tools[i].repeat = 1
	}
	return b.compareTools(tools, label, factor, run)
}

func (b *bench) compareTools(tools []tool, label string, factor float64, run func(i int, t tool) (sample, error)) error {
	r := row{label: label, goal: fmt.Sprintf("%gx faster", factor)}
	for i, t := range tools {
		s, err := b.median(t, label, func() (sample, error) { return run(i, t) })
		if err != nil {
			return err
		}
		if i == 0 {
			r.ours = s
			continue
		}
		ratio := s.Time.Seconds() / r.ours.Time.Seconds()
		r.theirs, r.figure, r.met = &s, fmt.Sprintf("%.1fx faster", ratio), ratio >= factor
	}
	b.rows = append(b.rows, r)
	return nil
}

func printTable(out io.Writer, rows []row) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nWORKLOAD\tHELMRIGHT\tMEMORY\tREQUESTS\tOTHER\tMEMORY\tREQUESTS\tRESULT\tGOAL\tMET")
	for _, r := range rows {
		verdict := map[bool]string{true: "yes", false: "NO"}[r.met]
		if r.figure == "" || r.goal == "" {
			verdict = ""
		}
		cells := append(append([]string{r.label}, r.ours.cells()...), r.theirs.cells()...)
		cells = append(cells, r.figure, r.goal, verdict)
		for i, cell := range cells {
			if cell == "" {
				cells[i] = "-"
			}
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	fmt.Fprintln(table, "\nOTHER is helmfile, unless the row names Helm.")
	fmt.Fprintln(table, "Memory is the peak of the largest single process; helmfile runs several at once. "+
		"Requests are counted by the API server.")
	return table.Flush()
}

func (s *sample) cells() []string {
	cells := make([]string, 3)
	if s != nil && s.Time > 0 {
		cells[0] = seconds(s.Time)
	}
	if s != nil && s.Memory > 0 {
		cells[1] = megabytes(s.Memory)
	}
	if s != nil && s.Requests > 0 {
		cells[2] = fmt.Sprint(s.Requests)
	}
	return cells
}

func seconds(d time.Duration) string { return fmt.Sprintf("%.2f s", d.Seconds()) }

func megabytes(bytes int64) string { return fmt.Sprintf("%d MB", bytes/megabyte) }

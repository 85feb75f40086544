package ui

import (
	"slices"
	"strings"
)

const (
	gutter = "  "
	// narrowestProse is the least width at which a column of sentences can be read.
	narrowestProse = 20
)

// grid is a table of one-line cells.
type grid struct {
	header []string
	rows   [][]cell
	// prose says that the last column holds sentences. On a terminal they are
	// wrapped, or put under their row if the other columns leave no room.
	prose bool
}

type cell struct {
	text  string
	style style
}

func (g grid) widths() []int {
	widths := make([]int, len(g.header))
	for i, title := range g.header {
		widths[i] = columns.StringWidth(title)
		for _, row := range g.rows {
			widths[i] = max(widths[i], columns.StringWidth(row[i].text))
		}
	}
	return widths
}

// lastStart is the number of characters before the last column.
func (g grid) lastStart() int {
	start := 0
	for _, width := range g.widths()[:len(g.header)-1] {
		start += width + len(gutter)
	}
	return start
}

// without returns the grid less one column.
func (g grid) without(title string) grid {
	i := slices.Index(g.header, title)
	less := grid{header: slices.Concat(g.header[:i], g.header[i+1:]), prose: g.prose}
	for _, row := range g.rows {
		less.rows = append(less.rows, slices.Concat(row[:i], row[i+1:]))
	}
	return less
}

func (g grid) render(screen Screen) string {
	if len(g.header) == 0 {
		return ""
	}
	widths, last := g.widths(), len(g.header)-1
	start, width := g.lastStart(), screen.width()
	wrapped := g.prose && width > 0 && start+widths[last] > width
	below := wrapped && width-start < narrowestProse
	titles := make([]cell, len(g.header))
	for i, title := range g.header {
		titles[i] = cell{title, bold}
	}
	if below {
		titles[last].text, start = "", 2*len(gutter)
	}
	var table strings.Builder
	for _, row := range slices.Concat([][]cell{titles}, g.rows) {
		var more []string
		if wrapped {
			row, more = wrapLast(row, width-start, below)
		}
		table.WriteString(renderRow(row, widths, screen))
		for _, line := range more {
			table.WriteString(strings.Repeat(" ", start) + line + "\n")
		}
	}
	return table.String()
}

// wrapLast returns the row with what stays of its last cell, and the lines that follow it.
func wrapLast(row []cell, width int, below bool) ([]cell, []string) {
	row, last := slices.Clone(row), len(row)-1
	lines := Wrap(row[last].text, max(width, narrowestProse))
	row[last].text = ""
	if !below && len(lines) > 0 {
		row[last].text, lines = lines[0], lines[1:]
	}
	return row, lines
}

func renderRow(row []cell, widths []int, screen Screen) string {
	var line strings.Builder
	for i, c := range row {
		line.WriteString(screen.paint(c.style, c.text))
		line.WriteString(strings.Repeat(" ", widths[i]-columns.StringWidth(c.text)) + gutter)
	}
	return strings.TrimRight(line.String(), " ") + "\n"
}

package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/helmright/helmright/pkg/internal/redact"
	"github.com/helmright/helmright/pkg/internal/ui/diff"
	"github.com/helmright/helmright/pkg/report"
)

// ComparisonForms lists the names of the forms that a comparison has.
func ComparisonForms() []string { return []string{string(Table), string(JSON), string(Markdown)} }

// Comparison prints a comparison, which is masked already, to standard output.
func (c *Console) Comparison(document report.Comparison) error {
	c.Close()
	text, err := comparison{document}.render(c.options.Form, c.options.Out)
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.write(c.out, text)
}

// WriteComparisonFile writes a comparison in the form that the path's ending names.
func (c *Console) WriteComparisonFile(document report.Comparison, path string) error {
	form, err := FormOfFile(path)
	if err != nil {
		return err
	}
	text, err := comparison{document}.render(form, Screen{})
	if err != nil {
		return err
	}
	return c.writeFile(path, text)
}

// comparison puts a report.Comparison into words.
type comparison struct{ report.Comparison }

func (c comparison) render(form Form, screen Screen) (string, error) {
	switch form {
	case JSON:
		c.SchemaVersion = report.SchemaVersion
		return indentedJSON(c.Comparison)
	case Markdown:
		return c.markdown(), nil
	default:
		return c.text(screen), nil
	}
}

// sides names the two sides by what sets them apart.
func (c comparison) sides() (from, to string) {
	if c.From.Ref != "" {
		return oneLine(c.From.Ref), "working tree"
	}
	return oneLine(c.From.Environment), oneLine(c.To.Environment)
}

// text gives the diffs, and then the table, so that the table is on the last screen.
func (c comparison) text(screen Screen) string {
	var text strings.Builder
	diffs := NewConsole(&text, &text, redact.New(), Options{Out: screen})
	from, to := c.sides()
	g := grid{header: []string{"RELEASE", from, to, "DIFFERENCE"}, prose: true}
	for _, release := range c.Releases {
		row := c.row(release)
		if release.Diff != "" {
			diffs.Diff(fmt.Sprintf("%s (- is %s, + is %s)", row[0], from, to), release.Diff)
		}
		g.rows = append(g.rows, each(row, func(text string) cell { return cell{text: text} }))
	}
	if text.Len() > 0 {
		text.WriteString("\n")
	}
	if len(g.rows) > 0 {
		text.WriteString(g.render(screen) + "\n")
	}
	return text.String() + screen.wrap(c.totals()) + "\n"
}

func (c comparison) markdown() string {
	from, to := c.sides()
	text := fmt.Sprintf("### helmright compare: %s → %s\n\n**%s**\n", inline(from), inline(to), inline(c.totals()))
	var rows []string
	var urgencies []int
	var blocks []block
	for _, release := range c.Releases {
		row := c.row(release)
		rows = append(rows, markdownRow(row))
		urgencies = append(urgencies,
			slices.Index([]report.Difference{report.Same, report.Differs, report.OnlyTo, report.OnlyFrom}, release.Difference))
		if _, sections := diff.Split(printable(release.Diff)); len(sections) > 0 {
			parts := each(sections, func(s diff.Section) string { return s.Text })
			blocks = append(blocks, block{summary: inline(row[0]) + ": " + inline(row[3]), language: "diff", parts: parts})
		}
	}
	if len(rows) > 0 {
		text += fitRows("\n"+markdownRow([]string{"Release", from, to, "Difference"})+"|---|---|---|---|\n", rows, urgencies, tableLimit)
	}
	return text + fitBlocks(blocks, markdownLimit-len(text))
}

// row gives a release's name, its chart's version on each side, and what differs.
func (c comparison) row(release report.ComparedRelease) []string {
	absent := &report.Declared{Version: "-"}
	return each([]string{
		qualified(cmp.Or(release.To, release.From).Namespace, release.Name),
		cmp.Or(release.From, absent).Version, cmp.Or(release.To, absent).Version, c.difference(release),
	}, oneLine)
}

func (c comparison) difference(release report.ComparedRelease) string {
	from, to := c.sides()
	switch release.Difference {
	case report.Same:
		return "none"
	case report.OnlyFrom:
		return "only in " + from + c.where(release, release.From)
	case report.OnlyTo:
		return "only in " + to + c.where(release, release.To)
	}
	var parts []string
	if release.From.Chart != release.To.Chart {
		parts = append(parts, "chart "+release.From.Chart+" → "+release.To.Chart)
	} else if release.From.Version != release.To.Version {
		parts = append(parts, "chart version")
	}
	parts = appendCount(parts, len(release.Values), "value", "values")
	return strings.Join(appendCount(parts, len(release.Changes), "object", "objects"), ", ")
}

// where names the context of a release that would otherwise look like another.
func (c comparison) where(release report.ComparedRelease, declared *report.Declared) string {
	twin := slices.ContainsFunc(c.Releases, func(other report.ComparedRelease) bool {
		place := cmp.Or(other.To, other.From)
		return other.Name == release.Name && place.Namespace == declared.Namespace && place.Context != declared.Context
	})
	if twin && declared.Context != "" {
		return ", in context " + declared.Context
	}
	return ""
}

func (c comparison) totals() string {
	counts := map[report.Difference]int{}
	for _, release := range c.Releases {
		counts[release.Difference]++
	}
	from, to := c.sides()
	parts := appendCount(nil, counts[report.Differs], "differs", "differ")
	parts = appendCount(parts, counts[report.OnlyFrom], "only in "+from, "only in "+from)
	parts = appendCount(parts, counts[report.OnlyTo], "only in "+to, "only in "+to)
	line := cmp.Or(strings.Join(appendCount(parts, counts[report.Same], "is the same", "are the same"), ", "), "No releases")
	if c.From.Ref != "" {
		line += fmt.Sprintf(" (environment %s, base commit %.12s)", c.To.Environment, c.From.Commit)
	}
	return oneLine(line)
}

func appendCount(parts []string, count int, one, many string) []string {
	switch count {
	case 0:
		return parts
	case 1:
		return append(parts, "1 "+one)
	}
	return append(parts, fmt.Sprintf("%d %s", count, many))
}

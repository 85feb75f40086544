package ui

import (
	"fmt"
	"strings"
)

// Section is a heading and the lines below it.
type Section struct {
	Heading string
	Lines   []string
}

// MarkdownList gives a table and then sections as markdown that fits a comment. It masks nothing.
func MarkdownList(header []string, rows [][]string, sections []Section) string {
	var text strings.Builder
	text.WriteString(markdownRow(header) + "|" + strings.Repeat("---|", len(header)) + "\n")
	table := fitRows(text.String(), each(rows, markdownRow), make([]int, len(rows)), tableLimit)
	var blocks []block
	for _, section := range sections {
		summary := fmt.Sprintf("<b>%s</b>", inline(section.Heading))
		blocks = append(blocks,
			block{summary: summary, language: "text", parts: onePart(printable(strings.Join(section.Lines, "\n"))), open: true})
	}
	return table + fitBlocks(blocks, markdownLimit-len(table))
}

package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/helmright/helmright/pkg/report"
)

// GitHub refuses a comment of more than 65,536 characters. These limits are in bytes, which are never fewer.
const (
	markdownLimit = 65000
	// tableLimit leaves most of the room to errors and diffs.
	tableLimit = 25000
	// longestCell bounds a name or a heading, before it is escaped.
	longestCell = 300
)

// asText keeps text from being read as markdown, HTML, a link or a mention.
// Unlike backslashes, character references work in table cells and HTML blocks alike.
var asText = strings.NewReplacer(
	"&", "&amp;", "<", "&lt;", ">", "&gt;", `\`, "&#92;", "`", "&#96;", "*", "&#42;", "_", "&#95;",
	"[", "&#91;", "]", "&#93;", "|", "&#124;", "~", "&#126;", "$", "&#36;",
	"://", "&#58;//", "www.", "www&#46;", "@", "@&#8203;", "#", "&#35;&#8203;",
)

func inline(text string) string { return asText.Replace(shorten(oneLine(text), longestCell)) }

// markdown gives a comment for a pull request: the totals, the table, the errors, then the folded diffs.
func markdown(r report.Report) string {
	text := fmt.Sprintf("### helmright %s\n\n**%s**\n", inline(r.Command), inline(totals(r))) + markdownTable(r)
	return text + fitBlocks(markdownBlocks(r), markdownLimit-len(text))
}

func markdownTable(r report.Report) string {
	if len(r.Releases) == 0 {
		return ""
	}
	name := namer(r)
	rows, order := make([]string, len(r.Releases)), make([]int, len(r.Releases))
	for i, release := range r.Releases {
		rows[i], order[i] = "| "+strings.Join(each(rowOf(name(release), release), inline), " | ")+" |\n", i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(urgency(r.Releases[b]), urgency(r.Releases[a])) })
	size, left := 0, 0
	for _, i := range order {
		if size += len(rows[i]); size > tableLimit {
			rows[i], left = "", left+1
		}
	}
	text := "\n| Release | Chart | Was | Action | Result | Rev | Time | Why |\n|---|---|---|---|---|--:|--:|---|\n" + strings.Join(rows, "")
	if left > 0 {
		text += fmt.Sprintf("\n_Rows left out to fit a comment: %d._\n", left)
	}
	return text
}

// urgency decides which rows stay when not all fit.
func urgency(release report.Release) int {
	switch {
	case release.Result == report.Failed:
		return 3
	case release.Action == report.Uninstall:
		return 2
	case release.Result != report.Unchanged:
		return 1
	}
	return 0
}

func markdownBlocks(r report.Report) []block {
	var failures, diffs, warnings []block
	if r.Error != "" {
		failures = append(failures, block{summary: "The run failed", language: "text", body: r.Error, open: true})
	}
	name := namer(r)
	for _, release := range r.Releases {
		title := inline(name(release)) + ": "
		if text := failure(release); text != "" {
			failures = append(failures, block{summary: title + string(release.Result), language: "text", body: text, open: true})
		}
		if release.Diff != "" {
			diffs = append(diffs, block{summary: title + countChanges(release), language: "diff", body: release.Diff})
		}
		if len(release.Warnings) > 0 {
			warnings = append(warnings, block{summary: title + "warnings", language: "text", body: strings.Join(release.Warnings, "\n")})
		}
	}
	return slices.Concat(failures, diffs, warnings)
}

// countChanges gives a text such as "1 added, 2 changed".
func countChanges(release report.Release) string {
	counts := map[report.ChangeType]int{}
	for _, change := range release.Changes {
		counts[change.Change]++
	}
	var parts []string
	add := func(count int, verb string) {
		if count > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", count, verb))
		}
	}
	add(counts[report.Add], "added")
	add(counts[report.Modify], "changed")
	add(counts[report.Remove], "removed")
	add(len(release.Drift), "drifted")
	return cmp.Or(strings.Join(parts, ", "), "diff")
}

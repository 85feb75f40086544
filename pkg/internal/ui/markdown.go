package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/helmright/helmright/pkg/internal/ui/diff"
	"github.com/helmright/helmright/pkg/report"
)

// GitHub refuses a comment of more than 65,536 characters. These limits are in bytes, which are never fewer.
const (
	markdownLimit = 65000
	// tableLimit leaves most of the room to errors and diffs.
	tableLimit = 25000
	// afterConsequences is the room that the consequences leave, however many they are.
	afterConsequences = 3000
	// longestCell bounds a name or a heading, before it is escaped.
	longestCell = 300
	// longestConsequence has room for a workload's name and two images with their digests.
	longestConsequence = 600
)

// asText keeps text from being read as markdown, HTML, a link or a mention.
// Unlike backslashes, character references work in table cells and HTML blocks alike.
var asText = strings.NewReplacer(
	"&", "&amp;", "<", "&lt;", ">", "&gt;", `\`, "&#92;", "`", "&#96;", "*", "&#42;", "_", "&#95;",
	"[", "&#91;", "]", "&#93;", "|", "&#124;", "~", "&#126;", "$", "&#36;",
	"://", "&#58;//", "www.", "www&#46;", "@", "@&#8203;", "#", "&#35;&#8203;",
)

func inline(text string) string { return asText.Replace(shorten(oneLine(text), longestCell)) }

// markdown gives a comment for a pull request: the totals, the consequences, the table, the errors, then the folded diffs.
func markdown(r report.Report) string {
	text := fmt.Sprintf("### helmright %s\n\n**%s**\n", inline(r.Command), inline(totals(r)))
	text += markdownConsequences(consequencesOf(r), markdownLimit-afterConsequences-len(text))
	text += markdownTable(r, min(tableLimit, (markdownLimit-len(text))/2))
	return text + fitBlocks(markdownBlocks(r), markdownLimit-len(text))
}

// markdownConsequences lists the consequences in at most room bytes. The mildest become a count.
func markdownConsequences(all []consequence, room int) string {
	if len(all) == 0 {
		return ""
	}
	var text strings.Builder
	text.WriteString("\n#### " + consequencesHeading + "\n\n")
	for i, c := range all {
		line := fmt.Sprintf("- **%s** %s\n", c.label, asText.Replace(shorten(c.text, longestConsequence)))
		if text.Len()+len(line) > room {
			return text.String() + "- Left out to fit a comment: " + countLabels(all[i:]) + "\n"
		}
		text.WriteString(line)
	}
	return text.String()
}

func markdownTable(r report.Report, room int) string {
	name := namer(r)
	if spansEnvironments(r) {
		// The totals count them.
		r.Releases = slices.DeleteFunc(slices.Clone(r.Releases), func(release report.Release) bool { return release.Result == report.Unchanged })
	}
	if len(r.Releases) == 0 {
		return ""
	}
	rows := each(r.Releases, func(release report.Release) string { return markdownRow(rowOf(name(release), release)) })
	const header = "\n| Release | Chart | Was | Action | Result | Rev | Time | Why |\n|---|---|---|---|---|--:|--:|---|\n"
	return fitRows(header, rows, each(r.Releases, urgency), room)
}

func markdownRow(cells []string) string {
	return "| " + strings.Join(each(cells, inline), " | ") + " |\n"
}

// fitRows gives a table with the most urgent rows that fit in room bytes, in their order.
func fitRows(header string, rows []string, urgencies []int, room int) string {
	order := make([]int, len(rows))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(urgencies[b], urgencies[a]) })
	size, left := 0, 0
	for _, i := range order {
		size += len(rows[i])
		if size > room {
			rows[i], left = "", left+1
		}
	}
	text := header + strings.Join(rows, "")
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
	var failures, warnings []block
	if r.Error != "" {
		failures = append(failures, block{summary: "The run failed", language: "text", parts: onePart(r.Error), open: true})
	}
	name := namer(r)
	for _, release := range r.Releases {
		title := inline(name(release)) + ": "
		if text := failure(release); text != "" {
			failures = append(failures, block{summary: title + string(release.Result), language: "text", parts: onePart(text), open: true})
		}
		if len(release.Warnings) > 0 {
			warnings = append(warnings, block{summary: title + "warnings", language: "text", parts: onePart(strings.Join(release.Warnings, "\n"))})
		}
	}
	return slices.Concat(failures, diffBlocks(r), warnings)
}

// diffParts gives a part for each object of a release's diff, the worst change first, and none
// for an object that changes only in its labels. Drift, which has no effects, stays ahead of them.
func diffParts(release report.Release) []string {
	effects := map[report.Change]report.Effects{}
	for _, change := range release.Changes {
		identity := report.Change{Kind: change.Kind, Namespace: change.Namespace, Name: change.Name, Change: change.Change}
		// Objects of two API groups may look alike here. Then neither is left out for the other's sake.
		effects[identity] |= cmp.Or(change.Effects, noEffect)
	}
	drift, changes := diff.Split(release.Diff)
	changes = slices.DeleteFunc(changes, func(s diff.Section) bool { return effects[s.Object] == report.LabelsOnly })
	rank := func(s diff.Section) report.Effects {
		return cmp.Or(effects[s.Object]&^report.LabelsOnly, noEffect).Worst()
	}
	slices.SortStableFunc(changes, func(a, b diff.Section) int { return cmp.Compare(rank(a), rank(b)) })
	parts := each(slices.Concat(drift, changes), func(s diff.Section) string { return onePart(s.Text)[0] })
	if len(drift) > 0 {
		parts[0] = diff.DriftMark + parts[0]
		if len(changes) > 0 {
			parts[len(drift)] = diff.ChangesMark + parts[len(drift)]
		}
	}
	return parts
}

// noEffect ranks after every effect.
const noEffect = report.LabelsOnly << 1

// countChanges gives a text such as "1 added, 2 changed".
func countChanges(release report.Release) string {
	counts := map[report.ChangeType]int{}
	labelsOnly := 0
	for _, change := range release.Changes {
		if change.Effects == report.LabelsOnly {
			labelsOnly++
		} else {
			counts[change.Change]++
		}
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
	add(labelsOnly, "with only labels changed (not shown)")
	add(len(release.Drift), "drifted")
	return cmp.Or(strings.Join(parts, ", "), "diff")
}

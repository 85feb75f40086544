package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/report"
)

// longestWhy keeps a row on one line of a log. The whole error is printed above the table.
const longestWhy = 120

var tableHeader = []string{"RELEASE", "CHART", "WAS", "ACTION", "RESULT", "REV", "TIME", "WHY"}

// expendable lists the columns that a narrow terminal loses, in that order.
var expendable = []string{"TIME", "REV", "CHART", "WAS"}

// results is the order of the totals.
var results = []report.Result{
	report.Succeeded, report.Planned, report.Failed, report.Blocked,
	report.Cancelled, report.Suspended, report.Unchanged,
}

var resultStyles = map[report.Result]style{
	report.Succeeded: green, report.Planned: cyan, report.Failed: red,
	report.Blocked: yellow, report.Cancelled: yellow, report.Suspended: yellow, report.Unchanged: faint,
}

// table gives a row for each release, then the totals.
func table(r report.Report, screen Screen) string {
	if len(r.Releases) == 0 {
		if r.Error != "" {
			return ""
		}
		return totals(r) + "\n"
	}
	g := grid{header: tableHeader, prose: true}
	name := namer(r)
	for _, release := range r.Releases {
		var row []cell
		for _, text := range rowOf(name(release), release) {
			row = append(row, cell{text: text})
		}
		row[slices.Index(tableHeader, "RESULT")].style = resultStyles[release.Result]
		g.rows = append(g.rows, row)
	}
	for _, title := range expendable {
		if width := screen.width(); width > 0 && g.lastStart()-len(gutter) > width {
			g = g.without(title)
		}
	}
	return g.render(screen) + "\n" + screen.wrap(totals(r)) + "\n"
}

// rowOf gives the cells under tableHeader.
func rowOf(name string, release report.Release) []string {
	version := release.Version
	if release.VersionBefore != "" && version != "" && release.VersionBefore != version {
		version = release.VersionBefore + " → " + version
	}
	revision, took := "-", "-"
	if release.Revision > 0 {
		revision = strconv.Itoa(release.Revision)
	}
	if release.Seconds > 0 && release.Result != report.Unchanged && release.Result != report.Planned {
		took = duration(time.Duration(release.Seconds * float64(time.Second)))
	}
	return []string{
		name, oneLine(cmp.Or(version, release.VersionBefore, "-")), oneLine(cmp.Or(release.StatusBefore, "-")),
		string(release.Action), string(release.Result), revision, took, why(release),
	}
}

// why is the error, or else the reason, on one line.
func why(release report.Release) string {
	first, rest, _ := strings.Cut(strings.TrimSpace(cmp.Or(release.Error, release.Reason)), "\n")
	if strings.HasSuffix(strings.TrimSpace(first), ":") {
		first += " " + rest
	} else if rest != "" {
		first += " …"
	}
	// The error says so only at its end, which a table cuts off.
	if release.RolledBackTo > 0 {
		first = "rolled back: " + first
	}
	return shorten(oneLine(first), longestWhy)
}

// namer returns a function that names a release: with its context if its environment has several, and with that if the report has.
func namer(r report.Report) func(report.Release) string {
	byEnvironment := map[string][]report.Release{}
	for _, release := range r.Releases {
		byEnvironment[release.Environment] = append(byEnvironment[release.Environment], release)
	}
	severalContexts := map[string]bool{}
	for environment, releases := range byEnvironment {
		severalContexts[environment] = len(contexts(report.Report{Releases: releases})) > 1
	}
	return func(release report.Release) string {
		name := qualified(release.Namespace, release.Name)
		if severalContexts[release.Environment] {
			name = qualified(release.Context, name)
		}
		if len(byEnvironment) > 1 {
			name = spec.NameIn(release.Environment, name)
		}
		return oneLine(name)
	}
}

func spansEnvironments(r report.Report) bool {
	return slices.ContainsFunc(r.Releases, func(release report.Release) bool { return release.Environment != r.Releases[0].Environment })
}

func qualified(scope, name string) string {
	if scope == "" {
		return name
	}
	return scope + "/" + name
}

func contexts(r report.Report) []string {
	var names []string
	for _, release := range r.Releases {
		if release.Context != "" {
			names = append(names, release.Context)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// totals gives a line such as "1 succeeded, 1 failed (environment production, context prod-eu)".
func totals(r report.Report) string {
	counts := map[report.Result]int{}
	for _, release := range r.Releases {
		counts[release.Result]++
	}
	var parts, where []string
	for _, result := range results {
		if counts[result] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[result], result))
		}
	}
	if r.Environment != "" {
		where = append(where, "environment "+r.Environment)
	}
	if names := contexts(r); len(names) == 1 {
		where = append(where, "context "+names[0])
	} else if len(names) > 1 {
		where = append(where, fmt.Sprintf("%d contexts", len(names)))
	}
	line := cmp.Or(strings.Join(parts, ", "), "No releases")
	if len(where) > 0 {
		line += " (" + strings.Join(where, ", ") + ")"
	}
	if r.Run != "" && slices.ContainsFunc(r.Releases, wasWritten) {
		line += ", run " + r.Run
	}
	return oneLine(line)
}

// wasWritten reports whether the release's action was at least begun.
func wasWritten(release report.Release) bool {
	begun := (release.Result == report.Failed || release.Result == report.Cancelled) && release.Seconds > 0
	return release.Action != report.None && (release.Result == report.Succeeded || begun)
}

// failure gives a release's whole error, then what the cluster says about each object at fault.
func failure(release report.Release) string {
	var lines []string
	if release.Error != "" {
		lines = append(lines, strings.TrimRight(release.Error, "\n"))
	}
	for _, trouble := range release.Diagnosis {
		object := oneLine(trouble.Kind + " " + qualified(trouble.Namespace, trouble.Name))
		lines = append(lines, strings.TrimSuffix(object+": "+trouble.Summary, ": "))
		lines = appendList(lines, "Conditions", trouble.Conditions)
		lines = appendList(lines, "Containers", trouble.Containers)
		lines = appendList(lines, "Events", trouble.Events)
		lines = appendList(lines, "Logs", trouble.Logs)
	}
	return strings.Join(lines, "\n")
}

func appendList(lines []string, title string, items []string) []string {
	if len(items) > 0 {
		lines = append(lines, "  "+title+":")
	}
	for _, item := range items {
		lines = append(lines, "    "+strings.ReplaceAll(strings.TrimRight(item, "\n"), "\n", "\n    "))
	}
	return lines
}

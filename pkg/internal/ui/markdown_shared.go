package ui

import (
	"regexp"
	"slices"
	"strings"

	"github.com/helmright/helmright/pkg/internal/phrase"
	"github.com/helmright/helmright/pkg/report"
)

// namesInSummary is how many of the releases that share a diff its heading names.
const namesInSummary = 5

// diffBlocks gives a block for each diff. Releases of one name in several environments share one if only their namespaces differ.
func diffBlocks(r report.Report) []block {
	type key struct{ release, diff string }
	name := namer(r)
	places := map[key]int{}
	var groups [][]report.Release
	for _, release := range r.Releases {
		if release.Diff == "" {
			continue
		}
		shared := key{release.Name, withoutNamespace(release)}
		at, seen := places[shared]
		if seen && !slices.ContainsFunc(groups[at], func(other report.Release) bool { return other.Environment == release.Environment }) {
			groups[at] = append(groups[at], release)
			continue
		}
		places[shared] = len(groups)
		groups = append(groups, []report.Release{release})
	}
	return each(groups, func(group []report.Release) block {
		names := each(group, func(release report.Release) string { return inline(name(release)) })
		return block{summary: phrase.List(names, namesInSummary) + ": " + countChanges(group[0]), language: "diff", parts: diffParts(group[0])}
	})
}

// namesNamespace matches the start of an object's heading, and a line that gives a namespace.
var namesNamespace = regexp.MustCompile(`(?m)^(?:[a-z0-9-]+, |[-+ ]\s*namespace: "?[a-z0-9-]+"?$)`)

// withoutNamespace gives the diff without the release's namespace, where that only says where an object is.
func withoutNamespace(release report.Release) string {
	return namesNamespace.ReplaceAllStringFunc(release.Diff, func(match string) string {
		if match == release.Namespace+", " {
			return "\x00, "
		}
		if key, value, _ := strings.Cut(match, ": "); strings.Trim(value, `"`) == release.Namespace {
			return key + ": \x00"
		}
		return match
	})
}

package charts

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/Masterminds/semver/v3"
	"github.com/agnivade/levenshtein"
)

// suggestions is how many near versions or names an error lists.
const suggestions = 5

// versionList is the versions of one chart. They are parsed only if a range needs it.
type versionList struct {
	names []string

	parse       sync.Once
	newestFirst []*semver.Version
}

func (l *versionList) sorted() []*semver.Version {
	l.parse.Do(func() {
		for _, name := range l.names {
			if version, err := semver.NewVersion(name); err == nil {
				l.newestFirst = append(l.newestFirst, version)
			}
		}
		slices.SortStableFunc(l.newestFirst, func(a, b *semver.Version) int { return b.Compare(a) })
	})
	return l.newestFirst
}

var startsWithV = regexp.MustCompile(`^[\s<>=~^]*v\d`)

// ofCharts narrows a registry's tags to strict versions, as Helm does: the same repository may hold images, as v1.4.0 or 2024.01.15.
// A v may lead if it does in the wanted version or range.
func (l *versionList) ofCharts(wanted string) *versionList {
	prefix := ""
	if startsWithV.MatchString(wanted) {
		prefix = "v"
	}
	return &versionList{names: slices.DeleteFunc(slices.Clone(l.names), func(name string) bool {
		_, err := semver.StrictNewVersion(strings.TrimPrefix(name, prefix))
		return err != nil
	})}
}

// pick returns wanted if that is a version's very name, and else the newest version within it.
func (l *versionList) pick(wanted string, devel bool) (string, error) {
	if wanted != "" && slices.Contains(l.names, wanted) {
		return wanted, nil
	}
	if len(l.sorted()) == 0 {
		return "", errors.New("it has no valid version of the chart")
	}
	within, err := parseRange(wanted, devel)
	if err != nil {
		return "", fmt.Errorf("%q is neither a version nor a range (newest: %s)", wanted, l.nearest(""))
	}
	for _, version := range l.sorted() {
		if within.Check(version) && isWantedBuild(version, wanted) {
			return version.Original(), nil
		}
	}
	if wanted == "" {
		return "", fmt.Errorf("it has only prereleases (newest: %s); name one, or set `devel: true`", l.nearest(""))
	}
	return "", fmt.Errorf("no version matches %q (nearest: %s)", wanted, l.nearest(wanted))
}

// parseRange follows Helm: devel lets prereleases in only where no version is given.
func parseRange(wanted string, devel bool) (*semver.Constraints, error) {
	if wanted == "" && devel {
		wanted = ">=0.0.0-0"
	}
	return semver.NewConstraint(cmp.Or(wanted, "*"))
}

// satisfies tells whether a version is the wanted one or within the wanted range. Any is, if none is given.
func satisfies(version, wanted string) bool {
	if wanted == "" || version == wanted {
		return true
	}
	parsed, versionErr := semver.NewVersion(version)
	within, rangeErr := semver.NewConstraint(wanted)
	return versionErr == nil && rangeErr == nil && within.Check(parsed) && isWantedBuild(parsed, wanted)
}

// isWantedBuild is false if wanted is a version with +build, and version is another build. Ranges take no notice of builds.
func isWantedBuild(version *semver.Version, wanted string) bool {
	if !strings.Contains(wanted, "+") {
		return true
	}
	exact, err := semver.NewVersion(strings.Trim(wanted, "= "))
	return err != nil || exact.Metadata() == version.Metadata()
}

var firstNumbers = regexp.MustCompile(`\d+(\.\d+){0,2}`)

// nearest lists the versions around the first one that a range names, or else the newest.
func (l *versionList) nearest(wanted string) string {
	versions := l.sorted()
	start := 0
	if target, err := semver.NewVersion(firstNumbers.FindString(wanted)); err == nil {
		place, _ := slices.BinarySearchFunc(versions, target, func(v, target *semver.Version) int { return target.Compare(v) })
		start = max(0, min(place-suggestions/2, len(versions)-suggestions))
	}
	var names []string
	for _, version := range versions[start:min(start+suggestions, len(versions))] {
		names = append(names, version.Original())
	}
	return strings.Join(names, ", ")
}

func nearestNames(names []string, wanted string) []string {
	distance := map[string]int{}
	for _, name := range names {
		distance[name] = levenshtein.ComputeDistance(name, wanted)
	}
	names = slices.Compact(slices.SortedFunc(slices.Values(names), func(a, b string) int {
		return cmp.Or(cmp.Compare(distance[a], distance[b]), cmp.Compare(a, b))
	}))
	return names[:min(len(names), suggestions)]
}

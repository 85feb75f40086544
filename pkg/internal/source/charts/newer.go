package charts

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/helmright/helmright/pkg/internal/spec"
)

// Level is the largest part of a version that an update may change.
type Level string

// The levels.
const (
	Patch Level = "patch"
	Minor Level = "minor"
	Major Level = "major"
)

// UpdatePolicy says which newer versions count.
type UpdatePolicy struct {
	Level Level
	// Devel lets prereleases count for a chart that is not on one.
	Devel bool
}

func (p UpdatePolicy) allows(current, next *semver.Version) bool {
	switch {
	case !next.GreaterThan(current), next.Prerelease() != "" && !p.Devel && current.Prerelease() == "":
		return false
	// Below 1.0.0, a new minor version may break anything.
	case next.Major() != current.Major(), next.Major() == 0 && next.Minor() != current.Minor():
		return p.Level == Major
	case next.Minor() != current.Minor():
		return p.Level != Patch
	}
	return true
}

// Pinning is how a reference names its chart's version.
type Pinning int

// The ways to name a version.
const (
	// ByRange includes a reference with no version.
	ByRange Pinning = iota
	ByVersion
	// ByTag is a tag in the chart's name.
	ByTag
	ByDigest
)

// Newer describes a chart that has a newer version.
type Newer struct {
	Current, Latest string
	Pinning         Pinning
	// InRange is the newest version that a range allows, if that is newer than Current.
	InRange string
}

// FindNewer returns nil if the chart is up to date, or has no versions to compare: a folder,
// a remote source, an archive's URL, or a digest or tag that is no version.
func (r *Resolver) FindNewer(ctx context.Context, ref spec.ChartRef, policy UpdatePolicy) (*Newer, error) {
	newer, err := r.findNewer(ctx, ref, policy)
	if err != nil {
		return nil, describe(ref, err)
	}
	return newer, nil
}

func (r *Resolver) findNewer(ctx context.Context, ref spec.ChartRef, policy UpdatePolicy) (*Newer, error) {
	if ref.Path != "" || spec.IsRemote(ref.Name) {
		return nil, nil
	}
	q, err := r.requestFor(ctx, ref)
	if err != nil || q.direct {
		return nil, err
	}
	available, err := r.availableVersions(ctx, q)
	if err != nil || available.versions == nil {
		return nil, err
	}
	newer := &Newer{Current: available.wanted, Pinning: available.pinning}
	if newer.Pinning == ByRange {
		if newer.Current, err = r.currentInRange(ctx, ref, available); err != nil {
			return nil, err
		}
	}
	current, err := semver.NewVersion(newer.Current)
	if err != nil {
		return nil, nil
	}
	for _, next := range available.versions.sorted() {
		if !policy.allows(current, next) {
			continue
		}
		if newer.Latest == "" {
			newer.Latest = next.Original()
		}
		if newer.Pinning == ByRange && newer.InRange == "" && isWithin(next.Original(), ref) {
			newer.InRange = next.Original()
		}
	}
	if newer.Latest == "" {
		return nil, nil
	}
	return newer, nil
}

// versionChoice holds a chart's published versions, and the version or range that a release asks for.
type versionChoice struct {
	// versions is nil if what is asked for cannot be compared with them.
	versions *versionList
	wanted   string
	pinning  Pinning
}

func (r *Resolver) availableVersions(ctx context.Context, q request) (versionChoice, error) {
	if q.access.isOCI() {
		return withArtifact(ctx, r, q, r.availableTags)
	}
	index, err := r.catalog(ctx, q.access, q.freshness)
	if err != nil {
		return versionChoice{}, err
	}
	if index[q.chart] == nil {
		_, err := index.find(q.chart, "", true)
		return versionChoice{}, fmt.Errorf("asked %s: %w", q.access.URL, err)
	}
	o := versionChoice{versions: &index[q.chart].versions, wanted: q.version}
	// To Helm, 1.2 is a range, unless the index has a version of that very name.
	if _, err := semver.StrictNewVersion(strings.TrimPrefix(q.version, "v")); err == nil || slices.Contains(o.versions.names, q.version) {
		o.pinning = ByVersion
	}
	return o, nil
}

func (r *Resolver) availableTags(ctx context.Context, a artifact) (o versionChoice, err error) {
	o.wanted = strings.ReplaceAll(a.version, "_", "+")
	_, versionErr := semver.NewVersion(o.wanted)
	_, rangeErr := parseRange(o.wanted, false)
	switch {
	case versionErr != nil && (rangeErr != nil || a.digest != ""):
		return o, nil
	case a.digest != "":
		o.pinning = ByDigest
	case strings.Contains(a.request.chart, ":"):
		o.pinning = ByTag
	case versionErr == nil:
		o.pinning = ByVersion
	}
	tags, err := r.versionsOf(ctx, a)
	if err != nil {
		return o, err
	}
	o.versions = tags.ofCharts(o.wanted)
	return o, nil
}

// currentInRange returns the locked version, or else the newest in the range.
func (r *Resolver) currentInRange(ctx context.Context, ref spec.ChartRef, o versionChoice) (string, error) {
	version, err := r.lockedVersion(ctx, ref)
	if err != nil || version != ref.Version {
		return version, err
	}
	return o.versions.pick(o.wanted, ref.Devel)
}

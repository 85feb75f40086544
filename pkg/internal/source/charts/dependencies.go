package charts

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	"helm.sh/helm/v3/pkg/chart"

	"github.com/helmright/helmright/pkg/internal/source/download"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// completeFolder gives a chart the subcharts that `helm dependency build` would leave it with.
func (r *Resolver) completeFolder(
	ctx context.Context, parent *chart.Chart, ref spec.ChartRef, parents []os.FileInfo,
) (*chart.Chart, error) {
	vendored := vendoredIn(parent)
	wanted, err := eachDependency(parent, func(i int, dep *chart.Dependency) (chart.Dependency, error) {
		version, err := r.lockedDependency(ref, parent, i)
		return chart.Dependency{Name: dep.Name, Repository: dep.Repository, Version: version}, err
	})
	if err != nil {
		return nil, err
	}
	chosen, err := eachDependency(parent, func(i int, _ *chart.Dependency) (*chart.Chart, error) {
		return r.chooseSubchart(ctx, ref, wanted[i], r.unambiguous(ref, vendored, wanted[i], wanted), parents)
	})
	if err != nil {
		return nil, err
	}
	dropped := r.outdated(ref, vendored, chosen)
	var added []*chart.Chart
	for _, sub := range chosen {
		if !slices.Contains(parent.Dependencies(), sub) && !containsChart(added, sub) {
			added = append(added, sub)
		}
	}
	if len(added)+len(dropped) > 0 {
		files := slices.DeleteFunc(filesOf(parent), func(file File) bool {
			entry, _ := entryOf(file.Name)
			return dropped[entry]
		})
		if parent, err = r.loadFiles(ctx, withSubcharts(files, added)); err != nil {
			return nil, err
		}
	}
	return r.bindDependencies(ctx, parent, chosen)
}

// maxParallelDependencies bounds the dependencies of one chart that are fetched at once.
const maxParallelDependencies = 16

// eachDependency works on a chart's dependencies in parallel, and reports every failure.
func eachDependency[T any](parent *chart.Chart, work func(int, *chart.Dependency) (T, error)) ([]T, error) {
	deps := parent.Metadata.Dependencies
	results := make([]T, len(deps))
	errs := make([]error, len(deps))
	var group errgroup.Group
	group.SetLimit(maxParallelDependencies)
	for i, dep := range deps {
		group.Go(func() (err error) {
			results[i], err = work(i, dep)
			if err != nil {
				errs[i] = fmt.Errorf("dependency %s: %w", dep.Name, err)
			}
			return nil
		})
	}
	_ = group.Wait() // the errors are in errs
	return results, errors.Join(errs...)
}

// lockedDependency returns the version of the chart's i-th dependency: the locked one, or else its range.
func (r *Resolver) lockedDependency(ref spec.ChartRef, parent *chart.Chart, i int) (string, error) {
	dep := parent.Metadata.Dependencies[i]
	if parent.Lock == nil || dep.Repository == "" || strings.HasPrefix(dep.Repository, "file://") {
		return dep.Version, nil
	}
	// Helm locks in the order of Chart.yaml, which tells two uses of one chart apart.
	locked := parent.Lock.Dependencies
	matching := slices.DeleteFunc(slices.Concat(locked[min(i, len(locked)):], locked), func(candidate *chart.Dependency) bool {
		return candidate == nil || candidate.Name != dep.Name || !satisfies(candidate.Version, dep.Version)
	})
	if len(matching) == 0 {
		return "", fmt.Errorf("the chart's lock file has no version that matches %q; run `helmright deps`", dep.Version)
	}
	for _, candidate := range matching {
		if r.sameSource(ref, candidate.Repository, dep.Repository) {
			return candidate.Version, nil
		}
	}
	moved := fmt.Errorf("the chart's lock file has it from %q, not from %q; run `helmright deps`", matching[0].Repository, dep.Repository)
	if !ref.SkipDeps {
		return "", moved
	}
	// With skipDeps the user wants charts/ as it is, and the repository's name may point to a mirror on this machine.
	r.Log.Warn(download.Redact(fmt.Sprintf("%s: dependency %s: %v.", ref.Path, dep.Name, moved)))
	return matching[0].Version, nil
}

// sameSource compares the repositories of two dependencies. A name that is not known here may stand for any.
func (r *Resolver) sameSource(ref spec.ChartRef, a, b string) bool {
	addresses := []string{a, b}
	for i, written := range addresses {
		if name, ok := repositoryAlias(written); ok {
			repository, err := r.repositoryNamed(ref, name)
			if err != nil {
				return true
			}
			written = publicURL(repository)
		}
		addresses[i] = strings.TrimSuffix(download.Redact(written), "/")
	}
	return addresses[0] == addresses[1]
}

func (r *Resolver) chooseSubchart(
	ctx context.Context, ref spec.ChartRef, dep chart.Dependency, vendored []subchart, parents []os.FileInfo,
) (*chart.Chart, error) {
	present := newestVendored(vendored, dep)
	if folder, ok := dependencyFolder(ref, dep); ok {
		// The folder wins, because the copy under charts/ may be old.
		if present != nil && (ref.SkipDeps || mustExist(folder) != nil) {
			return present, nil
		}
		return r.loadFolderDependency(ctx, ref, dep, parents)
	}
	if present != nil {
		return present, nil
	}
	if dep.Repository == "" {
		return nil, fmt.Errorf("it names no repository, and charts/ has no version that matches %q", dep.Version)
	}
	archive, err := r.dependencyArchive(ctx, ref, dep)
	if err != nil {
		return nil, err
	}
	return r.loadArchive(ctx, archive)
}

func newestVendored(vendored []subchart, dep chart.Dependency) *chart.Chart {
	var versions versionList
	charts := map[string]*chart.Chart{}
	for _, sub := range vendored {
		if version := sub.chart.Metadata.Version; sub.chart.Name() == dep.Name && satisfies(version, dep.Version) {
			versions.names = append(versions.names, version)
			charts[version] = sub.chart
		}
	}
	if len(versions.sorted()) == 0 {
		return nil
	}
	return charts[versions.sorted()[0].Original()]
}

func dependencyFolder(ref spec.ChartRef, dep chart.Dependency) (string, bool) {
	folder, ok := strings.CutPrefix(dep.Repository, "file://")
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(ref.Path, folder)
	}
	return folder, ok
}

func (r *Resolver) loadFolderDependency(
	ctx context.Context, ref spec.ChartRef, dep chart.Dependency, parents []os.FileInfo,
) (*chart.Chart, error) {
	ref.Path, _ = dependencyFolder(ref, dep)
	if err := mustExist(ref.Path); err != nil {
		return nil, err
	}
	sub, err := r.loadLocal(ctx, ref, parents)
	if err == nil && (sub.Name() != dep.Name || !satisfies(sub.Metadata.Version, dep.Version)) {
		err = fmt.Errorf("%s holds %s %s, which does not match %q", ref.Path, sub.Name(), sub.Metadata.Version, dep.Version)
	}
	return sub, err
}

func (r *Resolver) dependencyArchive(ctx context.Context, ref spec.ChartRef, dep chart.Dependency) ([]byte, error) {
	repository, err := r.dependencyRepository(ref, dep)
	if err != nil {
		return nil, err
	}
	ref.Version = dep.Version
	ref.Devel = false
	q, err := r.newRequest(ctx, ref, repository, dep.Name)
	if err != nil {
		return nil, err
	}
	if !ref.SkipDeps {
		return r.archive(ctx, q)
	}
	q.freshness = neverAsk
	archive, err := r.archive(ctx, q)
	if err != nil {
		return nil, fmt.Errorf("neither charts/ nor the cache has a version that matches %q, and skipDeps or --skip-deps forbids fetching it",
			dep.Version)
	}
	return archive, nil
}

// dependencyRepository reads a URL, @name or alias:name.
func (r *Resolver) dependencyRepository(ref spec.ChartRef, dep chart.Dependency) (spec.Repository, error) {
	if name, ok := repositoryAlias(dep.Repository); ok {
		return r.repositoryNamed(ref, name)
	}
	repository := r.repositoryFor(ref, strings.TrimSuffix(dep.Repository, "/"))
	if home, _, _ := strings.Cut(publicURL(repository), "?"); strings.TrimSuffix(home, "/") != strings.TrimSuffix(dep.Repository, "/") {
		repository.URL = dep.Repository
	}
	return repository, nil
}

func repositoryAlias(repository string) (string, bool) {
	if name, ok := strings.CutPrefix(repository, "@"); ok {
		return name, true
	}
	return strings.CutPrefix(repository, "alias:")
}

// outdated returns the entries of charts/ to leave out: other copies of a dependency,
// and archives that no dependency asks for, which `helm dependency build` would delete.
func (r *Resolver) outdated(ref spec.ChartRef, vendored []subchart, chosen []*chart.Chart) map[string]bool {
	dropped := map[string]bool{}
	for _, sub := range vendored {
		switch {
		case slices.Contains(chosen, sub.chart):
		case slices.ContainsFunc(chosen, func(c *chart.Chart) bool { return c.Name() == sub.chart.Name() }):
			dropped[sub.entry] = true
		case sub.isArchive() && !ref.SkipDeps:
			dropped[sub.entry] = true
			r.Log.Warn(fmt.Sprintf("%s is left out, as the chart's dependencies do not list it.", filepath.Join(ref.Path, "charts", sub.entry)))
		}
	}
	return dropped
}

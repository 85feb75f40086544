package charts

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"sigs.k8s.io/yaml"

	"github.com/helmright/helmright/pkg/internal/atomicfile"
	"github.com/helmright/helmright/pkg/internal/source/cache"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// update is the newest version of one dependency.
type update struct {
	// declared is the dependency as Helm hashes it, with a repository's alias replaced by its URL.
	declared chart.Dependency
	version  string
	// archive and chart are nil for a dependency that is kept in charts/ by hand.
	archive []byte
	chart   *chart.Chart
}

// UpdateDependencies does for a chart's folder what `helm dependency update` does: it saves the newest
// matching subcharts under charts/ and writes Chart.lock. It returns false for any other chart.
func (r *Resolver) UpdateDependencies(ctx context.Context, ref spec.ChartRef) (bool, error) {
	if _, err := os.Stat(filepath.Join(ref.Path, "Chart.yaml")); ref.Path == "" || err != nil {
		return false, nil
	}
	parent, err := r.loadFolder(ctx, ref.Path)
	if err == nil && len(parent.Metadata.Dependencies) == 0 {
		return false, nil
	}
	if err == nil {
		ref.SkipDeps = false
		ref.Verify = false
		err = r.updateFolder(ctx, parent, ref)
	}
	if err != nil {
		return false, describe(ref, err)
	}
	return true, nil
}

func (r *Resolver) updateFolder(ctx context.Context, parent *chart.Chart, ref spec.ChartRef) error {
	vendored := vendoredIn(parent)
	updates, err := eachDependency(parent, func(_ int, dep *chart.Dependency) (update, error) {
		if dep.Repository != "" {
			return r.newest(ctx, ref, *dep)
		}
		_, err := r.chooseSubchart(ctx, ref, *dep, vendored, nil)
		return update{declared: *dep, version: dep.Version}, err
	})
	if err != nil {
		return err
	}
	if err := checkNamesakes(updates); err != nil {
		return err
	}
	if err := saveArchives(filepath.Join(ref.Path, "charts"), updates, vendored); err != nil {
		return err
	}
	return saveChartLock(ref.Path, parent, updates)
}

// checkNamesakes refuses two different charts that would be saved as one file.
func checkNamesakes(updates []update) error {
	byFile := map[string]*chart.Chart{}
	for _, u := range updates {
		if u.chart == nil {
			continue
		}
		if other := byFile[archiveName(u.chart)]; other != nil && !sameChart(other, u.chart) {
			return namesakeError(&u.declared, u.version)
		}
		byFile[archiveName(u.chart)] = u.chart
	}
	return nil
}

func (r *Resolver) newest(ctx context.Context, ref spec.ChartRef, dep chart.Dependency) (update, error) {
	u := update{declared: dep}
	var sub *chart.Chart
	var err error
	if _, ok := dependencyFolder(ref, dep); ok {
		sub, err = r.loadFolderDependency(ctx, ref, dep, nil)
		if err == nil {
			u.archive, err = pack(sub)
		}
	} else {
		u.archive, err = r.dependencyArchive(ctx, ref, dep)
		if err == nil {
			sub, err = r.loadArchive(ctx, u.archive)
		}
	}
	if err != nil {
		return u, err
	}
	u.chart = sub
	u.version = sub.Metadata.Version
	if name, ok := repositoryAlias(dep.Repository); ok {
		repository, err := r.repositoryNamed(ref, name)
		// A URL that holds a secret stays out of the lock, which keeps the repository's name instead.
		if address := publicURL(repository); r.withoutSecrets(address) == address {
			u.declared.Repository = address
		}
		return u, err
	}
	return u, nil
}

func pack(c *chart.Chart) ([]byte, error) {
	dir, err := os.MkdirTemp("", "helmright-pack-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	path, err := chartutil.Save(cloneChart(c), dir)
	if err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

// saveArchives also removes the archives of charts that are no longer wanted, and no other file.
func saveArchives(dir string, updates []update, vendored []subchart) error {
	saved, byHand := map[string]bool{}, map[string]bool{}
	for _, u := range updates {
		if u.archive == nil {
			byHand[u.declared.Name] = true
			continue
		}
		name := filepath.Base(u.declared.Name) + "-" + u.version + ".tgz"
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return err
		}
		if err := atomicfile.Write(filepath.Join(dir, name), u.archive, 0o644); err != nil {
			return err
		}
		saved[name] = true
	}
	var errs []error
	for _, sub := range vendored {
		if sub.isArchive() && !saved[sub.entry] && !byHand[sub.chart.Name()] {
			errs = append(errs, os.Remove(filepath.Join(dir, sub.entry)))
		}
	}
	return errors.Join(errs...)
}

func saveChartLock(dir string, parent *chart.Chart, updates []update) error {
	lock := chart.Lock{Generated: time.Now().UTC()}
	var declared []*chart.Dependency
	for _, u := range updates {
		declared = append(declared, &u.declared)
		lock.Dependencies = append(lock.Dependencies,
			&chart.Dependency{Name: u.declared.Name, Repository: u.declared.Repository, Version: u.version})
	}
	// Helm accepts a lock only with this very digest.
	hashed, err := json.Marshal([2][]*chart.Dependency{declared, lock.Dependencies})
	if err != nil {
		return err
	}
	lock.Digest = "sha256:" + cache.Digest(hashed)
	if parent.Lock != nil && parent.Lock.Digest == lock.Digest {
		return nil
	}
	text, err := yaml.Marshal(lock)
	if err != nil {
		return fmt.Errorf("cannot write the lock: %w", err)
	}
	name := "Chart.lock"
	if parent.Metadata.APIVersion == chart.APIVersionV1 {
		name = "requirements.lock"
	}
	return atomicfile.Write(filepath.Join(dir, name), text, 0o644)
}

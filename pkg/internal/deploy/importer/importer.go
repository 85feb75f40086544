// Package importer describes installed releases as a release file, and proves by rendering that the file gives what is deployed.
// It only reads the cluster.
package importer

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/helmfile/generate"
	"github.com/helmright/helmright/pkg/internal/phrase"
	"github.com/helmright/helmright/pkg/internal/redact"
	"github.com/helmright/helmright/pkg/internal/source/charts"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// maxExamined bounds the releases whose records and renders are in memory at once.
const maxExamined = 16

// Importer imports the releases of one cluster.
type Importer struct {
	Client *helm.Client
	Charts *charts.Resolver
	Masker *redact.Masker
	Log    *slog.Logger
	// Dir is the folder to write into.
	Dir string
	// Repositories are searched before Helm's own.
	Repositories []spec.Repository
	// KubeContext, if set, goes into the release file.
	KubeContext string
}

// Row says what became of one release. docs/import.schema.json describes its JSON.
type Row struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	Imported  bool   `json:"imported"`
	// Chart is the reference in the release file, or the chart's name if the release is left out.
	Chart   string `json:"chart"`
	Version string `json:"version"`
	// Values is the path of the values file from Dir, if the release has values.
	Values   string   `json:"values,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

// Import writes the folder, unless it can import no release at all. It returns the rows with an error if it leaves a release out.
func (im *Importer) Import(ctx context.Context, ids []spec.ID) ([]Row, error) {
	repositories, err := im.reachableRepositories(ctx)
	if err != nil {
		return nil, err
	}
	releases := make([]*release, len(ids))
	examining, ctx := errgroup.WithContext(ctx)
	examining.SetLimit(maxExamined)
	for i, id := range ids {
		releases[i] = &release{Importer: im, id: id, row: Row{Name: id.Name, Namespace: id.Namespace}}
		examining.Go(func() error {
			if err := releases[i].examine(ctx, repositories); err != nil {
				return fmt.Errorf("%s: %w", id, err)
			}
			return nil
		})
	}
	if err := examining.Wait(); err != nil {
		return nil, err
	}
	project := &layout{Project: generate.Project{Defaults: generate.Defaults{KubeContext: im.KubeContext}}, saved: map[string][]charts.File{}}
	rows := make([]Row, len(releases))
	for i, release := range releases {
		if release.row.Imported {
			project.add(release)
		}
		rows[i] = release.row
		for j, warning := range rows[i].Warnings {
			im.Log.Warn(warning, "release", release.id.Namespace+"/"+release.id.Name)
			rows[i].Warnings[j] = im.Masker.Mask(warning)
		}
	}
	if len(project.Releases) == 0 {
		return rows, errors.New("no release could be imported, so nothing was written")
	}
	if err := project.Write(im.Dir); err != nil {
		return nil, fmt.Errorf("write the files: %w", err)
	}
	if leftOut := len(rows) - len(project.Releases); leftOut > 0 {
		return rows, fmt.Errorf("the files in %s lack %s; add by hand what is left out, or leave it unselected with -l",
			im.Dir, phrase.Count(leftOut, "release"))
	}
	return rows, nil
}

// reachableRepositories fails for a repository that was asked for by name, and only warns of one of Helm's.
func (im *Importer) reachableRepositories(ctx context.Context) ([]spec.Repository, error) {
	added, err := im.Charts.HelmRepositories()
	if err != nil {
		im.Log.Warn(err.Error())
	}
	all := slices.Concat(im.Repositories, slices.DeleteFunc(added, func(added spec.Repository) bool {
		return slices.ContainsFunc(im.Repositories, func(given spec.Repository) bool { return given.Name == added.Name })
	}))
	errs := make([]error, len(all))
	var refreshing errgroup.Group
	refreshing.SetLimit(maxExamined)
	for i, repository := range all {
		refreshing.Go(func() error {
			_, errs[i] = im.Charts.Refresh(ctx, repository)
			return nil
		})
	}
	_ = refreshing.Wait() // none returns an error
	if err := errors.Join(errs[:len(im.Repositories)]...); err != nil {
		return nil, err
	}
	var reachable []spec.Repository
	for i, repository := range all {
		if errs[i] == nil {
			reachable = append(reachable, repository)
		} else {
			im.Log.Warn(strings.TrimSpace(errs[i].Error()) + "; no chart is looked for there")
		}
	}
	return reachable, nil
}

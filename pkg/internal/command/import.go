package command

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/helmright/helmright/pkg/internal/helmfile/generate"
	"github.com/helmright/helmright/pkg/internal/spec"
)

type importOptions struct {
	listing      listingFlags
	dir          string
	repositories []string
}

func (o *importOptions) define() *cobra.Command {
	cmd := &cobra.Command{
		Short: "Write a release file for the releases that a cluster has",
		Long: `Import writes helmfile.yaml and a values file for each release of -n, or of all namespaces. It looks for each chart in the
repositories of --repository and of Helm, and else saves the copy in the release's record. A release that the files would
not reproduce is left out, and the exit code is then 1. Import overwrites nothing, and changes nothing in the cluster.`,
		Example: `  helmright import -n shop --output-dir shop
  helmright -f shop/helmfile.yaml diff

  # All namespaces, with a repository that Helm does not know
  helmright import --repository team=https://charts.example.com`,
	}
	flags := cmd.Flags()
	o.listing.addTo(cmd)
	flags.StringVar(&o.dir, "output-dir", "imported", "new or empty `folder` to write into")
	flags.StringArrayVar(&o.repositories, "repository", nil,
		"also look for charts in this repository, given as `NAME=URL`; the URL may start with oci:// (repeatable)")
	_ = cmd.MarkFlagDirname("output-dir") // this fails only for a flag that does not exist
	completeWith(cmd, "repository", nil)
	return cmd
}

func (o *importOptions) run(ctx context.Context, s *session, _ []string) error {
	plainHTTP, _ := s.cmd.Flags().GetBool("oci-plain-http")
	repositories, err := parseRepositories(o.repositories, plainHTTP)
	if err = errors.Join(err, o.listing.check(), o.checkFolder()); err != nil {
		return err
	}
	state, err := s.clusterReleases(ctx)
	if err != nil || len(state.Selected) == 0 {
		return err
	}
	rows, err := s.deployer().Query().Import(ctx, state, o.dir, repositories)
	if err == nil {
		s.log.Info(fmt.Sprintf("Check the result with `helmright -f %s diff`.", filepath.Join(o.dir, generate.FileName)))
	}
	return errors.Join(err, printListing(s, o.listing, rows, s.deployer().Query().PrintImported))
}

func (o *importOptions) checkFolder() error {
	if o.dir == "" {
		return errors.New("--output-dir takes the path of a new or empty folder")
	}
	if err := generate.CheckFolder(o.dir); err != nil {
		return fmt.Errorf("--output-dir: %w", err)
	}
	return nil
}

var repositoryFlag = regexp.MustCompile(`^(\w[\w.-]*)=([a-z0-9+]+://.+)$`)

func parseRepositories(given []string, plainHTTP bool) ([]spec.Repository, error) {
	var repositories []spec.Repository
	for _, text := range given {
		match := repositoryFlag.FindStringSubmatch(text)
		if match == nil {
			// The text is not repeated, since a URL may hold a password.
			return nil, errors.New("--repository takes NAME=URL, such as team=https://charts.example.com or team=oci://registry.example.com/charts")
		}
		repository := spec.Repository{Name: match[1], Source: spec.Position{File: "--repository"}}
		repository.URL, repository.OCI = strings.CutPrefix(match[2], "oci://")
		repository.PlainHTTP = repository.OCI && plainHTTP
		if repository.OCI && strings.Contains(repository.URL, "@") {
			return nil, fmt.Errorf("--repository %s has a login in its URL; use `helm registry login` instead", repository.Name)
		}
		if slices.ContainsFunc(repositories, func(other spec.Repository) bool { return other.Name == repository.Name }) {
			return nil, fmt.Errorf("--repository names %s twice; give each repository a name of its own", repository.Name)
		}
		repositories = append(repositories, repository)
	}
	return repositories, nil
}

package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/helmright/helmright/pkg/internal/deploy/query"
	"github.com/helmright/helmright/pkg/internal/helmfile/selector"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// fileOnlyFlags say how release files are read, so they cannot be honoured without one.
var fileOnlyFlags = []string{
	"file", "chart", "args", "state-values-file", "state-values-set", "state-values-set-string", "sequential-helmfiles",
}

// sourceFlags let a command take its releases from the cluster instead of from release files.
type sourceFlags struct {
	fromCluster bool
}

func (f *sourceFlags) addTo(flags *pflag.FlagSet) {
	flags.BoolVar(&f.fromCluster, "from-cluster", false,
		"read no release file, and take the releases that are in the namespace of -n, or in all")
}

// withStages is session.withStages for a command that has --from-cluster.
func (f *sourceFlags) withStages(ctx context.Context, s *session, own releaseFlags, work func(spec.Stages) error) error {
	if !f.fromCluster {
		return s.withStages(ctx, own, work)
	}
	state, err := s.clusterReleases(ctx)
	if err != nil {
		return err
	}
	for _, release := range state.Releases {
		own.overrides.Apply(&release.Options)
	}
	return work(spec.Stages{{state}})
}

// namespace is what -n or helmfile's environment variable says, or "".
func (s *session) namespace() string {
	return cmp.Or(s.global.files.Namespace, os.Getenv("HELMFILE_NAMESPACE"))
}

// clusterQuery reads the flags that choose among a cluster's releases, and refuses those that need a release file.
func (s *session) clusterQuery(refused []string) (query.ClusterQuery, selector.Selector, error) {
	s.warnOfNoEffect()
	if at := slices.IndexFunc(refused, s.cmd.Flags().Changed); at >= 0 {
		return query.ClusterQuery{}, nil, fmt.Errorf(
			"--%s is about release files, and this run reads none; choose releases with --kube-context, -n and -l", refused[at])
	}
	groups, err := selector.Parse(s.global.files.Selectors)
	wanted := query.ClusterQuery{Context: s.global.kubeContext(), Namespace: s.namespace(), Matches: groups.Matches}
	for _, term := range slices.Concat(groups...) {
		if !slices.Contains([]string{"name", "namespace", "chart"}, term.Key) {
			return wanted, nil, fmt.Errorf("only a release file knows the label %q; without one, select by name, namespace or chart", term.Key)
		}
		wanted.ByChart = wanted.ByChart || term.Key == "chart"
	}
	return wanted, groups, err
}

// clusterReleases finds the cluster's releases, and selects among them.
func (s *session) clusterReleases(ctx context.Context) (*spec.State, error) {
	wanted, groups, err := s.clusterQuery(append([]string{"environment"}, fileOnlyFlags...))
	if err != nil {
		return nil, err
	}
	selectors := s.global.files.Selectors
	state, err := s.deployer().Query().FromCluster(ctx, wanted)
	if err != nil {
		return nil, err
	}
	state.Narrowed = len(selectors) > 0
	if len(state.Selected) > 0 {
		return state, s.checkSelectors(groups, state.Releases)
	}
	err = noClusterMatch(state, selectors)
	if s.global.allowNoMatch {
		s.log.Warn(err.Error())
		return state, nil
	}
	return nil, &exitError{code: exitNoMatch, err: err}
}

// checkSelectors stops a command that writes if a selector looks misspelt.
func (s *session) checkSelectors(groups selector.Selector, releases []*spec.Release) error {
	for _, doubt := range groups.Doubts(releases, s.command.mode.uninstalls) {
		if s.command.mode.cluster == writes && !s.global.allowNoMatch {
			return fmt.Errorf("%s in the cluster; correct it, or give --allow-no-matching-release", doubt)
		}
		s.log.Warn(doubt + " in the cluster")
	}
	return nil
}

func noClusterMatch(state *spec.State, selectors []string) error {
	text, list := "no releases found in the cluster", "helmright status --from-cluster"
	if state.Namespace != "" {
		text, list = "no releases found in namespace "+state.Namespace, list+" -n "+state.Namespace
	}
	if len(state.Releases) == 0 {
		return errors.New(text + "; check --kube-context and -n")
	}
	return fmt.Errorf("%s that match the selector %s; `%s` shows them all", text, strings.Join(selectors, " or "), list)
}

package command

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/helmright/helmright/pkg/internal/deploy"
	"github.com/helmright/helmright/pkg/internal/deploy/query"
	"github.com/helmright/helmright/pkg/internal/phrase"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/report"
)

type destroyOptions struct {
	pipelineFlags
	fromCluster bool
	owner       string
	olderThan   time.Duration
}

func (o *destroyOptions) define() *cobra.Command {
	cmd := &cobra.Command{
		Short: "Uninstall the releases, dependents first",
		Long:  `Destroy uninstalls each selected release, whatever its status. One that is gone already is no error.`,
		Example: `  # A preview environment, asking first
  helmright -e preview destroy -i

  # Every preview that nobody has deployed for three days, without a checkout
  helmright -e preview destroy --from-cluster --owner shop --older-than 72h

  # Forget a release whose record is damaged, and keep its objects
  helmright destroy --purge-records -l name=api`,
	}
	flags := cmd.Flags()
	o.addTo(cmd)
	o.addWriting(flags)
	o.addProtection(flags)
	o.releases.addArgs(flags)
	o.releases.addCascade(flags)
	flags.BoolVar(&o.releases.overrides.DeleteWait, "deleteWait", false, "wait until the objects of each release are gone")
	flags.IntVar(&o.releases.overrides.DeleteTimeout, "deleteTimeout", 0, "`seconds` to wait for that (default 300)")
	flags.BoolVar(&o.releases.skipPrepare, "skip-charts", false, "run no prepare or cleanup hooks; destroy never fetches charts")
	flags.BoolVar(&o.options.Settings.PurgeRecords, "purge-records", false,
		"delete only Helm's records of the releases, and list the objects that stay")
	flags.BoolVar(&o.dryRun, "dry-run", false, "show what would go, and change nothing")
	flags.BoolVar(&o.fromCluster, "from-cluster", false,
		"read no release file, and take the environment's releases that are in the namespace of -n, or that belong to --owner")
	flags.StringVar(&o.owner, "owner", "", "with --from-cluster, take only the releases that were deployed with this owner's `name`")
	flags.DurationVar(&o.olderThan, "older-than", 0,
		"with --from-cluster, take only the namespaces in which none of those releases has been written for this long")
	addNoEffectFlags(flags, noEffectFlag{name: "purge", reason: "an uninstall always removes the release's records"})
	return cmd
}

func (o *destroyOptions) run(ctx context.Context, s *session, _ []string) error {
	return o.runAndReport(ctx, s, func(ctx context.Context, document *report.Report) error {
		if err := o.checkSource(s); err != nil {
			return err
		}
		if !o.fromCluster {
			return o.deployFiles(ctx, s, s.command.fileMode(), document)
		}
		stages, err := o.find(ctx, s)
		if err != nil {
			return err
		}
		document.Environment = stages.String()
		return o.deploy(s, document, func(options deploy.Options) ([]report.Release, error) {
			options.DiscardClaims = o.releases.overrides.AllowDataLoss
			return s.deployer().Deploy(ctx, stages, options)
		})
	})
}

func (o *destroyOptions) checkSource(s *session) error {
	switch given := s.cmd.Flags().Changed; {
	case !o.fromCluster && (given("owner") || given("older-than")):
		return errors.New("--owner and --older-than pick releases in the cluster; add --from-cluster")
	case given("older-than") && o.olderThan <= 0:
		return errors.New("--older-than takes an age, such as 72h")
	case given("owner") && o.owner == "", o.fromCluster && given("namespace") && s.global.files.Namespace == "":
		return errors.New("--owner or -n is empty, and without it the run would take more; give it a name, or leave it out")
	case o.fromCluster && o.owner == "" && s.namespace() == "":
		return errors.New("--from-cluster could reach any team's releases; name a namespace with -n, or an owner with --owner")
	}
	return nil
}

// find picks the releases in the cluster.
func (o *destroyOptions) find(ctx context.Context, s *session) (spec.Stages, error) {
	wanted, groups, err := s.clusterQuery(fileOnlyFlags)
	if err != nil {
		return nil, err
	}
	stages, others, err := s.deployer().Query().ToDestroy(ctx, query.DestroyQuery{
		ClusterQuery: wanted, Environments: s.environment(), Owner: o.owner, OlderThan: o.olderThan,
	})
	if err != nil {
		return nil, err
	}
	found := false
	var all []*spec.Release
	for _, state := range stages.States() {
		all = append(all, state.Releases...)
		for _, release := range state.Selected {
			o.releases.overrides.Apply(&release.Options)
			found = true
		}
	}
	if found {
		return stages, s.checkSelectors(groups, all)
	}
	text := "found no release of the environment " + stages.String() + " to destroy"
	if len(others) > 0 {
		text += "; -e picks those of " + phrase.List(others, 5)
	}
	if o.olderThan > 0 || s.global.allowNoMatch {
		s.log.Info(text)
		return stages, nil
	}
	return nil, &exitError{code: exitNoMatch, err: errors.New(text)}
}

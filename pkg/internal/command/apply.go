package command

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"filippo.io/age"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/helmright/helmright/pkg/internal/deploy"
	"github.com/helmright/helmright/pkg/report"
)

type applyOptions struct {
	pipelineFlags
	planFile, identityFile string
}

func (o *applyOptions) define() *cobra.Command {
	cmd := &cobra.Command{
		Short: "Install, upgrade or recover each release that is not as the file wants it",
		Long: `Apply asks the cluster for each release's status. It diffs a deployed release and upgrades
it if it differs, and always upgrades one that is failed, pending or stuck uninstalling.
It exits 0 only if every selected release is as the file wants it, or is suspended.`,
		Example: `  # Everything in helmfile.yaml
  helmright apply

  # One environment, asking first
  helmright -e production apply -i

  # In a pipeline: check every change first, and keep a report
  helmright apply --preflight --deadline 25m --report-file report.md

  # Exactly what was reviewed
  helmright apply --plan reviewed.plan`,
	}
	flags := cmd.Flags()
	o.addUpgrading(cmd)
	flags.StringVar(&o.planFile, "plan", "", "carry out the plan that diff --out saved in this `file`, and read no release file")
	flags.StringVar(&o.identityFile, "identity", "", "`file` with the age key that opens the plan (default: the key in $HELMRIGHT_AGE_KEY)")
	return cmd
}

func (o *applyOptions) run(ctx context.Context, s *session, _ []string) error {
	return o.runAndReport(ctx, s, func(ctx context.Context, document *report.Report) error {
		switch {
		case o.planFile != "":
			return o.deploySaved(ctx, s, document)
		case o.identityFile != "":
			return errors.New("--identity opens an encrypted plan; give that with --plan")
		}
		return o.deployFiles(ctx, s, s.command.fileMode(), document)
	})
}

func (o *applyOptions) deploySaved(ctx context.Context, s *session, document *report.Report) error {
	identities, err := o.identities()
	if err := errors.Join(checkFlagsWithPlan(s.cmd.Flags()), err); err != nil {
		return err
	}
	s.warnOfNoEffect()
	saved, err := deploy.OpenPlan(o.planFile, identities)
	if err != nil {
		return err
	}
	if asked := s.global.files.Environment; asked != "" && asked != saved.Environment() {
		return fmt.Errorf("%s is a plan for environment %s, not %s", o.planFile, saved.Environment(), asked)
	}
	document.Environment = saved.Environment()
	options, err := o.deployOptions(s)
	if err != nil {
		return err
	}
	rows, err := s.deployer().DeploySaved(ctx, saved, s.global.kubeContext(), options)
	document.Releases = append(document.Releases, rows...)
	return err
}

// flagsWithPlan are those that do not change what a saved plan does.
var flagsWithPlan = strings.Fields(`plan identity environment kubeconfig kube-context interactive concurrency detailed-exitcode
	repo-retries protect-data allow-data-loss fail-fast preflight pending-grace lock-timeout deadline
	report report-file quiet debug log-level color no-color
	context output suppress suppress-secrets show-secrets strip-trailing-cr skip-diff-on-install suppress-diff`)

func checkFlagsWithPlan(flags *pflag.FlagSet) error {
	var errs []error
	flags.Visit(func(flag *pflag.Flag) {
		if !slices.Contains(flagsWithPlan, flag.Name) && flag.Annotations[noEffectReason] == nil {
			errs = append(errs, fmt.Errorf("--%s cannot change a saved plan; give it to `helmright diff --out` instead", flag.Name))
		}
	})
	return errors.Join(errs...)
}

func (o *applyOptions) identities() ([]age.Identity, error) {
	origin, keys := "HELMRIGHT_AGE_KEY", os.Getenv("HELMRIGHT_AGE_KEY")
	if strings.Contains(strings.ToUpper(o.identityFile), "AGE-SECRET-KEY-") {
		return nil, errors.New("--identity takes the path of a file; give the key itself in HELMRIGHT_AGE_KEY")
	}
	if o.identityFile != "" {
		content, err := os.ReadFile(o.identityFile)
		if err != nil {
			return nil, fmt.Errorf("--identity: %w", err)
		}
		origin, keys = o.identityFile, string(content)
	} else if keys == "" {
		return nil, nil
	}
	identities, err := age.ParseIdentities(strings.NewReader(keys))
	if err != nil {
		return nil, fmt.Errorf("%s holds no age private key, as age-keygen writes it", origin)
	}
	return identities, nil
}

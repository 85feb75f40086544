package command

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/helmright/helmright/pkg/internal/deploy"
)

// pipelineFlags are the flags of a command that makes a plan. It adds the groups that it has.
type pipelineFlags struct {
	releases releaseFlags
	report   reportFlags
	diff     diffFlags
	options  deploy.Options

	dryRun           bool
	detailedExitCode bool
	pendingGrace     time.Duration
	deadline         time.Duration
}

// addTo adds what every such command has.
func (p *pipelineFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	p.report.addTo(cmd)
	addConcurrencyFlag(flags, &p.options.Limits)
	flags.DurationVar(&p.deadline, "deadline", 0, "stop after this long, as on SIGTERM")
	flags.BoolVar(&p.options.Settings.Preflight, "preflight", false,
		"try every change as a server-side dry run first, and stop if one is refused")
}

// addWriting adds the flags of a command that runs its plan.
func (p *pipelineFlags) addWriting(flags *pflag.FlagSet) {
	addLockFlag(flags, &p.options.Limits)
	flags.DurationVar(&p.pendingGrace, "pending-grace", 0,
		"age at which a pending revision without a Lease counts as abandoned (default: the release's timeout); 0s also skips the wait for "+
			"hook pods")
	flags.BoolVar(&p.options.FailFast, "fail-fast", false, "start no release after one has failed")
}

// addComparing adds the flags of a command that renders releases and compares them with the cluster.
func (p *pipelineFlags) addComparing(cmd *cobra.Command) {
	flags := cmd.Flags()
	p.releases.addUpgrade(flags)
	p.diff.addTo(cmd)
	addNoEffectFlags(flags, upgradeNoEffectFlags...)
	flags.BoolVar(&p.detailedExitCode, "detailed-exitcode", false, "exit 2 if there are changes and nothing failed")
	flags.BoolVar(&p.releases.overrides.SkipDiffOnInstall, "skip-diff-on-install", false,
		"print no diff for a release that is not installed yet")
	flags.BoolVar(&p.options.Settings.IncludeTests, "include-tests", false, "compare the charts' test hooks too")
	flags.BoolVar(&p.releases.overrides.Drift, "drift", false,
		"also compare the live objects with each release, and count what differs as a change to make")
	flags.StringVar(&p.options.Settings.Owner, "owner", "",
		"label the releases with this owner's `name`, and list the owner's releases that have left the file")
	flags.BoolVar(&p.options.Settings.Prune, "prune", false, "uninstall the owner's releases that have left the file")
	flags.BoolVar(&p.options.Settings.PruneLast, "prune-last", false, "as --prune, but only after every other release has succeeded")
	flags.BoolVar(&p.releases.overrides.Test, "test", false, "run the chart's tests after each install and upgrade; implies --wait")
	flags.DurationVar(&p.releases.overrides.Soak, "soak", 0,
		"require each release that is installed or upgraded to stay ready for this long, with no restart; implies --wait")
	p.addProtection(flags)
	flags.BoolVar(&p.options.Settings.PruneUnloaded, "prune-unloaded", false,
		"as --prune, and also those whose file is skipped, missing, empty or outside -f")
}

// addProtection adds the flags of a command whose plan may destroy data.
func (p *pipelineFlags) addProtection(flags *pflag.FlagSet) {
	flags.BoolVar(&p.releases.overrides.ProtectData, "protect-data", false,
		"as protectData: true for every release: stop even a destroy that would destroy data")
	flags.BoolVar(&p.releases.overrides.AllowDataLoss, "allow-data-loss", false, "go ahead although the run destroys data")
}

// addUpgrading adds all the flags of a command that installs and upgrades.
func (p *pipelineFlags) addUpgrading(cmd *cobra.Command) {
	p.addTo(cmd)
	p.addComparing(cmd)
	p.addWriting(cmd.Flags())
	addNoEffectFlags(cmd.Flags(), skipCleanupFlag)
	addNoEffectFlags(cmd.Flags(), waitNoEffectFlags...)
}

// resolve completes the settings from the flags, and checks them.
func (p *pipelineFlags) resolve(flags *pflag.FlagSet) error {
	settings := &p.options.Settings
	errs := []error{checkLimits(p.options.Limits), notNegative("pending-grace", p.pendingGrace), notNegative("deadline", p.deadline),
		notNegative("soak", p.releases.overrides.Soak), p.report.check()}
	if flags.Changed("pending-grace") {
		settings.PendingGrace = &p.pendingGrace
	}
	settings.Prune = settings.Prune || settings.PruneUnloaded || settings.PruneLast
	if settings.Prune && settings.Owner == "" {
		errs = append(errs, errors.New("pruning needs --owner NAME, which says whose releases may go"))
	}
	if len(validation.IsValidLabelValue(settings.Owner)) > 0 {
		errs = append(errs,
			fmt.Errorf("--owner %q cannot go in a label; use at most 63 letters, digits, dots, dashes and underscores", settings.Owner))
	}
	return errors.Join(errs...)
}

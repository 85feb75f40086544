package command

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/helmright/helmright/pkg/internal/deploy/plan"
)

const defaultLockTimeout = 15 * time.Minute

// runFlags is embedded in app, and holds what the command line says of planning and running.
type runFlags struct {
	policy plan.Policy

	interactive       bool
	concurrency       int
	detailedExitCode  bool
	skipDiffOnInstall bool
	failFast          bool
	drift             bool
	preflight         bool
	pendingGrace      time.Duration
	lockTimeout       time.Duration
	deadline          time.Duration

	planOut    string
	recipients []string
	planIn     string
	identity   string
}

func (a *app) addConcurrencyFlag(cmd *cobra.Command) {
	cmd.Flags().IntVar(&a.concurrency, "concurrency", 0, "most releases to work on at once; 0 is no limit")
}

func (a *app) addLockFlag(cmd *cobra.Command) {
	cmd.Flags().DurationVar(&a.lockTimeout, "lock-timeout", defaultLockTimeout, "how long to wait for another run that holds a release's Lease")
}

// addPipelineFlags adds what apply, diff, sync and destroy share.
func (a *app) addPipelineFlags(cmd *cobra.Command) {
	a.addReleaseFlags(cmd)
	a.addReportFlags(cmd)
	a.addConcurrencyFlag(cmd)
	flags := cmd.Flags()
	flags.DurationVar(&a.deadline, "deadline", 0, "stop after this long, as on SIGTERM")
	flags.BoolVar(&a.preflight, "preflight", false, "try every change as a server-side dry run first, and stop if one is refused")
}

// addWritingFlags adds what apply, sync and destroy share.
func (a *app) addWritingFlags(cmd *cobra.Command) {
	a.addLockFlag(cmd)
	flags := cmd.Flags()
	flags.DurationVar(&a.pendingGrace, "pending-grace", 0,
		"age at which a pending revision without a Lease counts as abandoned (default: the release's timeout); 0s also skips the wait for hook pods")
	flags.BoolVar(&a.failFast, "fail-fast", false, "start no release after one has failed")
}

// addComparingFlags adds what apply, diff and sync share.
func (a *app) addComparingFlags(cmd *cobra.Command) {
	a.addDiffFlags(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&a.detailedExitCode, "detailed-exitcode", false, "exit 2 if there are changes and nothing failed")
	flags.BoolVar(&a.skipDiffOnInstall, "skip-diff-on-install", false, "print no diff for a release that is not installed yet")
	flags.BoolVar(&a.policy.IncludeTests, "include-tests", false, "compare the charts' test hooks too")
	flags.BoolVar(&a.drift, "drift", false, "also compare the live objects with each release, and repair them")
	flags.StringVar(&a.policy.Owner, "owner", "", "mark the releases with this `name`, and list marked ones that have left the file")
	flags.BoolVar(&a.policy.Prune, "prune", false, "uninstall the owner's releases that have left the file")
	flags.BoolVar(&a.policy.PruneUnloaded, "prune-unloaded", false, "as --prune, and also those whose file is skipped, missing, empty or outside -f")
}

func (a *app) checkRunFlags(cmd *cobra.Command) error {
	var errs []error
	for name, value := range map[string]int64{
		"concurrency": int64(a.concurrency), "pending-grace": int64(a.pendingGrace), "lock-timeout": int64(a.lockTimeout), "deadline": int64(a.deadline),
	} {
		if value < 0 {
			errs = append(errs, fmt.Errorf("--%s cannot be negative", name))
		}
	}
	if cmd.Flags().Changed("pending-grace") {
		a.policy.PendingGrace = &a.pendingGrace
	}
	a.policy.Prune = a.policy.Prune || a.policy.PruneUnloaded
	if a.policy.Prune && a.policy.Owner == "" {
		errs = append(errs, errors.New("pruning needs --owner NAME, which says whose releases may go"))
	}
	if len(validation.IsValidLabelValue(a.policy.Owner)) > 0 {
		errs = append(errs, fmt.Errorf("--owner %q cannot go in a label; use at most 63 letters, digits, dots, dashes and underscores", a.policy.Owner))
	}
	return errors.Join(errs...)
}

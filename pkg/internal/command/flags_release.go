package command

import (
	"cmp"
	"strconv"
	"time"

	"github.com/spf13/pflag"

	"github.com/helmright/helmright/pkg/internal/helmfile"
	"github.com/helmright/helmright/pkg/internal/helmfile/helmflags"
)

// releaseFlags holds helmfile's flags that select releases or override their keys. A command adds the groups that it has.
type releaseFlags struct {
	overrides                  helmfile.Overrides
	needs                      helmfile.NeedsPolicy
	skipNeeds, transitiveNeeds bool
	// skipPrepare leaves out the prepare and cleanup hooks.
	skipPrepare bool
}

func (r *releaseFlags) addArgs(flags *pflag.FlagSet) {
	flags.StringVar(&r.overrides.Args, "args", "", "Helm `flags` to translate, as in helmDefaults.args")
}

// addRendering adds the flags of a command that renders charts.
func (r *releaseFlags) addRendering(flags *pflag.FlagSet) {
	r.addArgs(flags)
	r.addValues(flags)
	flags.BoolVar(&r.overrides.SkipSchemaValidation, "skip-schema-validation", false,
		"do not check values against the chart's values.schema.json")
	r.addNeeds(flags)
}

func (r *releaseFlags) addNeeds(flags *pflag.FlagSet) {
	flags.BoolVar(&r.skipNeeds, "skip-needs", true, "pass over needed releases that the selectors leave out; if false, they are an error")
	flags.BoolVar(&r.needs.Include, "include-needs", false, "also select what the selected releases need, directly or not")
	flags.BoolVar(&r.transitiveNeeds, "include-transitive-needs", false, "same as --include-needs")
	flags.BoolVar(&r.needs.MustBeInstalled, "enforce-needs-are-installed", false, "fail if a needed release has installed: false")
}

func (r releaseFlags) needsPolicy(flags *pflag.FlagSet) helmfile.NeedsPolicy {
	policy := r.needs
	policy.Include = policy.Include || r.transitiveNeeds
	policy.Require = flags.Changed("skip-needs") && !r.skipNeeds
	return policy
}

func (r *releaseFlags) addPostRenderer(flags *pflag.FlagSet) {
	flags.StringVar(&r.overrides.PostRenderer, "post-renderer", "", "`program` that filters the manifest of each release that names none")
	flags.StringArrayVar(&r.overrides.PostRendererArgs, "post-renderer-args", nil, "`argument` for the post-renderer (repeatable)")
}

func (r *releaseFlags) addCascade(flags *pflag.FlagSet) {
	flags.StringVar(&r.overrides.Cascade, "cascade", "",
		"`way` to delete what uninstalled objects own: background (default), foreground or orphan")
}

// addUpgrade serves diff too, so that it shows, and saves in a plan, what apply would do with the same flags.
func (r *releaseFlags) addUpgrade(flags *pflag.FlagSet) {
	r.addRendering(flags)
	r.addPostRenderer(flags)
	r.addCascade(flags)
	r.addTracking(flags)
	r.addTimeout(flags)
	flags.StringVar(&r.overrides.ServerSide, "server-side", "",
		"`whether` to apply server-side: true, false, or auto (default), which keeps each release's method")
	flags.BoolVar(&r.overrides.ForceConflicts, "force-conflicts", false,
		"when applying server-side, take over fields that another manager owns")
	r.addWait(flags)
	r.addRestart(flags)
	flags.BoolVar(&r.overrides.SkipCRDs, "skip-crds", false, "do not install the charts' crds/ folders")
	flags.BoolVar(&r.overrides.TakeOwnership, "take-ownership", false,
		"take over objects that belong to no release or to another, and releases of another environment")
	flags.BoolVar(&r.overrides.HideNotes, "hide-notes", false, "leave out the charts' notes")
	flags.BoolVar(&r.overrides.ReuseValues, "reuse-values", false, "lay the values over those of the last revision")
	flags.BoolVar(&r.overrides.ResetValues, "reset-values", false, "forget the values of the last revision, whatever reuseValues says")
	flags.StringVar(&r.overrides.Description, "description", "", "`text` to store with each new revision")
	flags.BoolVar(&r.overrides.SyncReleaseLabels, "sync-release-labels", false, "store each release's labels on its Helm record")
	flags.BoolVar(&r.overrides.SuppressDiff, "suppress-diff", false, "print no diff; the changes are made all the same")
	flags.BoolVar(&r.overrides.IgnoreHooks, "no-hooks", false, "leave the charts' hooks out of the diff; an upgrade still runs them")
	flags.StringArrayVar(&r.overrides.SuppressLines, "suppress-output-line-regex", nil,
		"hide the lines of the diff that match this `pattern` (repeatable)")
	flags.StringVar(&r.overrides.DiffArgs, "diff-args", "", "helm-diff `flags` to translate, instead of helmDefaults.diffArgs")
	flags.StringVar(&r.overrides.TemplateArgs, "template-args", "",
		"`flags` of helm template to translate, as those of --diff-args are; lookup works without them")
	flags.BoolVar(&r.overrides.DisableValidationOnInstall, "skip-diff-validation-on-install", false,
		"as disableValidationOnInstall, for every release")
	flags.StringVar(&r.overrides.SyncArgs, "sync-args", "", "`flags` of helm upgrade to translate, instead of helmDefaults.syncArgs")
}

func (r *releaseFlags) addTracking(flags *pflag.FlagSet) {
	tracking := &r.overrides.Tracking
	flags.StringVar(&tracking.Mode, "track-mode", "",
		"`rules` of a wait: helm (default), helm-legacy for Helm 3's, or kubedog, which also waits without --wait")
	flags.IntVar(&tracking.Timeout, "track-timeout", 0, "`seconds` that --track-mode kubedog waits (default 300)")
	flags.BoolVar(&tracking.Logs, "track-logs", false, "with --track-mode kubedog, print the logs of the release's pods")
	flags.BoolVar(&tracking.FailedLogs, "track-failed-logs", false, "with --track-mode kubedog, print the logs of pods that fail")
	flags.BoolFunc("track-fail-on-error", "with --track-mode kubedog, =false makes a failed rollout a warning", func(text string) error {
		fails, err := strconv.ParseBool(text)
		tracking.FailOnError = &fails
		return err
	})
}

func (r *releaseFlags) addValues(flags *pflag.FlagSet) {
	flags.StringArrayVar(&r.overrides.ValueFiles, "values", nil, "lay this values `file` over each release's own (repeatable)")
	flags.StringArrayVar(&r.overrides.Sets, "set", nil, "set `key=value` in each release's values, as Helm does (repeatable)")
}

func (r *releaseFlags) addWait(flags *pflag.FlagSet) {
	flags.BoolVar(&r.overrides.Wait, "wait", false, "wait until the objects of each release are ready")
	flags.BoolVar(&r.overrides.WaitForJobs, "wait-for-jobs", false, "when waiting, also wait for Jobs to complete")
}

func (r *releaseFlags) addRestart(flags *pflag.FlagSet) {
	flags.BoolVar(&r.overrides.RestartStalePods, "restart-stale-pods", false,
		"restart the workloads whose pods would keep the old values of a changed ConfigMap or Secret")
}

func (r *releaseFlags) addTimeout(flags *pflag.FlagSet) {
	flags.Var((*timeoutValue)(&r.overrides.Timeout), "timeout",
		"`seconds`, or a duration such as 10m, for each hook and wait (default: the release's timeout, or 300)")
}

// timeoutValue is a flag that takes seconds or a duration. An empty one, as an unset variable gives, counts as not given.
type timeoutValue time.Duration

func (v *timeoutValue) Set(text string) error {
	timeout, err := helmflags.ParseTimeout(cmp.Or(text, "0"))
	*v = timeoutValue(timeout)
	return err
}

func (v *timeoutValue) String() string {
	if *v == 0 {
		return ""
	}
	return time.Duration(*v).String()
}

func (*timeoutValue) Type() string { return "string" }

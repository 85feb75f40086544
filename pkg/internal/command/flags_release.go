package command

import (
	"slices"

	"github.com/spf13/pflag"

	"github.com/helmright/helmright/pkg/internal/helmfile"
)

// helmName annotates a flag that means what a flag of Helm does. Its value is that flag's name.
const helmName = "helmright/helm-name"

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
	addValuesFlags(flags)
	addHelmSwitch(flags, "skip-schema-validation", "do not check values against the chart's values.schema.json")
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
	flags.StringVar(&r.overrides.Cascade, "cascade", "", "`way` to delete what uninstalled objects own: background (default), foreground or orphan")
}

// addUpgrade serves diff too, so that it shows, and saves in a plan, what apply would do with the same flags.
func (r *releaseFlags) addUpgrade(flags *pflag.FlagSet) {
	r.addRendering(flags)
	r.addPostRenderer(flags)
	r.addCascade(flags)
	r.addTracking(flags)
	addTimeoutFlag(flags)
	flags.StringVar(&r.overrides.ServerSide, "server-side", "", "`whether` to apply server-side: true, false, or auto (default), which keeps each release's method")
	addHelmSwitch(flags, "force-conflicts", "when applying server-side, take over fields that another manager owns")
	addHelmSwitch(flags, "wait", "wait until the objects of each release are ready")
	addHelmSwitch(flags, "wait-for-jobs", "when waiting, also wait for Jobs to complete")
	addHelmSwitch(flags, "skip-crds", "do not install the charts' crds/ folders")
	addHelmSwitch(flags, "take-ownership", "take over objects that exist but belong to no release, or to another")
	addHelmSwitch(flags, "hide-notes", "leave out the charts' notes")
	addHelmSwitch(flags, "reuse-values", "lay the values over those of the last revision")
	addHelmSwitch(flags, "reset-values", "forget the values of the last revision, whatever reuseValues says")
	flags.String("description", "", "`text` to store with each new revision")
	passToHelm(flags, "description", "description")
	flags.BoolVar(&r.overrides.SyncReleaseLabels, "sync-release-labels", false, "store each release's labels on its Helm record")
	flags.BoolVar(&r.overrides.SuppressDiff, "suppress-diff", false, "print no diff; the changes are made all the same")
	flags.BoolVar(&r.overrides.IgnoreHooks, "no-hooks", false, "leave the charts' hooks out of the diff; an upgrade still runs them")
	flags.StringArrayVar(&r.overrides.SuppressLines, "suppress-output-line-regex", nil, "hide the lines of the diff that match this `pattern` (repeatable)")
	flags.StringVar(&r.overrides.DiffArgs, "diff-args", "", "helm-diff `flags` to translate, instead of helmDefaults.diffArgs")
	flags.StringVar(&r.overrides.TemplateArgs, "template-args", "", "`flags` of helm template to translate, as those of --diff-args are; lookup works without them")
	flags.BoolVar(&r.overrides.DisableValidationOnInstall, "skip-diff-validation-on-install", false, "as disableValidationOnInstall, for every release")
	flags.StringVar(&r.overrides.SyncArgs, "sync-args", "", "`flags` of helm upgrade to translate, instead of helmDefaults.syncArgs")
}

func (r *releaseFlags) addTracking(flags *pflag.FlagSet) {
	tracking := &r.overrides.Tracking
	flags.StringVar(&tracking.Mode, "track-mode", "", "`rules` of a wait: helm (default), helm-legacy for Helm 3's, or kubedog, which also waits without --wait")
	flags.IntVar(&tracking.Timeout, "track-timeout", 0, "`seconds` that --track-mode kubedog waits (default 300)")
	flags.BoolVar(&tracking.Logs, "track-logs", false, "with --track-mode kubedog, print the logs of the release's pods")
	flags.BoolVar(&tracking.FailedLogs, "track-failed-logs", false, "with --track-mode kubedog, print the logs of pods that fail")
	flags.BoolVar(&tracking.FailOnError, "track-fail-on-error", false, "with --track-mode kubedog, fail a release whose rollout fails")
}

func addValuesFlags(flags *pflag.FlagSet) {
	flags.StringArray("values", nil, "lay this values `file` over each release's own (repeatable)")
	flags.StringArray("set", nil, "set `key=value` in each release's values, as Helm does (repeatable)")
	passToHelm(flags, "values", "values")
	passToHelm(flags, "set", "set")
}

func addTimeoutFlag(flags *pflag.FlagSet) {
	flags.String("timeout", "", "`seconds`, or a duration such as 10m, for each hook and wait (default: the release's timeout, or 300)")
	passToHelm(flags, "timeout", "timeout")
}

func addHelmSwitch(flags *pflag.FlagSet, name, usage string) {
	flags.Bool(name, false, usage)
	passToHelm(flags, name, name)
}

func passToHelm(flags *pflag.FlagSet, name, asName string) {
	flags.Lookup(name).Annotations = map[string][]string{helmName: {asName}}
}

// flagsForHelm spells the flags that were given as Helm's, which is how they reach the releases.
func flagsForHelm(flags *pflag.FlagSet) []string {
	var words []string
	flags.Visit(func(flag *pflag.Flag) {
		name := flag.Annotations[helmName]
		if name == nil {
			return
		}
		given := []string{flag.Value.String()}
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			given = list.GetSlice()
		}
		for _, value := range given {
			// As in helmfile, --wait=false only leaves the flag out.
			if value != "" && (flag.Value.Type() != "bool" || value == "true") {
				words = append(words, "--"+name[0]+"="+value)
			}
		}
	})
	if slices.Contains(words, "--reset-values=true") {
		words = slices.DeleteFunc(words, func(word string) bool { return word == "--reuse-values=true" })
	}
	return words
}

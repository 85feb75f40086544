package helmfile

import (
	"cmp"
	"errors"
	"time"

	"github.com/helmright/helmright/pkg/internal/helmfile/helmflags"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// Overrides are the command line's changes to every release. A zero field changes nothing.
// Every flag that overrides a key is a field here, so a release's options are final once its file is loaded.
//
// From weakest to strongest, a release's options come from:
//
//  1. helmDefaults
//  2. the flags that give a default
//  3. the release's own keys
//  4. diffArgs, syncArgs and templateArgs
//  5. the flags that override keys
//  6. --args, and then helmDefaults.args
//  7. --drift
//
// That is helmfile's order.
type Overrides struct {
	// These give a default.
	PostRenderer, Cascade, ServerSide string
	PostRendererArgs, SuppressLines   []string
	Tracking                          Tracking
	DeleteWait                        bool
	DeleteTimeout                     int

	// These override keys.
	Wait, WaitForJobs, NoHooks, IgnoreHooks   bool
	RestartStalePods                          bool
	ForceConflicts, TakeOwnership             bool
	SkipCRDs, SkipSchemaValidation, HideNotes bool
	SuppressDiff, SyncReleaseLabels           bool
	SkipDeps, SkipRefresh, PlainHTTP          bool
	Timeout                                   time.Duration
	Description, KubeVersion                  string
	Test                                      bool
	Soak                                      time.Duration
	// ResetValues wins over ReuseValues.
	ReuseValues, ResetValues bool
	// AllowDataLoss wins over ProtectData, and lifts the key too.
	ProtectData, AllowDataLoss bool
	// SkipDiffOnInstall implies DisableValidationOnInstall, because in helmfile it is the diff that refuses an unknown kind.
	DisableValidationOnInstall, SkipDiffOnInstall bool
	// ValueFiles and Sets are the arguments of --values and --set.
	ValueFiles, Sets []string

	Drift bool
	// ThreeWayMerge is Drift from helm-diff's variable, over which diffArgs wins.
	ThreeWayMerge bool

	// Args and the others are raw Helm flags. Args adds to helmDefaults.args; each other replaces its key there.
	Args, DiffArgs, SyncArgs, TemplateArgs string
	// AboveArgs lets the flags that override keys win over helmDefaults.args too.
	// It is for rollback, whose flags would otherwise lose to those that were written for upgrades.
	AboveArgs bool

	// Model is set by a command for which helmfile would ask a language model.
	Model *Model
}

func (o *Overrides) check() error {
	return errors.Join(helmflags.CheckCascade(o.Cascade), helmflags.CheckServerSide(o.ServerSide), o.Tracking.check())
}

// Apply changes the options of a release that comes from no file, such as one that is pruned or found with --from-cluster.
// It leaves out the raw Helm flags and those that only a render or an upgrade reads.
func (o *Overrides) Apply(options *spec.Options) {
	options.Cascade = cmp.Or(o.Cascade, options.Cascade)
	options.DeleteWait = options.DeleteWait || o.DeleteWait
	options.DeleteTimeout = cmp.Or(secondsOrZero(&o.DeleteTimeout), options.DeleteTimeout)
	if len(o.SuppressLines) > 0 {
		options.SuppressLines = o.SuppressLines
	}
	o.overrideKeys(options)
	o.overrideArgs(options)
}

// defaults returns the flags that give a default, as keys.
func (o *Overrides) defaults() *settings {
	return &settings{
		PostRenderer:            &o.PostRenderer,
		PostRendererArgs:        o.PostRendererArgs,
		Cascade:                 &o.Cascade,
		ServerSide:              &o.ServerSide,
		SuppressOutputLineRegex: o.SuppressLines,
		DeleteWait:              unlessZero(o.DeleteWait),
		DeleteTimeout:           unlessZero(max(o.DeleteTimeout, 0)),
		health:                  o.Tracking.settings(),
	}
}

// applyWithRawFlags changes a release that its keys have given, in the order that Overrides describes.
func (o *Overrides) applyWithRawFlags(release *spec.Release, raw rawFlags) {
	if o.SyncReleaseLabels {
		release.Options.RecordLabels = recordLabels(release.Labels)
	}
	release.Options.DetectDrift = release.Options.DetectDrift || o.ThreeWayMerge
	for _, flags := range raw.early {
		flags.Apply(release)
	}
	o.overrideKeys(&release.Options)
	o.overrideChart(&release.Chart)
	for _, flags := range raw.late {
		flags.Apply(release)
	}
	o.overrideArgs(&release.Options)
}

func (o *Overrides) overrideKeys(options *spec.Options) {
	options.Wait = options.Wait || o.Wait
	options.WaitForJobs = options.WaitForJobs || o.WaitForJobs
	options.RestartStalePods = options.RestartStalePods || o.RestartStalePods
	options.NoHooks = options.NoHooks || o.NoHooks
	options.IgnoreHooks = options.IgnoreHooks || o.IgnoreHooks
	options.ForceConflicts = options.ForceConflicts || o.ForceConflicts
	options.TakeOwnership = options.TakeOwnership || o.TakeOwnership
	options.SkipCRDs = options.SkipCRDs || o.SkipCRDs
	options.SkipSchemaValidation = options.SkipSchemaValidation || o.SkipSchemaValidation
	options.HideNotes = options.HideNotes || o.HideNotes
	options.SuppressDiff = options.SuppressDiff || o.SuppressDiff
	options.DisableValidationOnInstall = options.DisableValidationOnInstall || o.DisableValidationOnInstall || o.SkipDiffOnInstall
	options.ProtectData = options.ProtectData || o.ProtectData
	options.AllowDataLoss = o.AllowDataLoss || options.AllowDataLoss && !o.ProtectData
	options.Test = options.Test || o.Test
	options.Soak = cmp.Or(o.Soak, options.Soak)
	options.Timeout = cmp.Or(o.Timeout, options.Timeout)
	options.Description = cmp.Or(o.Description, options.Description)
	options.KubeVersion = cmp.Or(o.KubeVersion, options.KubeVersion)
	switch {
	case o.ResetValues:
		options.ValuesMode = spec.ResetValues
	case o.ReuseValues:
		options.ValuesMode = spec.ReuseValues
	}
}

func (o *Overrides) overrideChart(chart *spec.ChartRef) {
	chart.SkipDeps = chart.SkipDeps || o.SkipDeps
	chart.SkipRefresh = chart.SkipRefresh || o.SkipRefresh
	chart.PlainHTTP = chart.PlainHTTP || o.PlainHTTP
}

func (o *Overrides) overrideArgs(options *spec.Options) {
	options.Wait = options.Wait || options.Test || options.Soak > 0
	options.DetectDrift = options.DetectDrift || o.Drift
	if o.AboveArgs {
		o.overrideKeys(options)
	}
}

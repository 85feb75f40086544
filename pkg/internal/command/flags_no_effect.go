package command

import (
	"fmt"
	"os"

	"github.com/spf13/pflag"

	"github.com/helmright/helmright/pkg/internal/helmfile/helmflags"
)

// noEffectReason annotates a flag of helmfile that means nothing here. Its value says why.
const noEffectReason = "helmright/no-effect-reason"

const (
	builtIn     = "Helm and kustomize are built in"
	noTempFiles = "helmright writes no temporary values files. `write-values` and `explain` show the values"
)

// noEffectFlag is accepted so that scripts keep working, and answered with a notice.
type noEffectFlag struct {
	name, shorthand string
	takesValue      bool
	reason          string
}

var globalNoEffectFlags = []noEffectFlag{
	{name: "helm-binary", shorthand: "b", takesValue: true, reason: builtIn},
	{name: "kustomize-binary", shorthand: "k", takesValue: true, reason: builtIn},
	{name: "disable-force-update", reason: "helmright never changes Helm's list of repositories"},
	{name: "enable-live-output", reason: "progress and the output of hooks are always live"},
	{name: "enforce-plugin-verification", reason: "helmright installs no plugins"},
	{name: "strip-args-values-on-exit-error", reason: "errors never hold a Helm command line"},
}

// upgradeNoEffectFlags go with the flags of an upgrade.
var upgradeNoEffectFlags = []noEffectFlag{
	{name: "validate", reason: "charts are always rendered against the cluster. --preflight also sends each change as a dry run"},
}

// waitNoEffectFlags belong to the commands that wait for an upgrade.
var waitNoEffectFlags = []noEffectFlag{
	{name: "wait-retries", takesValue: true, reason: "a wait retries until its timeout"},
	{name: "helm-stuck-grace", takesValue: true, reason: helmflags.NoHelmProcess},
}

var skipCleanupFlag = noEffectFlag{name: "skip-cleanup", reason: noTempFiles}

var noEffectVariables = [][2]string{
	{"HELMFILE_HELM_BINARY", builtIn},
	{"HELMFILE_KUSTOMIZE_BINARY", builtIn},
	{"HELMFILE_TEMPDIR", "only `unittest` writes temporary values files, and TMPDIR says where"},
	{"HELMFILE_AWS_SDK_LOG_LEVEL", "the AWS SDK's log would print credentials unmasked"},
	{"HELMFILE_OTEL_METRICS_PER_RELEASE", "helmright exports no metrics, and its trace has a span for each release"},
	{"HELMFILE_GO_YAML_V3", "files are always read as helmfile 1.x reads them by default"},
	{"HELMFILE_DISABLE_RUNNER_UNIQUE_ID", "lines name their release, not a runner"},
	{"HELMFILE_USE_HELM_STATUS_TO_CHECK_RELEASE_EXISTENCE", "helmright reads Helm's records itself"},
}

func addNoEffectFlags(flags *pflag.FlagSet, list ...noEffectFlag) {
	for _, f := range list {
		if f.takesValue {
			flags.StringP(f.name, f.shorthand, "", "")
		} else {
			flags.BoolP(f.name, f.shorthand, false, "")
		}
		markNoEffect(flags.Lookup(f.name), f.reason)
	}
}

func markNoEffect(flag *pflag.Flag, reason string) {
	flag.Hidden, flag.Annotations = true, map[string][]string{noEffectReason: {reason}}
}

func (s *session) warnOfNoEffect() {
	s.cmd.Flags().Visit(func(flag *pflag.Flag) {
		if reason := flag.Annotations[noEffectReason]; reason != nil {
			s.log.Warn(fmt.Sprintf("--%s has no effect: %s.", flag.Name, reason[0]))
		}
	})
	for _, variable := range noEffectVariables {
		if os.Getenv(variable[0]) != "" {
			s.log.Warn(fmt.Sprintf("%s has no effect: %s.", variable[0], variable[1]))
		}
	}
}

// helmArgsFlag is the flag with which helmfile passes arguments on to `helm repo` and `helm dependency`.
type helmArgsFlag struct{ args string }

func (h *helmArgsFlag) addTo(flags *pflag.FlagSet) {
	flags.StringVar(&h.args, "args", "", "has no effect, as no helm program is run")
}

func (h *helmArgsFlag) warn(s *session) {
	if h.args != "" {
		s.log.Warn(fmt.Sprintf("--args has no effect on `%s`, which runs no helm program.", s.command.name))
	}
}

package command

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/helmright/helmright/pkg/internal/helmfile/helmflags"
)

// idleReason annotates a flag of helmfile that means nothing here. Its value says why.
const idleReason = "helmright/idle-reason"

const (
	builtIn     = "Helm and kustomize are built in"
	noKubedog   = "helmright does not use kubedog. With --wait it follows the release itself and says what is not ready"
	noTempFiles = "helmright writes no temporary values files. `write-values` and `explain` show the values"
)

// idleFlag is accepted so that scripts keep working, and answered with a notice.
type idleFlag struct {
	name, shorthand string
	takesValue      bool
	// commands is empty for a flag of every command.
	commands string
	reason   string
}

var idleFlags = []idleFlag{
	{"helm-binary", "b", true, "", builtIn},
	{"kustomize-binary", "k", true, "", builtIn},
	{"disable-force-update", "", false, "", "helmright never changes Helm's list of repositories"},
	{"enable-live-output", "", false, "", "progress and the output of hooks are always live"},
	{"enforce-plugin-verification", "", false, "", "helmright installs no plugins"},
	{"strip-args-values-on-exit-error", "", false, "", "errors never hold a Helm command line"},
	{"skip-cleanup", "", false, "apply sync template", noTempFiles},
	{"keep-temp-dir", "", false, "list", noTempFiles},
	{"validate", "", false, "apply diff sync", "charts are always rendered against the cluster. --preflight also sends each change as a dry run"},
	{"wait-retries", "", true, "apply sync", "a wait retries until its timeout"},
	{"force-conflicts", "", false, "apply diff sync", helmflags.NeedsHelm4},
	{"server-side", "", true, "apply diff sync", helmflags.NeedsHelm4},
	{"track-mode", "", true, "apply sync", noKubedog},
	{"track-timeout", "", true, "apply sync", noKubedog},
	{"track-logs", "", false, "apply sync", noKubedog},
	{"track-failed-logs", "", false, "apply sync", noKubedog},
	{"track-fail-on-error", "", false, "apply sync", noKubedog},
	{"helm-stuck-grace", "", true, "apply sync", noKubedog},
	{"purge", "", false, "destroy", "an uninstall always removes the release's records"},
	{"force", "", false, "init", "there is nothing to install"},
}

var idleVariables = [][2]string{
	{"HELMFILE_HELM_BINARY", builtIn},
	{"HELMFILE_KUSTOMIZE_BINARY", builtIn},
	{"HELMFILE_HELM4", "Helm 3 is built in"},
	{"HELMFILE_TEMPDIR", noTempFiles},
	{"HELMFILE_GO_YAML_V3", "files are always read as helmfile 1.x reads them by default"},
	{"HELMFILE_DISABLE_RUNNER_UNIQUE_ID", "lines name their release, not a runner"},
	{"HELMFILE_USE_HELM_STATUS_TO_CHECK_RELEASE_EXISTENCE", "helmright reads Helm's records itself"},
}

func (f idleFlag) addTo(flags *pflag.FlagSet) {
	if f.takesValue {
		flags.StringP(f.name, f.shorthand, "", "")
	} else {
		flags.BoolP(f.name, f.shorthand, false, "")
	}
	flag := flags.Lookup(f.name)
	flag.Hidden, flag.Annotations = true, map[string][]string{idleReason: {f.reason}}
}

func addIdleGlobalFlags(flags *pflag.FlagSet) {
	for _, flag := range idleFlags {
		if flag.commands == "" {
			flag.addTo(flags)
		}
	}
}

func addIdleFlags(cmd *cobra.Command) {
	for _, flag := range idleFlags {
		if slices.Contains(strings.Fields(flag.commands), cmd.Name()) {
			flag.addTo(cmd.Flags())
		}
	}
}

func (a *app) warnOfIdleSettings(flags *pflag.FlagSet) {
	flags.Visit(func(flag *pflag.Flag) {
		if reason := flag.Annotations[idleReason]; reason != nil {
			a.log.Warn(fmt.Sprintf("--%s has no effect: %s.", flag.Name, reason[0]))
		}
	})
	for _, variable := range idleVariables {
		if os.Getenv(variable[0]) != "" {
			a.log.Warn(fmt.Sprintf("%s has no effect: %s.", variable[0], variable[1]))
		}
	}
}
